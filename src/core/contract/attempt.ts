export const VERDICTS = ['no-saving', 'no-recall', 'rejected', 'threw', 'overran', 'switched-off'] as const

/** A strategy's try that came to nothing. A strategy that merely had no proposal leaves none. */
export interface Attempt {
  /** The strategy's name. */
  readonly strategy: string
  /** `rejected`, `threw` and `overran` count against the strategy. */
  readonly verdict: (typeof VERDICTS)[number]
  /** The cause, in a sentence. */
  readonly detail?: string
}

export function isFault({ verdict }: Attempt): boolean {
  return verdict === 'rejected' || verdict === 'threw' || verdict === 'overran'
}

/** A strategy that has failed this often in a session is not asked again in it. */
export const FAULTS_BEFORE_SWITCH_OFF = 3
