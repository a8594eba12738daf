import type { HistoryEntry, HistoryInput, ShownArgument } from '../../core/kit.js'
import { joinedRanges } from '../../core/kit.js'
import { factsOf, type ResultFacts } from '../result-facts.js'
import type { Lines } from './parts.js'
import { failureLines, linesOfFiles, linesOutside } from './parts.js'
import type { FileUse, Timeline } from './timeline.js'
import { DOCUMENT } from './timeline.js'

/** `dead` has been superseded, `spent` is old and has done its job, `live` may well be needed as it is. */
export type Liveness = 'dead' | 'spent' | 'live'

export interface Use {
  readonly liveness: Liveness
  /** Of two that are live, the one with more of this is less likely to be needed. */
  readonly disuse: number
}

export interface LivenessOptions {
  readonly idleCalls: number
  readonly idleEdits: number
  readonly idleEditsOnceChanged: number
}

type Rest = Pick<FileUse, 'jobs' | 'turns'>

/** How long a file must rest before its text may go. An agent reads a file again by itself, but edits its own text from memory. */
const REST: Record<'view' | 'written', Rest> = { view: { jobs: 1, turns: 6 }, written: { jobs: 4, turns: Infinity } }
/** A tool is spared once this many of its markers were recalled, if they are at least this share of them. */
const BACK_OFF = { recalls: 2, share: 0.25 }
/** A later answer this much shorter is more likely an error than a newer snapshot. */
const LEAST_SIZE_OF_A_SUCCESSOR = 0.3
/** An agent builds on a script or a prompt that it has just written, for about so many calls. */
const SCRIPT_CALLS = 15
/** A file that was read and not yet changed, and text that the agent wrote, are needed again about so much more often. */
const NEED_OF_UNFINISHED = 3
const SEARCH_TOOL = /grep|glob|find|list|^ls$/i
const REPLACED_TEXT = /(?:^|\.)(?:old|search)\w*$/i

/** Judges a result by what came after it. Of one that is live, `lines` are all that makes it so, if that is not the whole. */
export function judgeResult(
  index: number,
  input: HistoryInput,
  timeline: Timeline,
  options: LivenessOptions,
): Use & { readonly lines?: readonly Lines[] } {
  const { entries } = input
  const entry = entries[index] as HistoryEntry
  const facts = factsOf(entry)
  const since = timeline.since(index)
  const uses = facts.viewed.map(path => timeline.useOf(path))
  const disuse = idleCalls(since, uses) / (uses.some(use => !use?.changed) ? NEED_OF_UNFINISHED : 1)
  if (entry.recalled || isOftenRecalled(entry, input)) return { liveness: 'live', disuse: 0 }
  const covered = coveredLater(index, entries, timeline)
  if (isAnsweredAgain(index, entries, timeline) || covered === 'all') return { liveness: 'dead', disuse }
  if (uses.some(use => isInUse(use, REST.view, options))) {
    const lines = covered.length > 0 ? linesOutside(entry, covered) : linesOfFiles(entry)
    return { liveness: 'live', disuse, ...(lines && { lines }) }
  }
  const isCurrent = since.turns === 0
  if (isDocument(facts) || (isCurrent && isReport(entry, facts))) return { liveness: 'live', disuse }
  const failure = isCurrent ? failureLines(entry) : []
  return failure.length > 0 ? { liveness: 'live', disuse, lines: failure } : { liveness: 'spent', disuse }
}

