import { isDeepStrictEqual } from 'node:util'
import type { Origin } from '../contract/status.js'
import type { HostEvent, Outcome } from '../state/host-event.js'

/** Has `event` record where its session runs, unless that is known. A session in which nothing happens stays unrecorded. */
export function naming<Reply>(event: HostEvent<Reply>, origin: Origin | undefined): HostEvent<Reply> {
  if (!origin) return event
  return {
    ...event,
    async decide(state, runtime): Promise<Outcome<Reply>> {
      const outcome = await event.decide(state, runtime)
      if (outcome.events.length === 0 || isDeepStrictEqual(state.origin, origin)) return outcome
      return { ...outcome, events: [{ type: 'session-named', origin }, ...outcome.events] }
    },
  }
}
