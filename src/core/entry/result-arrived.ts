import { isPointer } from '../contract/events/session.js'
import type { Compressed } from '../contract/result.js'
import type { HostEvent, Outcome } from '../state/host-event.js'
import { reasonAfter } from '../state/host-event.js'
import type { Runtime } from '../state/runtime.js'
import { settleLocale } from '../state/session-locale.js'
import type { SessionState } from '../state/session-state.js'
import { whyWithheld } from '../state/withheld.js'
import { decideEntry, passUndecided, repeatDecision } from './decide.js'
import type { KeyedResult } from './tool-result.js'

export interface Arrival {
  readonly result: KeyedResult
  readonly canRecall: boolean
  /** The model that will read it. That of the session's last request if absent. */
  readonly model?: string | undefined
  /** Text in the conversation's language, for `locale: auto`. The result stands in if there is none. */
  readonly conversation: string | undefined
}

/** The host event for one tool result that is about to reach the model. */
export function resultArrived({ result, canRecall, model, conversation }: Arrival): HostEvent<Compressed> {
  const earlier = async (state: SessionState, { archive }: Runtime): Promise<Compressed | undefined> => {
    const decision = state.decisions.get(result.key)
    const lostTarget = decision?.type === 'result-rewritten' && isPointer(decision) && !state.inSight.has(result.digest)
    return decision && !lostTarget ? repeatDecision(result, decision, archive) : undefined
  }
  return {
    async decide(state, runtime): Promise<Outcome<Compressed>> {
      const known = await earlier(state, runtime)
      if (known) return { events: [], reply: known }
      const { locale, events } = settleLocale(state, runtime.policy, () => conversation ?? result.text)
      const twin = state.inSight.get(result.digest)
      const identicalTo = twin === result.key ? undefined : twin
      const route = model === undefined ? (state.lastRequest?.route ?? {}) : { model }
      const withheld = whyWithheld({ key: result.key, result }, { state, runtime, route })
      const now = { locale, route, canRecall, identicalTo, faults: state.faults, withheld }
      const reply = await decideEntry(result, now, runtime)
      // A result that nobody reads in our words says too little about the conversation to settle its language.
      const settles = conversation !== undefined || reply.decision.type === 'result-rewritten'
      return { events: [...(settles ? events : []), reply.decision], reply }
    },
    async fallBack(state, runtime, failure): Promise<Outcome<Compressed>> {
      const known = await earlier(state, runtime).catch(() => undefined)
      const reply = known ?? passUndecided(result, reasonAfter(failure), runtime.tokens)
      return { events: known ? [] : [reply.decision], reply }
    },
  }
}
