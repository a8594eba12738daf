import { distance } from 'fastest-levenshtein'

/** The candidate that is fewest edits away, if any is within `mostEdits`. */
export function nearest(word: string, candidates: Iterable<string>, mostEdits = Infinity): string | undefined {
  let best: { candidate: string; edits: number } | undefined
  for (const candidate of candidates) {
    const edits = distance(word.toLowerCase(), candidate.toLowerCase())
    if (edits <= mostEdits && (!best || edits < best.edits)) best = { candidate, edits }
  }
  return best?.candidate
}
