import { isPointer } from '../contract/events/session.js'
import type { Cut } from '../contract/host-session.js'
import type { Compressed } from '../contract/result.js'
import type { Route } from '../contract/route.js'
import type { Sources } from '../contract/strategies/composer.js'
import type { HostEvent, Outcome } from '../state/host-event.js'
import { reasonAfter } from '../state/host-event.js'
import type { Runtime } from '../state/runtime.js'
import { settleLocale } from '../state/session-locale.js'
import type { SessionState } from '../state/session-state.js'
import type { Keeping } from '../state/withheld.js'
import { whyWithheld } from '../state/withheld.js'
import type { Twin } from './circumstances.js'
import { targetsHold } from './circumstances.js'
import { asCut } from './cut.js'
import { decideEntry, needsRecall, passUndecided, repeatDecision } from './decide.js'
import type { KeyedResult } from './tool-result.js'

export interface Arrival {
  readonly result: KeyedResult
  readonly canRecall: boolean
  readonly cut?: Cut | undefined
  /** The model that will read it. That of the session's last request if absent. */
  readonly model?: string | undefined
  /** Text in the conversation's language, for `locale: auto`. The result stands in if there is none. */
  readonly conversation: string | undefined
  /** What the model had in sight at the last request, if the host lets the next one mend a pointer. */
  readonly sources?: (keeping: Keeping) => Sources | undefined
}

/** The host event for one tool result that is about to reach the model. */
export function resultArrived({
  result,
  canRecall,
  cut,
  model,
  conversation,
  sources,
}: Arrival): HostEvent<Compressed> {
  const routeOf = (state: SessionState): Route => (model === undefined ? (state.lastRequest?.route ?? {}) : { model })
  const earlier = async (state: SessionState, runtime: Runtime): Promise<Compressed | undefined> => {
    const decision = state.decisions.get(result.key)
    const holds =
      decision?.type !== 'result-rewritten' ||
      (decision.pointsTo
        ? targetsHold(decision, sources?.({ state, runtime, route: routeOf(state) }))
        : !isPointer(decision) || state.inSight.has(result.digest))
    const repeated = decision && holds ? await repeatDecision(result, decision, runtime.archive) : undefined
    return repeated && (canRecall || !needsRecall(repeated)) ? asCut(repeated, cut, runtime.tokens) : undefined
  }
  return {
    async decide(state, runtime): Promise<Outcome<Compressed>> {
      const known = await earlier(state, runtime)
      if (known) return { events: [], reply: known }
      const { locale, events } = settleLocale(state, runtime.policy, () => conversation ?? result.text)
      const route = routeOf(state)
      const withheld = whyWithheld({ key: result.key, result }, { state, runtime, route })
      // If a pointer's target left sight, there would be no room for the original in its place.
      const sight = cut
        ? { twin: undefined, sources: undefined }
        : { twin: twinOf(result, state), sources: sources?.({ state, runtime, route }) }
      const now = { locale, route, canRecall, faults: state.faults, withheld, ...sight }
      const reply = asCut(await decideEntry(result, now, runtime), cut, runtime.tokens)
      // A result that nobody reads in our words says too little about the conversation to settle its language.
      const settles = conversation !== undefined || reply.decision.type === 'result-rewritten'
      return { events: [...(settles ? events : []), reply.decision], reply }
    },
    async fallBack(state, runtime, failure): Promise<Outcome<Compressed>> {
      const known = await earlier(state, runtime).catch(() => undefined)
      const reply = known ?? asCut(passUndecided(result, reasonAfter(failure), runtime.tokens), cut, runtime.tokens)
      return { events: known ? [] : [reply.decision], reply }
    },
  }
}

/** Without the history, an earlier result is known by its tool, and by how many of that tool came after it. */
function twinOf({ key: own, digest }: KeyedResult, { inSight, decisions }: SessionState): Twin | undefined {
  const key = inSight.get(digest)
  const decision = key === undefined || key === own ? undefined : decisions.get(key)
  if (!decision) return undefined
  const sameTool = [...decisions.values()].filter(each => each.tool === decision.tool && each.key !== own)
  const back = sameTool.length - sameTool.indexOf(decision)
  const marker = decision.type === 'result-rewritten' && back > 1 && { marker: decision.original }
  return {
    key: decision.key,
    decision,
    name: { call: decision.tool || 'tool', back, ...marker },
  }
}
