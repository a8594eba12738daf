import type { EventBody } from '../contract/events/session.js'
import type { EventStore } from '../contract/services.js'
import type { Known } from '../conversation/conversation.js'
import { storedState } from '../state/session-log.js'
import { emptyState, evolve, type SessionState } from '../state/session-state.js'

/**
 * A fork's first request takes over its parent's decisions on the items that they share, so that it sends the bytes
 * that the provider has cached. Returns those events, and the state with them folded in.
 */
export async function inherit(
  session: string,
  state: SessionState,
  known: readonly Known[],
  store: EventStore,
): Promise<{ state: SessionState; events: EventBody[] }> {
  if (state.parent === undefined || state.lastRequest) return { state, events: [] }
  const parent = await storedState(store, state.parent)
  const shared = known.flatMap(({ key }) => [parent.decisions.get(key) ?? [], parent.edits.get(key) ?? []].flat())
  const events: EventBody[] = [
    ...(parent.locale && shared.length > 0 ? [{ type: 'locale-chosen', locale: parent.locale } as const] : []),
    ...shared,
  ]
  const own = (await store.read(session, 0)).events
  return {
    events,
    state: [...own, ...events.map(event => ({ v: 1 as const, at: 0, ...event }))].reduce(evolve, emptyState()),
  }
}
