import type { Compressed } from '../contract/result.js'
import type { HostEvent, Outcome } from '../state/pipeline.js'
import type { Runtime } from '../state/runtime.js'
import { settleLocale } from '../state/session-locale.js'
import type { SessionState } from '../state/session-state.js'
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
export function resultArrived(
  { result, canRecall, model, conversation }: Arrival,
  runtime: Runtime,
): HostEvent<Compressed> {
  const earlier = async (state: SessionState): Promise<Compressed | undefined> => {
    const decision = state.decisions.get(result.key)
    const lostTarget = decision?.type === 'result-rewritten' && decision.target && !state.inSight.has(result.digest)
    return decision && !lostTarget ? repeatDecision(result, decision, runtime.archive) : undefined
  }
  return {
    async decide(state: SessionState): Promise<Outcome<Compressed>> {
      const known = await earlier(state)
      if (known) return { events: [], reply: known }
      const { locale, events } = settleLocale(state, runtime.policy, () => conversation ?? result.text)
      const twin = state.inSight.get(result.digest)
      const identicalTo = twin === result.key ? undefined : twin
      const route = model === undefined ? (state.lastRequest?.route ?? {}) : { model }
      const reply = await decideEntry(result, { locale, route, canRecall, identicalTo, faults: state.faults }, runtime)
      // A result that nobody reads in our words says too little about the conversation to settle its language.
      const settles = conversation !== undefined || reply.decision.type === 'result-rewritten'
      return { events: [...(settles ? events : []), reply.decision], reply }
    },
    async fallBack(state: SessionState): Promise<Outcome<Compressed>> {
      const known = await earlier(state).catch(() => undefined)
      const reply = known ?? passUndecided(result, 'storage-failed', runtime.tokens)
      return { events: known ? [] : [reply.decision], reply }
    },
  }
}
