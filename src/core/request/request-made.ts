import { type Prices, pricesFor } from '../base/cost.js'
import type { Attempt } from '../contract/attempt.js'
import type { ModelAsked, RequestSent } from '../contract/events/history.js'
import type { EventBody } from '../contract/events/session.js'
import type { Item } from '../contract/item.js'
import { editsHistory, rewritesEntries } from '../contract/policy.js'
import type { Route } from '../contract/route.js'
import { triggerOf } from '../contract/route.js'
import type { HistoryEntry } from '../contract/strategies/history.js'
import type { ToolDefinition } from '../contract/tools.js'
import { recallTool } from '../contract/tools.js'
import { Conversation } from '../conversation/conversation.js'
import { type Slot, sentTokens } from '../conversation/view.js'
import type { ManualAnchors } from '../premises/guard.js'
import type { HostEvent, Outcome } from '../state/pipeline.js'
import { recordedModel } from '../state/recorded-model.js'
import type { Runtime } from '../state/runtime.js'
import { languageSample, settleLocale } from '../state/session-locale.js'
import type { SessionState } from '../state/session-state.js'
import { account, checkpointsOf, isCacheWarm, sharedItems, totalsOf } from './account.js'
import { revisionAfter, stillHolds } from './carried.js'
import { carryOut } from './carry-out.js'
import { inherit } from './inherit.js'
import { entriesOf, makePlan } from './plan.js'
import { type Draft, restore, type Setting } from './restore.js'
import { guardEdits, placeWarnings } from './warnings.js'
import { watchHistory } from './watch.js'

export interface ModelRequestDraft {
  readonly items: readonly Item[]
  readonly route: Route
  readonly canRecall: boolean
  readonly manual: ManualAnchors
  /** The host reports no compactions, so they are told from how its requests follow each other. */
  readonly watchesCompactions?: boolean
  /** Signed reasoning binds what was sent before it: `now` if the history holds some, `later` if it may come to. */
  readonly prefixBound?: 'now' | 'later' | undefined
  /** The host cannot change results that were `sent`, or `all` of them. There are then no history edits either. */
  readonly frozen?: Setting['frozen']
  /** The host stores warnings in its own history, and fetches them with `warningsTaken`. */
  readonly hostKeepsWarnings?: boolean
  /** No request follows: only bring the history in line with the decisions. */
  readonly restoreOnly?: boolean
}

export interface PreparedRequest {
  /** One for each item. */
  readonly slots: readonly Slot[]
  readonly tools: readonly ToolDefinition[]
  readonly sent: RequestSent
  /** So many slots from the start are the very ones of this process's last request, unchanged. */
  readonly unchanged: number
  /** The history was edited for this request. */
  readonly edited: boolean
  /** What strategies spent on the model for this request. */
  readonly modelTokens: number
}

