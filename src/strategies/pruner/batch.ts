import type { HistoryInput } from '../../core/kit.js'
import type { Candidate } from './candidate.js'

export interface BatchOptions {
  readonly minBatchTokens: number
  readonly horizon: number
  /** Tokens that become prunable with each request, judging by the newest results. */
  readonly inflow: number
}

/** A session that has run long tends to run on. It is expected to make so many more requests than it has made. */
const MORE_REQUESTS = 5

/**
 * An edit makes all that follows it miss the cache once, and makes every later request shorter. Of the batches that
 * run from some place to the end, this picks the one that gains most, if any gains. Most often none does.
 */
export function whatPays(
  all: readonly Candidate[],
  { entries, cached, prices, requests }: HistoryInput,
  options: BatchOptions,
): Candidate[] {
  const candidates = all.filter(({ liveness }) => liveness !== 'live')
  const requestsToCome = Math.min(options.horizon, MORE_REQUESTS + requests)
  const missPrice = prices.uncached - prices.cached
  // Every batch makes the newest results miss the cache again, whatever its size. While more keeps coming, a batch
  // waits until carrying it costs as much as that: the economic order quantity.
  const newest = entries.slice((candidates.at(-1)?.place ?? 0) + 1, cached).reduce((sum, { tokens }) => sum + tokens, 0)
  const worthTheWait = Math.sqrt((2 * newest * missPrice * options.inflow) / prices.cached)
  let best = { gain: 0, from: candidates.length }
  let [saved, missed, next] = [0, 0, candidates.length - 1]
  for (let index = entries.length - 1; next >= 0; index--) {
    let here = 0
    while (candidates[next]?.place === index) here += (candidates[next--] as Candidate).saved
    if (index < cached) missed += (entries[index]?.tokens ?? 0) - here
    if (here === 0) continue
    saved += here
    const gain = saved * prices.cached * requestsToCome - missed * missPrice
    const isFree = index >= cached
    if (gain > best.gain && (isFree || saved >= Math.max(options.minBatchTokens, worthTheWait)))
      best = { gain, from: next + 1 }
  }
  return candidates.slice(best.from)
}
