import type { HistoryEntry, HistoryInput } from '../../core/kit.js'
import { factsOf, type ResultFacts } from '../result-facts.js'
import type { FileUse, Timeline } from './timeline.js'

/** `dead` has been superseded, `spent` is old and has done its job, `live` may well be needed as it is. */
export type Liveness = 'dead' | 'spent' | 'live'

export interface LivenessOptions {
  readonly idleCalls: number
  readonly idleEdits: number
  readonly idleEditsOnceChanged: number
}

/** A tool is spared once this many of its markers were recalled, if they are at least this share of them. */
const BACK_OFF = { recalls: 2, share: 0.25 }
/** A later answer this much shorter is more likely an error than a newer snapshot. */
const LEAST_SIZE_OF_A_SUCCESSOR = 0.3
const DOCUMENT = /\.(?:md|mdx|txt|rst|tex|adoc|org|docx?)$|(?:^|[/\\])[^./\\]+$/i
const SEARCH_TOOL = /grep|glob|find|list|^ls$/i

/** Judges a result by what came after it. */
export function livenessOf(
  index: number,
  { entries, recalls }: HistoryInput,
  timeline: Timeline,
  options: LivenessOptions,
): Liveness {
  const entry = entries[index] as HistoryEntry
  const facts = factsOf(entry)
  const { markers = 0, recalled = 0 } = recalls.get(entry.call?.tool ?? '') ?? {}
  if (entry.recalled || (recalled >= BACK_OFF.recalls && recalled >= markers * BACK_OFF.share)) return 'live'
  if (isSuperseded(index, entries, timeline)) return 'dead'
  return facts.viewed.some(path => isInUse(timeline.useOf(path), options)) || isReading(entry, facts) ? 'live' : 'spent'
}

function isSuperseded(index: number, entries: readonly HistoryEntry[], { answers, views }: Timeline): boolean {
  const entry = entries[index] as HistoryEntry
  const {
    question,
    viewed: [path],
    range,
    command,
  } = factsOf(entry)
  const stands = (later: number): boolean =>
    later > index && ['shown', 'stub'].includes((entries[later] as HistoryEntry).status)
  const isRerun = command !== undefined && path === undefined
  const least = isRerun ? -1 : entry.item.text.length * LEAST_SIZE_OF_A_SUCCESSOR
  const isAnswer = (later: number): boolean =>
    stands(later) && (entries[later] as HistoryEntry).item.text.length > least
  if (answers.get(question)?.findLast(isAnswer) !== undefined) return true
  const { from, to } = range ?? { from: 1, to: Infinity }
  const laterViews = path === undefined ? undefined : views.get(path)
  return (
    laterViews?.findLast(view => stands(view.index) && view.range.from <= from && view.range.to >= to) !== undefined
  )
}

/**
 * Agents read many files and edit them much later, so only a new request or much work elsewhere ends a file's use.
 * Once they have changed a file and moved on, they seldom need the old view again.
 */
function isInUse(use: FileUse | undefined, { idleCalls, idleEdits, idleEditsOnceChanged }: LivenessOptions): boolean {
  return (
    !use || use.calls < idleCalls || (use.turns === 0 && use.edits < (use.changed ? idleEditsOnceChanged : idleEdits))
  )
}

/** Prose that was read, from a file, a page or a subagent. No list of names can stand in for it. */
function isReading({ call }: HistoryEntry, { content, viewed, command, changed }: ResultFacts): boolean {
  if (viewed.length > 0) return content !== 'log' && content !== 'code' && viewed.some(path => DOCUMENT.test(path))
  return content === 'prose' && command === undefined && !changed && !SEARCH_TOOL.test(call?.tool ?? '')
}
