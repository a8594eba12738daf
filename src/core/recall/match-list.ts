import { characterBoundary } from '../base/text.js'
import type { Matches } from './matches.js'

export const BREAK = '--'
export const MOST_CONTEXT = 100
const LONG_LINE = 500
const AROUND_A_MATCH = 120

/** As grep prints them: `12:` before a match, `13-` before context, `--` between groups. */
export function matchList(
  lines: readonly string[],
  numbers: readonly number[],
  matches: Matches,
  context: number,
): string {
  const rows: string[] = []
  let next = 0
  let lastShown: number | undefined
  for (const hit of matches.keys()) {
    for (let index = Math.max(next, hit - context); index <= hit + context && index < lines.length; index++) {
      const number = numbers[index] as number
      // The neighbour in the list may be from another range, and far away.
      if (Math.abs(number - (numbers[hit] as number)) > context) continue
      if (context > 0 && lastShown !== undefined && number > lastShown + 1) rows.push(BREAK)
      const offsets = matches.get(index)
      const label = `${number}${offsets ? ':' : '-'}`
      for (const piece of around(lines[index] as string, offsets ?? [0])) rows.push(label + piece)
      lastShown = number
      next = index + 1
    }
  }
  return rows.join('\n')
}

/** A line whole, or of a long one the stretches around the offsets. */
export function around(line: string, offsets: readonly number[]): string[] {
  if (line.length <= LONG_LINE) return [line]
  const pieces: string[] = []
  let shownTo = 0
  for (const offset of offsets) {
    if (offset + AROUND_A_MATCH / 2 < shownTo) continue
    const from = characterBoundary(line, Math.max(0, offset - AROUND_A_MATCH))
    shownTo = characterBoundary(line, offset + 2 * AROUND_A_MATCH)
    pieces.push(`${from > 0 ? '…' : ''}${line.slice(from, shownTo)}${shownTo < line.length ? '…' : ''}`)
  }
  return pieces
}
