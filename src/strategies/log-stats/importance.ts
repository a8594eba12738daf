import { addTo, fileOfFinding, hardFacts } from '../../core/kit.js'
import { type Block, indexesIn } from './error-blocks.js'
import { shapeOf } from './kinds.js'
import type { LogLine } from './lines.js'
import { type DistinctError, type Findings, surroundings, TROUBLE } from './select.js'

/** Lines that are shown together or not at all. */
export type Group = readonly number[]

/** Groups in order of importance, which may fill a budget up to `share` of it. */
export interface Tier {
  readonly groups: Iterable<Group>
  readonly share: number
}

/** So that a flood of errors leaves room for what else happened. */
const SHARE_OF_ERRORS = 0.85
/** The lines from each end of a long error that say the most. */
const ENDS_OF_AN_ERROR = 15
const ERRORS_WITH_SURROUNDINGS = 10

/** The error lines that are the first to name a file, a command, a version or a URL. No budget takes these. */
export function namingErrors(lines: readonly LogLine[], { kept, headings }: Findings): number[] {
  const named = new Set<string | undefined>([undefined])
  return [...lines.keys()].filter(index => {
    const { text, isError } = lines[index] as LogLine
    if (!isError || !kept.has(index)) return false
    const before = named.size
    for (const fact of [...hardFacts(text), fileOfFinding(text), lines[headings[index] ?? -1]?.text]) named.add(fact)
    return named.size > before
  })
}

/** The sets of errors that say the same after the logger's header, as when many machines report one fault. */
export function byMessage(lines: readonly LogLine[], errors: readonly DistinctError[]): DistinctError[][] {
  const same = new Map<string, DistinctError[]>()
  for (const error of errors) addTo(same, lines.slice(error.from, error.to).map(messageOf).join('\n'), error)
  return [...same.values()]
}

function messageOf({ timeless, ownTime, level }: LogLine): string {
  return ownTime !== undefined && level !== undefined ? timeless.slice(Math.max(0, timeless.indexOf(level))) : timeless
}

export function tiersOf(lines: readonly LogLine[], findings: Findings, around: number): Tier[] {
  const { errors, examples, tables } = findings
  const errorLine = (block: Block): number => indexesIn(block).find(index => lines[index]?.isError) ?? block.from
  const novel = fromBothEnds(byMessage(lines, errors).map(same => same[0] as DistinctError))
  const shapes = new Set<string>()
  const ofNewKind = novel.filter(
    error => shapes.size < shapes.add(shapeOf(messageOf(lines[errorLine(error)] as LogLine))).size,
  )
  const name = (block: Block): Group => [block.from, errorLine(block)]
  const near = (block: Block): Group => surroundings(lines, [block], around)
  const isTroubled = (index: number): boolean =>
    /^W|^警告/.test(lines[index]?.level ?? '') || TROUBLE.test(lines[index]?.text ?? '')
  const distance = distancesToErrors(lines)
  const nearestFirst = (groups: Group[]): Group[] =>
    groups.sort((a, b) => (distance[a[0] as number] as number) - (distance[b[0] as number] as number))
  const each = (indexes: readonly number[]): Group[] => nearestFirst(indexes.map(index => [index]))
  const shown = examples.flatMap(example => example.shown)
  const firsts = examples.flatMap(example => example.shown.slice(0, 1))
  const common = examples.flatMap(example => (example.count > 1 ? example.shown.slice(0, 1) : []))
  // One at a time, since a log may have very many errors, and each is in several groups.
  function* aboutErrors(): Generator<Group> {
    for (const error of ofNewKind) yield name(error)
    for (const error of ofNewKind) yield endsOf(error)
    yield* ofNewKind.slice(0, ERRORS_WITH_SURROUNDINGS).map(near)
    for (const groupOf of [name, endsOf, indexesIn]) for (const error of novel) yield groupOf(error)
    // Of an error that is too long as a whole, as much as fits.
    for (const error of novel) for (const index of fromBothEnds(indexesIn(error))) yield [index]
  }
  function* all(): Generator<Group> {
    yield* each(firsts.filter(isTroubled))
    yield* each(common)
    yield* aboutErrors()
    for (const error of novel) yield near(error)
    yield* nearestFirst([...each(firsts), ...tables.map(indexesIn)])
    yield* each(shown.filter(isTroubled))
    yield* each(shown)
    for (const error of fromBothEnds(errors)) yield indexesIn(error)
  }
  return [
    { groups: aboutErrors(), share: SHARE_OF_ERRORS },
    { groups: all(), share: 1 },
  ]
}

function endsOf(block: Block): Group {
  const all = indexesIn(block)
  return [...all.slice(0, ENDS_OF_AN_ERROR), ...all.slice(-ENDS_OF_AN_ERROR)]
}

/** The first error is often the cause, and the last what ended the run. */
function fromBothEnds<Item>(items: readonly Item[]): Item[] {
  return items.map((_, turn) => items[turn % 2 === 0 ? turn / 2 : items.length - (turn + 1) / 2] as Item)
}

/** How far each line is from the nearest error, or from the end. */
function distancesToErrors(lines: readonly LogLine[]): number[] {
  let last = -Infinity
  const distances = lines.map((line, index) => {
    if (line.isError) last = index
    return index - last
  })
  for (let index = lines.length - 1; index >= 0; index--)
    distances[index] = Math.min(distances[index] as number, (distances[index + 1] ?? 0) + 1)
  return distances
}
