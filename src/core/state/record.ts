import type { EventBody } from '../contract/events/session.js'
import type { HostEvent, Outcome } from './pipeline.js'
import type { SessionState } from './session-state.js'

/** A host event that only reports facts. They hold whether or not the store can take them just now. */
export function record(facts: (state: SessionState) => readonly EventBody[]): HostEvent<void> {
  const outcome = (state: SessionState): Outcome<void> => ({ events: facts(state), reply: undefined })
  return { decide: outcome, fallBack: outcome }
}

/** A host event that only reads the state. */
export function lookUp<T>(read: (state: SessionState) => T): HostEvent<T> {
  const outcome = (state: SessionState): Outcome<T> => ({ events: [], reply: read(state) })
  return { decide: outcome, fallBack: outcome }
}
