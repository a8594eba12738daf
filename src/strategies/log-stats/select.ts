import type { Locale } from '../../core/kit.js'
import { addTo, isLogShaped, routineKind, say } from '../../core/kit.js'
import { type Block, errorBlocks } from './error-blocks.js'
import { groupByKind } from './kinds.js'
import type { LogLine } from './lines.js'
import { timeSpan } from './statistics.js'

export interface SelectionOptions {
  readonly head: number
  readonly tail: number
  readonly around: number
}

/** The lines to keep, each with its remark if it has one. */
export type Selection = Map<number, string | undefined>

/** Words of trouble on a line that has no level and no sure sign of an error. */
const TROUBLE =
  /(?:^|[\s:([])(?:fail(?:ed|ure|s)?|errors?|denied|refused|timed out|unable|cannot|invalid|abort(?:ed|ing)|crash(?:ed)?|not found)(?=[\s:;,.)\]]|$)|超时|拒绝|无法|错误|异常/i
const TROUBLES_OF_ONE_KIND = 25
const SHORTEST_REPEATED_RUN = 4
/** A gap's mark costs about as much as this many characters of text. */
const GAP_CHARS = 24

export function selectLines(lines: readonly LogLine[], options: SelectionOptions, locale: Locale): Selection {
  const kept: Selection = new Map()
  const blocks = errorBlocks(lines)
  const inBlock = new Uint8Array(lines.length)
  for (const { from, to } of blocks) inBlock.fill(1, from, to)
  const others = [...lines.keys()].filter(index => !inBlock[index] && lines[index]?.text.trim() !== '')
  const keep = (index: number): void => void (kept.has(index) || kept.set(index, undefined))

  const distinct = keepErrors(lines, blocks, kept, locale)
  const kinds = groupByKind(lines, others)
  for (const kind of kinds) examplesOf(lines, kind).forEach(keep)
  const filled = [...lines.keys()].filter(index => lines[index]?.text.trim() !== '')
  for (const index of [...filled.slice(0, options.head), ...filled.slice(Math.max(0, filled.length - options.tail))])
    keep(index)
  for (const index of surroundings(lines, distinct, options.around)) if (!inBlock[index]) keep(index)
  cheapGaps(lines, kept).forEach(keep)
  for (const kind of kinds)
    if (!kind.every(index => kept.has(index))) kept.set(kind[0] as number, countOf(lines, kind, locale))
  return kept
}

/** Keeps the first of each set of errors that differ only in time, and returns those. */
function keepErrors(lines: readonly LogLine[], blocks: readonly Block[], kept: Selection, locale: Locale): Block[] {
  const twins = new Map<string, Block[]>()
  for (const block of blocks) {
    const key = lines
      .slice(block.from, block.to)
      .map(line => line.timeless)
      .join('\n')
    addTo(twins, key, block)
  }
  const shownAt = new Map<string, number>()
  return [...twins.values()].map(same => {
    const first = same[0] as Block
    keepBlock(lines, first, kept, shownAt, locale)
    if (same.length > 1) {
      const span = timeSpan(same.flatMap(block => lines[block.from]?.time ?? []))
      const count = `×${same.length}${span && `, ${span}`}`
      kept.set(first.from, [count, kept.get(first.from)].filter(Boolean).join('; '))
    }
    return first
  })
}

/** Keeps a block but for long runs of frames that were shown already, as Java does with "… 20 more". */
function keepBlock(
  lines: readonly LogLine[],
  { from, to }: Block,
  kept: Selection,
  shownAt: Map<string, number>,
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
    if (run >= SHORTEST_REPEATED_RUN && kept.has(index - 1)) {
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
  return [first, ...[...byMessage.values()].sort((a, b) => a - b).slice(0, TROUBLES_OF_ONE_KIND)]
}

function countOf(lines: readonly LogLine[], kind: readonly number[], locale: Locale): string {
  const identical = kind.every(index => lines[index]?.timeless === lines[kind[0] as number]?.timeless)
  return `×${kind.length}${identical ? '' : say(locale, ' similar', ' 同类')}`
}

/** A command explains its failure on plain lines nearby: a list of files, a hint, the step that was running. */
function surroundings(lines: readonly LogLine[], errors: readonly Block[], around: number): number[] {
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

function cheapGaps(lines: readonly LogLine[], kept: Selection): number[] {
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
