import type { HistoryEntry } from '../../core/kit.js'
import { CLEANUPS, documentOf, isLarge, joinedRanges, perItem } from '../../core/kit.js'
import { errorBlocks } from '../log-stats/error-blocks.js'
import { failingTests } from '../log-stats/failing-tests.js'
import { readLines } from '../log-stats/lines.js'
import { errorLinesOf, factsOf } from '../result-facts.js'

/** From, and up to but not including. */
export type Lines = readonly [number, number]

/** Beyond this, a failure is left to its error lines and to recall. */
const MOST_FAILURE_LINES = 120
const CHARS_PER_TOKEN = 3.5

/** The lines of a view that lie outside `covered`, which counts by the file's numbers. Nothing if that is all of them. */
export function linesOutside(entry: HistoryEntry, covered: readonly Lines[]): Lines[] | undefined {
  if (isLarge(entry.item.text)) return undefined
  const { lines, range } = factsOf(entry)
  const within = (number: number): number => Math.min(lines.length, Math.max(0, number - (range?.from ?? 1)))
  const borders = [0, ...covered.flat().map(within), lines.length]
  const rest = borders.flatMap((from, nth): Lines[] => (nth % 2 === 0 ? [[from, borders[nth + 1] as number]] : []))
  return unlessWhole(rest, lines.length)
}

/** Of a command's output, the parts that show a file. Nothing if that is all of it. */
export function linesOfFiles(entry: HistoryEntry): Lines[] | undefined {
  return fileLines(entry) || undefined
}

const fileLines = perItem((entry: HistoryEntry) => {
  if (isLarge(entry.item.text)) return false
  const document = documentOf(entry)
  if (document.isView) return false
  const files = document.segments().filter(({ editable }) => editable)
  return (
    unlessWhole(
      files.map(({ from, to }) => [from, to]),
      document.lines.length,
    ) ?? false
  )
})

/** Where a run of tests reports those that failed, without those that passed. */
export const failureLines: (entry: HistoryEntry) => Lines[] = perItem(entry => {
  const facts = factsOf(entry)
  if (facts.command === undefined || isLarge(entry.item.text) || errorLinesOf(facts).length === 0) return []
  const lines = readLines(facts.lines, CLEANUPS)
  const blocks = joinedRanges(
    [...failingTests(lines), ...errorBlocks(lines)].map(({ from, to }) => [from, to]),
    1,
  )
  let left = MOST_FAILURE_LINES
  return blocks.flatMap(([from, to]): Lines[] => {
    const end = Math.min(to, from + left)
    left -= end - from
    return from < end ? [[from, end]] : []
  })
})

function unlessWhole(ranges: readonly Lines[], count: number): Lines[] | undefined {
  const kept = joinedRanges(
    ranges.filter(([from, to]) => from < to),
    0,
  )
  return kept.length === 0 || (kept[0]?.[0] === 0 && kept[0][1] === count) ? undefined : kept
}

/** By their share of the result's characters. */
export function tokensOfLines(entry: HistoryEntry, lines: readonly Lines[]): number {
  const { written } = documentOf(entry)
  let chars = 0
  for (const [from, to] of lines) for (let line = from; line < to; line++) chars += (written[line]?.length ?? 0) + 1
  return chars / CHARS_PER_TOKEN
}
