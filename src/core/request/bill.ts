import type { RequestSent, RequestTokens } from '../contract/events/history.js'
import type { Change, RequestAccount } from '../contract/host-session.js'
import type { ToolDefinition } from '../contract/tools.js'
import { recallTool } from '../contract/tools.js'
import type { Slot, View } from '../conversation/view.js'
import { changeOf } from '../conversation/view.js'
import type { RecallNeed } from '../recall/offer.js'
import { isRecallDue } from '../recall/offer.js'
import type { Totals } from './account.js'
import { account, shareOf, totalsOf } from './account.js'
import { checkpointsOf } from './checkpoints.js'
import type { Frame, Step } from './frame.js'
import { limitsOf } from './limits.js'
import type { Measured } from './measure.js'
import type { Plan } from './plan.js'

export interface Bill {
  readonly changes: readonly Change[]
  readonly tools: readonly ToolDefinition[]
  readonly totals: Totals
  readonly sent: RequestSent
  readonly shareOf: RequestAccount['shareOf']
}

/** Says what goes out and what it costs. `earlier` is the bill of the request whose slots the view reuses. */
export function bill(
  frame: Frame,
  view: View,
  { attempts }: Plan,
  measured: Measured | undefined,
  earlier: Pick<Bill, 'changes' | 'totals'> | undefined,
): Step<Bill> {
  const { runtime, route, prices, cached, lineage } = frame
  const { slots, reused, firstChange } = view
  const changes = earlier?.changes.slice(0, earlier.changes.findLastIndex(({ index }) => index < reused) + 1) ?? []
  for (let index = reused; index < slots.length; index++) {
    const change = changeOf(slots[index] as Slot, index)
    if (change) changes.push(change)
  }
  const tools = offersRecall(frame, changes) ? [recallTool(frame.locale)] : []
  const schema = tools.length === 0 ? 0 : runtime.tokens.count(JSON.stringify(tools))
  const totals = totalsOf(slots, earlier?.totals.count === reused ? earlier.totals : undefined)
  const sentCached = schema === lineage.cachedSchema ? Math.min(cached, firstChange) : 0
  const inCache = { raw: lineage.cachedRaw, sent: sentCached }
  const real = account(slots, totals, schema, inCache)
  const off = limitsOf(frame)
  const sent: RequestSent = {
    type: 'request-sent',
    route,
    prices,
    ...real,
    ...(measured && { tokens: { ...real.tokens, ...wouldBe(frame, measured.view, real.tokens) } }),
    checkpoints: checkpointsOf(frame.known),
    attempts: [...attempts, ...(measured?.attempts ?? [])],
    off,
  }
  const share: Bill['shareOf'] = (ofRaw, ofSent) => ({
    tokens: shareOf(slots, inCache, ofRaw, ofSent),
    prices,
    forRecall: real.forRecall,
  })
  return { value: { changes, tools, totals, sent, shareOf: share }, events: frame.request.restoreOnly ? [] : [sent] }
}

/** The figures of a request that was only measured. It would have had the recall tool from the start. */
function wouldBe(
  { runtime, locale, cached }: Frame,
  { slots, firstChange }: View,
  real: RequestTokens,
): Pick<RequestTokens, 'wouldSave' | 'would'> {
  const schema = runtime.tokens.count(JSON.stringify([recallTool(locale)]))
  const { tokens } = account(slots, totalsOf(slots, undefined), schema, {
    raw: cached,
    sent: Math.min(cached, firstChange),
  })
  return { wouldSave: real.sent - tokens.sent, would: { sent: tokens.sent + schema, uncached: tokens.sentUncached } }
}

/** Once offered, the tool stays: a change of the tool list breaks the cache, and signed reasoning. */
function offersRecall({ canRecall, state, runtime, request }: Frame, changes: readonly Change[]): boolean {
  const need: RecallNeed = {
    listTools: request.prefixBound ? 'once' : 'each-request',
    hasMarkers: () => state.markers.size > 0 || changes.some(({ kind, removed, calls }) => kind ?? removed ?? calls),
  }
  return canRecall && ((state.lastRequest?.tokens.schema ?? 0) > 0 || isRecallDue(runtime.policy, need))
}
