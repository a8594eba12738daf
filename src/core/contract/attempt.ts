export const VERDICTS = ['no-saving', 'no-recall', 'rejected', 'threw', 'overran', 'switched-off'] as const

/** A strategy's try that came to nothing. A strategy that merely had no proposal leaves none. */
export interface Attempt {
  /** The strategy's name. */
  readonly strategy: string
  /** `rejected`, `threw` and `overran` count against the strategy, unless only one `edit` was rejected. */
  readonly verdict: (typeof VERDICTS)[number]
  /** The cause, in a sentence. */
  readonly detail?: string
  /** The place in the strategy's plan of the one edit that was dropped, counted from 0. */
  readonly edit?: number
  /** The module that the strategy was loaded from. */
  readonly file?: string
  /** What its author can do about a rejection. */
  readonly cure?: string
}

export function isFault({ verdict }: Attempt): boolean {
  return verdict === 'rejected' || verdict === 'threw' || verdict === 'overran'
}

export function describeFault({ verdict, detail, cure, file }: Attempt): string {
  return `${verdict}: ${detail}${cure ? `. ${cure}` : ''}${file ? ` (in ${file})` : ''}`
}

export function countsAgainstStrategy(attempt: Attempt): boolean {
  return isFault(attempt) && attempt.edit === undefined
}

/** A strategy that has failed this often in a session is not asked again in it. */
export const FAULTS_BEFORE_SWITCH_OFF = 3
