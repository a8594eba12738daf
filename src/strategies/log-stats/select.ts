import type { Locale } from '../../core/kit.js'
import { addTo, isLogShaped, routineKind, say } from '../../core/kit.js'
import { type Block, errorBlocks, indexesIn, joined } from './error-blocks.js'
import { failingTests } from './failing-tests.js'
import { standingOut } from './figures.js'
import { headingsOf } from './headings.js'
import { groupByKind } from './kinds.js'
import type { LogLine } from './lines.js'
import { timeSpan } from './statistics.js'
import { tablesIn } from './tables.js'

export interface SelectionOptions {
  readonly head: number
  readonly tail: number
  readonly around: number
}

/** The lines to keep, each with its remark if it has one. */
export type Selection = Map<number, string | undefined>

/** All that is worth showing, and why, so that a budget can choose among it. */
export interface Findings {
  readonly kept: Selection
  /** The head, the tail, and lines that cannot be left out. */
  readonly frame: readonly number[]
  /** The first of each set of errors that differ only in time. */
  readonly errors: readonly DistinctError[]
  /** The lines that stand for each other kind of message, and how many it has. */
  readonly examples: readonly { readonly shown: readonly number[]; readonly count: number }[]
  readonly tables: readonly Block[]
  readonly headings: readonly (number | undefined)[]
  /** For a line whose remark says that what follows was shown before, where that was. */
  readonly echoes: ReadonlyMap<number, Block>
}

export interface DistinctError extends Block {
  readonly count: number
}

/** What has been kept of the errors so far. */
interface Shown {
  readonly kept: Selection
  readonly at: Map<string, number>
  readonly echoes: Map<number, Block>
}

/** Words of trouble on a line that has no level and no sure sign of an error. */
export const TROUBLE =
  /(?:^|[\s:([])(?:fail(?:ed|ure|s)?|errors?|denied|refused|timed out|unable|cannot|invalid|abort(?:ed|ing)|crash(?:ed)?|not found)(?=[\s:;,.)\]]|$)|超时|拒绝|无法|错误|异常/i
const TROUBLES_OF_ONE_KIND = 25
const SHORTEST_REPEATED_RUN = 4
/** A gap's mark costs about as much as this many characters of text. */
const GAP_CHARS = 24

export function selectLines(lines: readonly LogLine[], options: SelectionOptions, locale: Locale): Findings {
  const kept: Selection = new Map()
  const keep = (index: number): void => void (kept.has(index) || kept.set(index, undefined))
  const blocks = joined([...errorBlocks(lines), ...failingTests(lines)])
  const inBlock = new Uint8Array(lines.length)
  for (const { from, to } of blocks) inBlock.fill(1, from, to)
  const echoes = new Map<number, Block>()
  const headings = headingsOf(lines)
  const errors = keepErrors(lines, twinsAmong(lines, blocks, headings), { kept, at: new Map(), echoes }, locale)

  const tables = tablesIn(lines)
  const rows = new Set(tables.flatMap(indexesIn))
  const filled = [...lines.keys()].filter(index => lines[index]?.text.trim() !== '')
  const others = filled.filter(index => !inBlock[index] && !rows.has(index))
  const kinds = groupByKind(lines, others)
  const examples = kinds.map(kind => ({ shown: examplesOf(lines, kind), count: kind.length }))
  const frame = [
    ...filled.slice(0, options.head),
    ...filled.slice(Math.max(0, filled.length - options.tail)),
    ...filled.filter(index => lines[index]?.records),
  ]
  const context = [...rows, ...surroundings(lines, errors, options.around)].filter(index => !inBlock[index])
  for (const index of [...frame, ...context, ...examples.flatMap(({ shown }) => shown)]) keep(index)
  for (const index of [...kept.keys()]) keep(headings[index] ?? index)
  cheapGaps(lines, kept).forEach(keep)
  for (const kind of kinds)
    if (!kind.every(index => kept.has(index))) kept.set(kind[0] as number, countOf(lines, kind, locale))
  return { kept, frame, errors, examples, tables, headings, echoes }
}

/** The sets of errors that differ only in time. The same words under the name of another file are another error. */
function twinsAmong(lines: readonly LogLine[], blocks: readonly Block[], headings: Findings['headings']): Block[][] {
  const twins = new Map<string, Block[]>()
  for (const block of blocks) {
    const key = [headings[block.from] ?? -1, ...indexesIn(block)].map(index => lines[index]?.timeless).join('\n')
    addTo(twins, key, block)
  }
  return [...twins.values()]
}

