import type { EventBody, SkipReason } from '../contract/events/session.js'
import type { Runtime } from './runtime.js'
import type { SessionState } from './session-state.js'

export interface Outcome<Reply> {
  readonly events: readonly EventBody[]
  readonly reply: Reply
  /** Runs once the events are stored, with the state that holds them. */
  stored?(state: SessionState): void
}

/** What made a decision fail: the store or the archive, or a fault of our own. */
export type Failure = 'storage' | 'core'

/** A host event, with the way to answer it. Neither method may change the state: only their events do. */
export interface HostEvent<Reply> {
  /** The conversation's texts that it brings, which the report of a failure must not quote. */
  texts?(): Iterable<string>
  /** Archives whatever its events cite. Runs again if another process appended to the session meanwhile. */
  decide(state: SessionState, runtime: Runtime): Outcome<Reply> | Promise<Outcome<Reply>>
  /** The answer when `decide` has failed. It hands out no new marker. */
  fallBack(state: SessionState, runtime: Runtime, failure: Failure): Outcome<Reply> | Promise<Outcome<Reply>>
}

/** A host event that needs no storage: it reads the state or reports facts, which hold whether or not they can be stored just now. */
export function plainEvent<Reply>(answer: (state: SessionState, runtime: Runtime) => Outcome<Reply>): HostEvent<Reply> {
  return { decide: answer, fallBack: answer }
}

/** Why a result passes after a failure. */
export const reasonAfter = (failure: Failure): SkipReason => (failure === 'storage' ? 'storage-failed' : 'rejected')