/** What a call wrote is its file's newest view, until a later one shows the file. */
export function judgeArgument(
  index: number,
  { field }: ShownArgument,
  input: HistoryInput,
  timeline: Timeline,
  options: LivenessOptions,
): Use {
  const entry = input.entries[index] as HistoryEntry
  const { touched } = factsOf(entry)
  const since = timeline.since(index)
  const disuse =
    idleCalls(
      since,
      touched.map(path => timeline.useOf(path)),
    ) / NEED_OF_UNFINISHED
  if (isOftenRecalled(entry, input)) return { liveness: 'live', disuse: 0 }
  if (REPLACED_TEXT.test(field)) return { liveness: 'dead', disuse }
  const isShownAgain = (path: string): boolean =>
    timeline
      .viewsOf(path)
      .some(view => view.index > index && view.range.to === Infinity && stands(input.entries, view.index))
  const isLive =
    touched.length > 0
      ? touched.some(path => isInUse(timeline.useOf(path), REST.written, options) && !isShownAgain(path))
      : since.turns === 0 && since.calls < SCRIPT_CALLS
  return { liveness: isLive ? 'live' : 'spent', disuse }
}

function idleCalls(since: { readonly calls: number }, uses: readonly (FileUse | undefined)[]): number {
  return uses.reduce((least, use) => Math.min(least, use?.calls ?? least), since.calls)
}

function isOftenRecalled({ call }: HistoryEntry, { recalls }: HistoryInput): boolean {
  const { markers = 0, recalled = 0 } = recalls.get(call?.tool ?? '') ?? {}
  return recalled >= BACK_OFF.recalls && recalled >= markers * BACK_OFF.share
}

function stands(entries: readonly HistoryEntry[], index: number): boolean {
  return ['shown', 'pointer', 'stub'].includes((entries[index] as HistoryEntry).status)
}

function isAnsweredAgain(index: number, entries: readonly HistoryEntry[], { answers }: Timeline): boolean {
  const entry = entries[index] as HistoryEntry
  const { question, viewed, command } = factsOf(entry)
  const isRerun = command !== undefined && viewed.length === 0
  const least = isRerun ? -1 : entry.item.text.length * LEAST_SIZE_OF_A_SUCCESSOR
  const isAnswer = (later: number): boolean => {
    const { item, call } = entries[later] as HistoryEntry
    // A script gives several results to one call, and none takes the place of another.
    const isSibling = call !== undefined && call === entry.call
    return later > index && !isSibling && stands(entries, later) && item.text.length > least
  }
  return answers.get(question)?.findLast(isAnswer) !== undefined
}

/** The lines of a file's view that later views show again, by their numbers. */
function coveredLater(index: number, entries: readonly HistoryEntry[], timeline: Timeline): 'all' | Lines[] {
  const { viewed, range } = factsOf(entries[index] as HistoryEntry)
  if (viewed.length !== 1) return []
  const later = timeline.viewsOf(viewed[0] as string).filter(view => view.index > index && stands(entries, view.index))
  const { from, to } = range ?? { from: 1, to: Infinity }
  const covered = joinedRanges(
    later.map(view => [view.range.from, view.range.to]),
    0,
  )
  if (covered.some(([start, end]) => start <= from && end >= to)) return 'all'
  return range ? covered : []
}

/** A file is read for a change that may come many calls and some questions later, so only that change and a new request end its use. */
function isInUse(use: FileUse | undefined, rest: Rest, options: LivenessOptions): boolean {
  if (!use || use.calls < options.idleCalls) return true
  const mostEdits = use.changed ? options.idleEditsOnceChanged : options.idleEdits
  return use.jobs < rest.jobs && use.turns < rest.turns && use.edits < mostEdits
}

/** A file of prose. No list of names can stand in for it, and a writer goes by it without quoting it. */
function isDocument({ content, viewed }: ResultFacts): boolean {
  return content !== 'log' && content !== 'code' && viewed.some(path => DOCUMENT.test(path))
}

/** Prose from a page or a subagent, which was fetched for the request in hand. */
function isReport({ call }: HistoryEntry, { content, viewed, command, changed }: ResultFacts): boolean {
  return (
    content === 'prose' &&
    viewed.length === 0 &&
    command === undefined &&
    !changed &&
    !SEARCH_TOOL.test(call?.tool ?? '')
  )
}
