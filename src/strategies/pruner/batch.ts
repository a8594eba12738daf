import type { HistoryInput } from '../../core/kit.js'
import type { Liveness } from './liveness.js'

export interface Candidate {
  readonly index: number
  readonly liveness: Liveness
  readonly saved: number
}

export interface BatchOptions {
  readonly minBatchTokens: number
  readonly horizon: number
  /** Tokens that become prunable with each request, judging by the newest results. */
  readonly inflow: number
}

/** Shares of the compaction trigger: where pressure starts, what it is brought down to, and its least batch. */
const PRESSURE = { from: 0.85, downTo: 0.65, leastBatch: 0.05 }
/** A session that has run long tends to run on. It is expected to make so many more requests, plus so many for each made. */
const OUTLOOK = { requests: 5, perRequestMade: 1 }

/** The results to prune now. Most often none: the batch waits until it is worth a broken cache. */
export function chooseBatch(candidates: readonly Candidate[], input: HistoryInput, options: BatchOptions): Candidate[] {
  const forced = underPressure(candidates, input)
  if (forced.length > 0) return forced
  return whatPays(
    candidates.filter(({ liveness }) => liveness !== 'live'),
    input,
    options,
  )
}

/**
 * An edit makes all that follows it miss the cache once, and makes every later request shorter. Of the batches that
 * run from some result to the end, this picks the one that gains most, if any gains.
 */
function whatPays(
  candidates: readonly Candidate[],
  { entries, cached, prices, requests }: HistoryInput,
  options: BatchOptions,
): Candidate[] {
  const requestsToCome = Math.min(options.horizon, OUTLOOK.requests + OUTLOOK.perRequestMade * requests)
  // Every batch makes the newest results miss the cache again, whatever its size. While more keeps coming, a batch
  // waits until carrying it costs as much as that: the economic order quantity.
  const newest = entries.slice((candidates.at(-1)?.index ?? 0) + 1, cached).reduce((sum, { tokens }) => sum + tokens, 0)
  const worthTheWait = Math.sqrt((2 * newest * (prices.uncached - prices.cached) * options.inflow) / prices.cached)
  let best = { gain: 0, from: candidates.length }
  let [saved, missed, next] = [0, 0, candidates.length - 1]
  for (let index = entries.length - 1; next >= 0; index--) {
    const candidate = candidates[next]?.index === index ? candidates[next--] : undefined
    if (index < cached) missed += (entries[index]?.tokens ?? 0) - (candidate?.saved ?? 0)
    if (!candidate) continue
    saved += candidate.saved
    const gain = saved * prices.cached * requestsToCome - missed * (prices.uncached - prices.cached)
    const isFree = index >= cached
    if (gain > best.gain && (isFree || saved >= Math.max(options.minBatchTokens, worthTheWait)))
      best = { gain, from: next + 1 }
  }
  return candidates.slice(best.from)
}

/** A compaction would lose more than any stub, so near the trigger price is no object, and the oldest live results go too. */
function underPressure(candidates: readonly Candidate[], { pressure }: HistoryInput): Candidate[] {
  if (!pressure || pressure.tokens < pressure.trigger * PRESSURE.from) return []
  const batch = candidates.filter(({ liveness }) => liveness !== 'live')
  let saved = batch.reduce((sum, candidate) => sum + candidate.saved, 0)
  if (pressure.tokens - saved >= pressure.trigger * PRESSURE.from) {
    for (const candidate of candidates) {
      if (candidate.liveness !== 'live' || pressure.tokens - saved <= pressure.trigger * PRESSURE.downTo) continue
      batch.push(candidate)
      saved += candidate.saved
    }
  }
  return saved >= pressure.trigger * PRESSURE.leastBatch ? batch : []
}
