import type { RequestSent } from './history.js'

/** The session has sent a history with this start, by which another session can find it. */
export interface HistoryRooted {
  /** The event's tag. */
  readonly type: 'history-rooted'
  /** A digest of the first items. */
  readonly root: string
}

/** The session goes on with a history that another has sent, or that it has sent otherwise since. What it takes over follows, marked `inherited`. */
export interface HistoryAdopted {
  /** The event's tag. */
  readonly type: 'history-adopted'
  /** The number of the conversation that this opens. It starts with no edits. */
  readonly id: number
  /** How many requests the history has behind it. */
  readonly requests: number
  /** The other session's request, and `at` its time. It is not counted again. */
  readonly sent: RequestSent & { readonly at: number }
  /** The keys of the items that cannot go out here as they did there. */
  readonly changed: readonly string[]
  /** Digests of the provider's own summaries in the history, which the guard has dealt with. */
  readonly summaries: readonly string[]
  /** Some of what follows was made from more than this history, and so must stay with the credential. */
  readonly isPrivate?: boolean
}

/**
 * Signed reasoning may be bound to other bytes than those that now go out. `unknown`: no stored request produced it.
 * `withheld`: it followed a text that belongs to another credential. `changed`: a text was erased, lost or edited.
 */
export interface HistoryDiverged {
  /** The event's tag. */
  readonly type: 'history-diverged'
  /** Why. */
  readonly cause: 'unknown' | 'withheld' | 'changed'
}

/** How a session's history stands to those of other sessions. */
export type KinEvent = HistoryRooted | HistoryAdopted | HistoryDiverged
