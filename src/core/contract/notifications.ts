import { type Locale, say } from '../base/locale.js'
import type { HistoryEdited } from './events/history.js'
import type { PremisesChecked } from './events/premises.js'
import type { EntryDecision, Recalled } from './events/session.js'

/** What an embedder can subscribe to. Each listener gets the session's id and a payload. */
export interface Notifications {
  /** A tool result was rewritten, measured or passed through. */
  readonly decision: EntryDecision
  /** Old items were stubbed, removed, summarised or replaced by a card. */
  readonly edit: HistoryEdited
  /** The guard checked a compaction or one of our edits. */
  readonly premises: PremisesChecked
  /** The model asked for an original. */
  readonly recall: Recalled
  /** A strategy, sink or store failed, or an edit of the policy was not taken, and the host carried on. */
  readonly failure: {
    /** The part that failed. */
    readonly part: string
    /** The cause, in a sentence. */
    readonly message: string
  }
}

export function describeFailure({ part, message }: Notifications['failure'], locale: Locale): string {
  return say(locale, `${part} failed: ${message}`, `${part === 'policy' ? '配置' : `${part} `}出了问题：${message}`)
}

/** Receives one kind of notification. */
export type Listener<Name extends keyof Notifications> = (payload: Notifications[Name], session: string) => unknown