/** Keeps the first error of each set, and returns those. */
function keepErrors(
  lines: readonly LogLine[],
  twins: readonly Block[][],
  shown: Shown,
  locale: Locale,
): DistinctError[] {
  const { kept } = shown
  return twins.map(same => {
    const first = same[0] as Block
    keepBlock(lines, first, shown, locale)
    if (same.length > 1) {
      const span = timeSpan(same.flatMap(block => lines[block.from]?.time ?? []))
      const count = `×${same.length}${span && `, ${span}`}`
      kept.set(first.from, [count, kept.get(first.from)].filter(Boolean).join('; '))
    }
    return { from: first.from, to: first.to, count: same.length }
  })
}

/** Keeps a block but for long runs of frames that were shown already, as Java does with "… 20 more". */
function keepBlock(
  lines: readonly LogLine[],
  { from, to }: Block,
  { kept, at: shownAt, echoes }: Shown,
  locale: Locale,
): void {
  const repeats = (index: number, earlier: number): boolean =>
    kept.has(earlier) && !lines[index]?.isError && lines[index]?.text === lines[earlier]?.text
  for (let index = from; index < to; index++) {
    const { text } = lines[index] as LogLine
    const earlier = shownAt.get(text)
    let run = 0
    // The line after the error, most often where it was thrown, always stays.
    if (earlier !== undefined && index > from + 1) while (index + run < to && repeats(index + run, earlier + run)) run++
    if (earlier !== undefined && run >= SHORTEST_REPEATED_RUN && kept.has(index - 1)) {
      echoes.set(index - 1, { from: earlier, to: earlier + run })
      kept.set(index - 1, say(locale, `then ${run} lines as shown before`, `其后 ${run} 行与前文相同`))
      index += run - 1
      continue
    }
    kept.set(index, undefined)
    if (earlier === undefined && text.trim() !== '') shownAt.set(text, index)
  }
}

function examplesOf(lines: readonly LogLine[], kind: readonly number[]): readonly number[] {
  const first = kind[0] as number
  const example = lines[first] as LogLine
  // Two or three alike among text that is no log line may be code or data, where every line counts.
  if (kind.length <= 3 && !isLogShaped(example.text)) return kind
  const troubles =
    example.level === undefined && !routineKind(example.text)
      ? kind.filter(index => TROUBLE.test(lines[index]?.text ?? ''))
      : []
  const byMessage = new Map(troubles.toReversed().map(index => [lines[index]?.timeless.replace(/\[\d+\]:/, ''), index]))
  const firstTroubles = [...byMessage.values()].sort((a, b) => a - b).slice(0, TROUBLES_OF_ONE_KIND)
  return [first, ...firstTroubles, ...standingOut(lines, kind)]
}

function countOf(lines: readonly LogLine[], kind: readonly number[], locale: Locale): string {
  const identical = kind.every(index => lines[index]?.timeless === lines[kind[0] as number]?.timeless)
  return `×${kind.length}${identical ? '' : say(locale, ' similar', ' 同类')}`
}

/** A command explains its failure on plain lines nearby: a list of files, a hint, the step that was running. */
export function surroundings(lines: readonly LogLine[], errors: readonly Block[], around: number): number[] {
  const near: number[] = []
  for (const { from, to } of errors) {
    if (lines[from]?.ownTime !== undefined) continue
    for (let index = Math.max(0, from - around); index < Math.min(lines.length, to + around); index++) {
      if (index === from) index = to - 1
      else if (lines[index]?.level === undefined && !routineKind(lines[index]?.text ?? '')) near.push(index)
    }
  }
  return near
}

/** The lines of gaps whose mark would be no shorter than they are. */
export function cheapGaps(lines: readonly LogLine[], kept: Selection): number[] {
  const cheap: number[] = []
  let [from, chars] = [0, 0]
  for (let index = 0; index <= lines.length; index++) {
    if (index < lines.length && !kept.has(index)) {
      chars += (lines[index] as LogLine).text.length + 1
      continue
    }
    const announced = kept.get(from - 1) !== undefined
    if (chars <= (announced ? index - from : GAP_CHARS))
      for (let inside = from; inside < index; inside++) cheap.push(inside)
    ;[from, chars] = [index + 1, 0]
  }
  return cheap
}
