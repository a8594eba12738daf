import type { KeptLine } from '../core/kit.js'
import { hardFacts, joinedRanges } from '../core/kit.js'

/** The start and end of an overlong line, and on an error line its hard facts too. Nothing if the line fits. */
export function spansOfLongLine(line: string, limit: number, isError: boolean): KeptLine['spans'] {
  if (line.length <= limit) return undefined
  const [headEnd, tailStart] = [Math.floor(limit * 0.6), line.length - Math.floor(limit * 0.2)]
  const wanted: [number, number][] = [
    [0, headEnd],
    [tailStart, line.length],
  ]
  let searchFrom = 0
  for (const fact of isError ? new Set(hardFacts(line)) : []) {
    const at = line.indexOf(fact, searchFrom)
    if (at === -1) return undefined
    wanted.push([at, at + fact.length])
    searchFrom = at
  }
  return joinedRanges(wanted, 20)
}
