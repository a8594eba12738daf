import type { HistoryInput } from '../../core/kit.js'
import type { Candidate } from './candidate.js'
import { Batch } from './candidate.js'
import type { Candidates } from './survey.js'

/**
 * Shares of the compaction trigger. Pressure starts short of it, since sizes are estimates, and is brought well down,
 * so that the next batch is far off. A batch that does little is put off until the window is `full`.
 */
const PRESSURE = { from: 0.9, downTo: 0.65, leastBatch: 0.05, full: 0.96 }

/** A compaction would lose more than any stub, so near the trigger price is no object. What is least needed goes first. */
export function underPressure({ old, stubs }: Candidates, { pressure }: HistoryInput): Candidate[] {
  if (!pressure || pressure.tokens < pressure.trigger * PRESSURE.from) return []
  const batch = new Batch()
  const share = (): number => (pressure.tokens - batch.saved) / pressure.trigger
  const takeUntil = (goal: number, candidates: readonly Candidate[]): void => {
    for (const candidate of candidates) if (share() > goal) batch.add(candidate)
  }
  for (const candidate of old) if (candidate.liveness !== 'live') batch.add(candidate)
  if (share() >= PRESSURE.from)
    takeUntil(
      PRESSURE.downTo,
      old.toSorted((a, b) => b.disuse - a.disuse || a.place - b.place),
    )
  if (share() >= PRESSURE.from) takeUntil(PRESSURE.from - PRESSURE.leastBatch * 2, stubs())
  const holdsTheWindow = pressure.tokens > pressure.trigger * PRESSURE.full && share() <= 1
  return batch.saved >= pressure.trigger * PRESSURE.leastBatch || holdsTheWindow ? batch.members : []
}
