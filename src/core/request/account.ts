import { isRecallTool } from '../base/marker.js'
import { MESSAGE_TOKENS } from '../base/tokens/counter.js'
import type { RequestSent, RequestTokens } from '../contract/events/history.js'
import { type Slot, sentTokens } from '../conversation/view.js'

function isRecall({ known }: Slot): boolean {
  return known.result !== undefined && isRecallTool(known.result.tool)
}

/** Sums over the first `count` slots, which do not depend on the cache. */
export interface Totals {
  readonly count: number
  readonly tokens: Readonly<Record<'raw' | 'sent' | 'recall' | 'notice' | 'wouldSave', number>>
  readonly savedBy: ReadonlyMap<string, number>
}

/** What the host would have sent without us. */
function rawTokens({ known, decision }: Slot): number {
  return decision?.type === 'result-rewritten' && decision.wasCut ? MESSAGE_TOKENS + decision.tokens : known.tokens
}

const noticeTokens = ({ after }: Slot): number => after.reduce((sum, notice) => sum + notice.tokens, 0)

/** `earlier`, and the slots that it does not cover. */
export function totalsOf(slots: readonly Slot[], earlier: Totals | undefined): Totals {
  const tokens = { raw: 0, sent: 0, recall: 0, notice: 0, wouldSave: 0, ...earlier?.tokens }
  const savedBy = new Map(earlier?.savedBy)
  const credit = (strategy: string, saved: number): void =>
    void savedBy.set(strategy, (savedBy.get(strategy) ?? 0) + saved)
  for (let index = earlier?.count ?? 0; index < slots.length; index++) {
    const slot = slots[index] as Slot
    const { known, decision, editedBy, before } = slot
    if (known.item.isOurs) tokens.notice += known.tokens
    else tokens.raw += rawTokens(slot)
    tokens.notice += noticeTokens(slot)
    tokens.sent += sentTokens(slot) + noticeTokens(slot)
    if (isRecall(slot)) tokens.recall += known.tokens
    if (decision?.type === 'result-measured') tokens.wouldSave += decision.tokens - decision.tokensAfter
    if (decision?.type === 'result-rewritten') credit(decision.strategy, rawTokens(slot) - (editedBy ?? slot).tokens)
    if (editedBy) credit(editedBy.strategy, editedBy.tokens - slot.tokens)
    for (const { strategy, saved } of slot.stubs) credit(strategy, saved)
    if (before) credit(before.strategy, -before.tokens)
  }
  return { count: slots.length, tokens, savedBy }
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
    .reduce((sum, slot) => sum + (isRecall(slot) || slot.known.item.isOurs ? 0 : rawTokens(slot)), 0)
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

/** The figures of some slots: those at the indexes `raw` as they came, and those at `sent` as they go out. Both ascend. */
export function shareOf(
  slots: readonly Slot[],
  cached: { readonly raw: number; readonly sent: number },
  raw: readonly number[],
  sent: readonly number[],
): RequestTokens {
  const figures = (indexes: readonly number[]): RequestTokens => {
    const some = indexes.flatMap(index => slots[index] ?? [])
    const before = (end: number): number => indexes.filter(index => index < end).length
    return account(some, totalsOf(some, undefined), 0, { raw: before(cached.raw), sent: before(cached.sent) }).tokens
  }
  const { raw: rawTokens, recall, rawUncached } = figures(raw)
  return { ...figures(sent), raw: rawTokens, recall, rawUncached }
}
