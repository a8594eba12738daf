import type { RequestSent } from '../contract/events/history.js'
import type { Known } from '../conversation/known.js'

/** Digests of ever shorter starts of the history. A few find where it was edited, to within half of the distance. */
export function checkpointsOf(known: readonly Known[]): [number, string][] {
  const checkpoints: [number, string][] = []
  for (let back = 0; back < known.length; back = back * 2 || 1) {
    checkpoints.push([known.length - back, (known[known.length - back - 1] as Known).chain])
  }
  return checkpoints
}

/** How many items from the start were in an earlier request too. */
export function sharedItems(known: readonly Known[], last: Pick<RequestSent, 'checkpoints'> | undefined): number {
  return last?.checkpoints.find(([count, chain]) => known[count - 1]?.chain === chain)?.[0] ?? 0
}
