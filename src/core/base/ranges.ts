/** The ranges in order, with those joined that overlap, or that start at most `reach` past the end of the one before. */
export function joinedRanges(ranges: readonly (readonly [number, number])[], reach: number): [number, number][] {
  const apart: [number, number][] = []
  for (const [from, to] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const before = apart.at(-1)
    if (before && from <= before[1] + reach) before[1] = Math.max(before[1], to)
    else apart.push([from, to])
  }
  return apart
}
