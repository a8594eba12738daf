import { hasExpired, type Prices } from '../base/cost.js'
import { isRecallTool } from '../base/marker.js'
import type { RequestSent } from '../contract/events/history.js'
import type { Route } from '../contract/route.js'
import type { Known } from '../conversation/conversation.js'
import { type Slot, sentTokens } from '../conversation/view.js'
import type { SessionState } from '../state/session-state.js'

/** Digests of ever shorter starts of the history. A few find where it was edited, to within half of the distance. */
export function checkpointsOf(known: readonly Known[]): [number, string][] {
  const checkpoints: [number, string][] = []
  for (let back = 0; back < known.length; back = back * 2 || 1) {
    checkpoints.push([known.length - back, (known[known.length - back - 1] as Known).chain])
  }
  return checkpoints
}

/** How many items from the start were in the last request too. */
export function sharedItems(known: readonly Known[], last: RequestSent | undefined): number {
  return last?.checkpoints.find(([count, chain]) => known[count - 1]?.chain === chain)?.[0] ?? 0
}

export function isCacheWarm({ lastRequest }: SessionState, route: Route, prices: Prices, now: number): boolean {
  return (
    lastRequest !== undefined && lastRequest.route.model === route.model && !hasExpired(prices, now - lastRequest.at)
  )
}

function isRecall({ known }: Slot): boolean {
  return known.result !== undefined && isRecallTool(known.result.tool)
}

/** Sums over the first `count` slots, which do not depend on the cache. */
export interface Totals {
  count: number
  readonly tokens: Record<'raw' | 'sent' | 'recall' | 'notice' | 'wouldSave', number>
  readonly savedBy: Map<string, number>
}

const noticeTokens = ({ after }: Slot): number => after.reduce((sum, notice) => sum + notice.tokens, 0)

/** Adds the slots that `earlier` does not cover to it, in place. */
export function totalsOf(slots: readonly Slot[], earlier: Totals | undefined): Totals {
  const totals = earlier ?? {
    count: 0,
    tokens: { raw: 0, sent: 0, recall: 0, notice: 0, wouldSave: 0 },
    savedBy: new Map(),
  }
  const { tokens, savedBy } = totals
  const credit = (strategy: string, saved: number): void =>
    void savedBy.set(strategy, (savedBy.get(strategy) ?? 0) + saved)
  for (; totals.count < slots.length; totals.count++) {
    const slot = slots[totals.count] as Slot
    const { known, decision, editedBy, before } = slot
    if (known.item.isOurs) tokens.notice += known.tokens
    else tokens.raw += known.tokens
    tokens.notice += noticeTokens(slot)
    tokens.sent += sentTokens(slot) + noticeTokens(slot)
    if (isRecall(slot)) tokens.recall += known.tokens
    if (decision?.type === 'result-measured') tokens.wouldSave += decision.tokens - decision.tokensAfter
    if (decision?.type === 'result-rewritten') credit(decision.strategy, known.tokens - (editedBy ?? slot).tokens)
    if (editedBy) credit(editedBy.strategy, editedBy.tokens - slot.tokens)
    if (before) credit(before.strategy, -before.tokens)
  }
  return totals
}

/** `cached` gives how many items were in the cache: of the raw history, and of the one that goes out. */
export function account(
  slots: readonly Slot[],
  { tokens, savedBy }: Totals,
  schema: number,
  cached: { readonly raw: number; readonly sent: number },
): Pick<RequestSent, 'tokens' | 'savedBy' | 'forRecall'> {
  const rawUncached = slots
    .slice(cached.raw)
    .reduce((sum, slot) => sum + (isRecall(slot) || slot.known.item.isOurs ? 0 : slot.known.tokens), 0)
  const sentUncached = slots
    .slice(cached.sent)
    .reduce((sum, slot) => sum + sentTokens(slot) + noticeTokens(slot), cached.sent === 0 ? schema : 0)
  const newest = slots.slice(slots.findLastIndex(({ known }) => known.item.role === 'assistant') + 1)
  return {
    tokens: { ...tokens, schema, rawUncached, sentUncached },
    savedBy: Object.fromEntries(savedBy),
    forRecall: newest.length > 0 && newest.every(isRecall),
  }
}
