import { DeadlineError, stopAfter } from '../base/deadline.js'
import type { Task } from '../contract/workers.js'

/** The offsets at which a line matches, for each line that does. */
export type Matches = Map<number, number[]>

export interface Scan {
  readonly lines: readonly string[]
  readonly expression: RegExp
  /** How long it may take. */
  readonly ms: number
}

/** `matches` is absent if the time ran out. */
export interface Scanned {
  readonly matches: Matches | undefined
  readonly ms: number
}

export function matchesOf(lines: readonly string[], expression: RegExp): Matches {
  const matches: Matches = new Map()
  lines.forEach((line, index) => {
    if (line.search(expression) === -1) return
    const offsets: number[] = []
    for (const match of line.matchAll(expression))
      if (offsets.length === 0 || match[0] !== '') offsets.push(match.index)
    matches.set(index, offsets.slice())
  })
  return matches
}

export function scan({ lines, expression, ms }: Scan): Scanned {
  try {
    return stopAfter(
      () => {
        const start = performance.now()
        return { matches: matchesOf(lines, expression), ms: performance.now() - start }
      },
      ms,
      'the search',
    )
  } catch (error) {
    if (error instanceof DeadlineError) return { matches: undefined, ms }
    throw error
  }
}

export const MATCH: Task<Scan, Scanned> = { name: 'match', run: scan }
