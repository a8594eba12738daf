import type { EventBody } from '../contract/events/session.js'
import type { Policy } from '../contract/policy.js'
import type { HistoryEntry } from '../contract/strategies/history.js'
import type { Known } from '../conversation/conversation.js'
import type { Slot } from '../conversation/view.js'
import { revises, type SessionState } from '../state/session-state.js'
import type { Totals } from './account.js'

/** The last request as it went out. While the history only grows, the next one starts from it. */
export interface Carried {
  readonly slots: readonly Slot[]
  /** Digest to key, for the results that a pointer may point to. */
  readonly inSight: Map<string, string>
  readonly totals: Totals
  /** What history strategies were shown, as far as no edit has outdated it. */
  readonly entries: readonly HistoryEntry[] | undefined
  readonly state: SessionState
  /** The state's revision once that request's events are in it. Any other means that someone else has changed the past. */
  readonly revision: number
  readonly policy: Policy
}

export function revisionAfter(state: SessionState, events: readonly EventBody[]): number {
  return state.revision + events.filter(event => revises(state, event)).length
}

export function stillHolds(carried: Carried, known: readonly Known[], state: SessionState, policy: Policy): boolean {
  const last = carried.slots.length - 1
  return (
    carried.state === state &&
    carried.revision === state.revision &&
    carried.policy === policy &&
    carried.slots[last]?.known === known[last]
  )
}
