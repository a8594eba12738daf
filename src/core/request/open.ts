import type { ModelAsked } from '../contract/events/history.js'
import type { EventBody } from '../contract/events/session.js'
import type { Abilities } from '../contract/host-session.js'
import type { Policy } from '../contract/policy.js'
import { editsHistory, measuresHistory } from '../contract/policy.js'
import type { Known } from '../conversation/known.js'
import { isLossy } from '../entry/decide.js'
import { inheritedWords } from '../premises/fork.js'
import { wouldRecall } from '../recall/offer.js'
import { editsOf } from '../state/conversations.js'
import type { Failure } from '../state/host-event.js'
import { recordedModel } from '../state/recorded-model.js'
import type { Runtime } from '../state/runtime.js'
import { languageSample, settleLocale } from '../state/session-locale.js'
import { storedState } from '../state/session-log.js'
import type { SessionState } from '../state/session-state.js'
import { emptyState, evolve } from '../state/session-state.js'
import { adopt } from './adopt.js'
import { sharedItems } from './checkpoints.js'
import type { Frame, HostRequest, Step } from './frame.js'
import { isSigned } from './limits.js'
import { lineageOf, pricesAt } from './lineage.js'
import type { Memo } from './memo.js'

/** One try at deciding on a request. */
export interface Occurrence {
  readonly state: SessionState
  readonly runtime: Runtime
  readonly failure: Failure | undefined
  /** What the model was asked, in this try and those before. */
  readonly asked: ModelAsked[]
}

/** Settles what holds for the whole request: its items, its language, its prices, and what may be done to it. */
export async function open(
  request: HostRequest,
  { state: own, runtime, failure, asked }: Occurrence,
  memo: Memo,
): Promise<Step<Frame>> {
  const [{ items, route, can }, { policy }] = [request, runtime]
  const known = memo.conversation.index(items)
  // A host whose list only lacks the tool for now adds it as soon as a marker is in sight.
  const repeatLossy = can.recall || isSigned(request, policy)
  const adoption = failure ? undefined : await adopt(request, known, own, repeatLossy, runtime.store)
  const inherited = failure ? [] : (adoption?.events ?? (await inherit(request, own, known, repeatLossy, runtime)))
  const past = inherited.length === 0 ? own : await stateWith(inherited, request.session, runtime)
  const found = lineageOf(known, request, past, policy.prices, runtime.clock.now())
  // What an adopted history lacks of this session's last request was not compacted just now.
  const lineage = adoption ? { ...found, resumes: true } : found
  const isFresh = !failure && !lineage.isRetry && request.aside !== 'compaction'
  const { cached, entered } = lineage
  const state = entered ? { ...past, ...editsOf(past, entered.from ?? entered.id) } : past
  const { locale, events: settled } = settleLocale(state, policy, () => languageSample(items))
  const prices = pricesAt(route, policy.prices, state)
  const shared = sharedItems(known, state.lastRequest)
  const [canRecall, rewrite] = [can.recall && request.hasRecall !== false, mayRewrite(request, policy)]
  const may = {
    rewrite,
    edit: editsHistory(policy) && canRecall && rewrite === 'all' && !request.restoreOnly && isFresh,
    measure: mayMeasure(request, policy, isFresh),
    repeatLossy,
    watch: can.compactions === 'inferred' && policy.guard === 'warn' && !failure,
    place: !can.keepChanges,
  }
  const model = recordedModel(state, runtime, asked)
  return {
    value: {
      request,
      route,
      known,
      memo,
      state,
      runtime,
      model,
      failure,
      locale,
      prices,
      shared,
      cached,
      lineage,
      adoption,
      canRecall,
      may,
    },
    events: [...inherited, ...(entered ? [entered] : []), ...settled],
  }
}

/** Only what this host and model would get is measured. */
function mayMeasure(request: HostRequest, policy: Policy, isFresh: boolean): Frame['may']['measure'] {
  if (!measuresHistory(policy) || !wouldRecall(request.can, policy) || request.restoreOnly) return false
  return isFresh && request.can.edit === 'all' && !isSigned(request, policy) ? 'and-plan' : 'so-far'
}

function mayRewrite(request: HostRequest, policy: Policy): Abilities['edit'] {
  const { can } = request
  // In a host that keeps our changes, to rewrite a result that was sent is to edit its history.
  const wouldEdit = can.keepChanges && !editsHistory(policy)
  return can.edit === 'all' && (isSigned(request, policy) || wouldEdit) ? 'new' : can.edit
}

/**
 * A fork's first request takes over its parent's decisions on the items that they share, and its notices, so that
 * it sends the bytes that the provider has cached.
 */
async function inherit(
  { can }: HostRequest,
  state: SessionState,
  known: readonly Known[],
  withLossy: boolean,
  runtime: Runtime,
): Promise<EventBody[]> {
  if (state.parent === undefined || state.lastRequest) return []
  const parent = await storedState(runtime.store, state.parent)
  const shared = known
    // A host that only restores may have taken them over before its first request.
    .filter(({ key }) => !state.decisions.has(key))
    .flatMap(({ key }) =>
      [parent.decisions.get(key) ?? [], parent.edits.get(key) ?? [], parent.stubbedArguments.get(key) ?? []].flat(),
    )
    .filter(event => withLossy || ('digest' in event && !isLossy(event)))
  const words = await inheritedWords(state, known, can.keepChanges, runtime)
  return [
    ...(parent.locale && shared.length + words.length > 0
      ? [{ type: 'locale-chosen', locale: parent.locale } as const]
      : []),
    ...shared,
    ...words,
  ]
}

/** A session's state as it will be once it has stored these events. */
async function stateWith(events: readonly EventBody[], session: string, { store }: Runtime): Promise<SessionState> {
  const own = (await store.read(session, 0)).events
  return [...own, ...events.map(event => ({ v: 1 as const, at: 0, ...event }))].reduce(evolve, emptyState())
}