/** The host event for a request that is about to go to the model. */
export function requestMade(session: string, request: ModelRequestDraft, runtime: Runtime): HostEvent<PreparedRequest> {
  // Outside `prepare`, so that deciding again after a conflict does not ask the model again.
  const asked: ModelAsked[] = []
  let attempt = 0
  const prepare = async (own: SessionState, degraded: boolean): Promise<Outcome<PreparedRequest>> => {
    const conversation = runtime.conversations.get(session) ?? new Conversation(runtime.tokens)
    runtime.conversations.set(session, conversation)
    const known = conversation.index(request.items)
    const { state, events: inherited } = degraded
      ? { state: own, events: [] }
      : await inherit(session, own, known, runtime.store)
    const { locale, events: settled } = settleLocale(state, runtime.policy, () => languageSample(request.items))
    const frozen =
      request.frozen ?? (request.prefixBound === 'now' && !runtime.policy.editSignedHistory ? 'sent' : undefined)
    const setting: Setting = {
      state,
      runtime,
      conversation,
      locale,
      route: request.route,
      canRecall: request.canRecall,
      frozen,
      degraded,
    }
    const { policy } = runtime
    // Only an attempt that is not followed by another was stored.
    const last = attempt++ === 0 ? conversation.carried : undefined
    const carried =
      last && request.route.model === state.lastRequest?.route.model && stillHolds(last, known, state, policy)
        ? last
        : undefined
    conversation.carried = undefined
    const draft = await restore(known, carried, setting)

    const prices = pricesFor(runtime.policy.prices, request.route)
    const shared = sharedItems(known, state.lastRequest)
    const cached = isCacheWarm(state, request.route, prices, runtime.clock.now()) ? shared : 0
    const isRetry = shared === known.length && shared === state.lastRequest?.checkpoints[0]?.[0]
    if (request.watchesCompactions && policy.guard === 'warn' && !degraded)
      draft.events.unshift(...(await watchHistory(known, shared, request.manual, asked, setting)))
    const mayEdit =
      editsHistory(runtime.policy) && request.canRecall && !frozen && !request.restoreOnly && !degraded && !isRetry
    const entries = mayEdit ? entriesOf(draft.slots, carried?.entries, setting) : undefined
    const attempts = entries ? await editHistory(draft, { entries, cached, prices, asked }, setting) : []

    await guardEdits(draft, request.manual, asked, setting)
    if (!request.hostKeepsWarnings) await placeWarnings(draft, setting)

    const tools = offersRecall(draft, request, setting) ? [recallTool(locale)] : []
    const schema = tools.length === 0 ? 0 : runtime.tokens.count(JSON.stringify(tools))
    const sentCached = schema === state.lastRequest?.tokens.schema ? Math.min(cached, draft.firstChange) : 0
    const unchanged = Math.min(draft.reused, draft.firstChange)
    const totals = totalsOf(draft.slots, unchanged === carried?.slots.length ? carried.totals : undefined)
    const figures = account(draft.slots, totals, schema, { raw: cached, sent: sentCached })
    const sent: RequestSent = {
      type: 'request-sent',
      route: request.route,
      prices,
      ...figures,
      checkpoints: checkpointsOf(known),
      attempts,
    }
    const events: EventBody[] = [
      ...inherited,
      ...settled,
      ...draft.events,
      ...asked,
      ...(request.restoreOnly ? [] : [sent]),
    ]
    const edited = draft.events.some(({ type }) => type === 'history-edited')
    if (!degraded && !draft.isOutdated) {
      const { slots, inSight } = draft
      const revision = revisionAfter(state, events)
      conversation.carried = {
        slots,
        inSight,
        totals,
        entries: edited ? entries?.slice(0, draft.firstChange) : entries,
        state,
        revision,
        policy,
      }
    }
    return {
      events,
      reply: {
        slots: draft.slots,
        tools,
        sent,
        unchanged,
        edited,
        modelTokens: asked.reduce((sum, event) => sum + event.tokens, 0),
      },
    }
  }
  return { decide: state => prepare(state, false), fallBack: state => prepare(state, true) }
}

interface Economy {
  readonly cached: number
  readonly prices: Prices
  readonly entries: readonly HistoryEntry[]
  readonly asked: ModelAsked[]
}

async function editHistory(
  draft: Draft,
  { entries, cached, prices, asked }: Economy,
  setting: Setting,
): Promise<readonly Attempt[]> {
  const { state, runtime, locale, route } = setting
  const trigger = triggerOf(route)
  const tokens =
    trigger === undefined ? 0 : draft.slots.reduce((sum, slot) => sum + sentTokens(slot), state.unseenTokens)
  const facts = {
    entries,
    cached: Math.min(cached, draft.firstChange),
    prices: Object.freeze({ ...prices }),
    requests: state.requests,
    pressure: trigger === undefined ? undefined : Object.freeze({ tokens, trigger }),
    recalls: new Map(state.recallsByTool),
    locale,
  }
  const { edits, attempts } = await makePlan(
    facts,
    runtime.model && recordedModel(runtime.model, state, runtime, asked),
    setting,
  )
  await carryOut(edits, draft, setting)
  return attempts
}

/** Once offered, the tool stays: a change of the tool list breaks the cache, and signed reasoning. */
function offersRecall(
  { events }: Draft,
  { canRecall, prefixBound }: ModelRequestDraft,
  { state, runtime }: Setting,
): boolean {
  if (!canRecall) return false
  const hasMarkers =
    state.markers.size > 0 || events.some(({ type }) => type === 'result-rewritten' || type === 'history-edited')
  if (hasMarkers || (state.lastRequest?.tokens.schema ?? 0) > 0) return true
  return rewritesEntries(runtime.policy) && (runtime.policy.recall === 'eager' || prefixBound !== undefined)
}
