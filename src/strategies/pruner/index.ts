import type { Edit, HistoryEntry, HistoryInput, Strategy } from '../../core/kit.js'
import { defineStrategy, isInSight, oneOf, perItem, tunable, wholeNumber, yesOrNo } from '../../core/kit.js'
import { type Candidate, chooseBatch } from './batch.js'
import { type LivenessOptions, livenessOf } from './liveness.js'
import { FRAME_TOKENS, likelyStubTokens, previewOf, stubsWithFacts } from './stubs.js'
import { Timeline } from './timeline.js'

/** A stub must save this share of a result, or the result is not worth losing. */
const LEAST_SAVING = 0.25

/** Old results leave the history: in batches that pay for the cache they break, or as a sliding window. */
export const pruner: Strategy = defineStrategy({
  name: 'pruner',
  phase: 'history',
  priority: 200,
  options: {
    keep: tunable(wholeNumber(5, 'The newest tool calls, which always stay whole.', 1), 3, 8),
    timing: oneOf(
      ['batches', 'sliding'],
      'When to prune: in `batches` that pay, sparing what is live, or `sliding`, on every request.',
    ),
    removePairs: yesOrNo(false, 'With `sliding`, remove whole calls with their results, and leave no stubs.'),
    previewChars: tunable(wholeNumber(500, 'Characters from the start of a result that its stub keeps.'), 0, 80, 300),
    idleCalls: tunable(
      wholeNumber(7, 'A file is in use for at least this many calls after it was read, changed or named.'),
      3,
      15,
    ),
    idleEdits: tunable(
      wholeNumber(20, 'After that it is in use until the user speaks again, or other files were changed this often.'),
      3,
      10,
      1000,
    ),
    idleEditsOnceChanged: tunable(wholeNumber(3, 'The same, for a file that has been changed itself.'), 1, 10),
    horizon: tunable(
      wholeNumber(40, 'The most requests over which a batch may earn back the cache that it breaks.', 1),
      15,
      120,
    ),
    minBatchTokens: wholeNumber(300, 'The least that a batch must save to break the cache.'),
  },
  refine(input, { options }): Edit[] | undefined {
    const { entries, plan, locale } = input
    const { keep: keepLast } = options
    const timeline = Timeline.of(entries)
    const firstRecent = firstRecentOf(entries, timeline.results, keepLast)
    if (options.timing === 'sliding' && options.removePairs)
      return [...plan, ...removals(entries, firstRecent, keepLast)]
    const prunable = timeline.results.filter(index => canStub(entries[index] as HistoryEntry))
    if (options.timing === 'sliding') {
      const worthIt = prunable.filter(
        index => index < firstRecent && savingOf(entries[index] as HistoryEntry, options.previewChars, false) > 0,
      )
      const stubOf = (index: number): Edit => ({
        form: 'stub',
        index,
        keepLast,
        preview: previewOf(entries[index] as HistoryEntry, options.previewChars),
      })
      return [...plan, ...worthIt.map(stubOf)]
    }
    const all = prunable.flatMap(index => candidateAt(index, input, timeline, options) ?? [])
    const coming = all.filter(({ index, liveness }) => index >= firstRecent && liveness !== 'live')
    const inflow = coming.reduce((sum, { saved }) => sum + saved, 0) / keepLast
    const batch = chooseBatch(
      all.filter(({ index }) => index < firstRecent),
      input,
      { ...options, inflow },
    )
    if (batch.length === 0) return undefined
    const previews = new Map(
      batch.map(({ index, liveness }) => [index, liveness === 'dead' ? 0 : options.previewChars]),
    )
    return [...plan, ...stubsWithFacts(previews, entries, timeline, locale).map(stub => ({ ...stub, keepLast }))]
  },
})

/** The index before which results are old: before the newest `keep`, and before any that the model has not answered. */
function firstRecentOf(entries: readonly HistoryEntry[], results: readonly number[], keep: number): number {
  return Math.min(
    results.at(-keep) ?? 0,
    entries.findLastIndex(({ item }) => item.role === 'assistant'),
  )
}

function canStub(entry: HistoryEntry): boolean {
  const { status, tokens, locked, pointers } = entry
  return status === 'shown' && tokens > FRAME_TOKENS && !locked && pointers.length === 0 && isWellFormed(entry)
}

const isWellFormed = perItem(({ item }: HistoryEntry) => item.text.isWellFormed())

function savingOf(entry: HistoryEntry, previewChars: number, withFacts: boolean): number {
  const saved = entry.tokens - likelyStubTokens(entry, previewChars, withFacts)
  return saved >= entry.tokens * LEAST_SAVING ? saved : 0
}

function candidateAt(
  index: number,
  input: HistoryInput,
  timeline: Timeline,
  options: LivenessOptions & { previewChars: number },
): Candidate | undefined {
  const entry = input.entries[index] as HistoryEntry
  if (savingOf(entry, 0, true) === 0) return undefined
  const liveness = livenessOf(index, input, timeline, options)
  const saved = savingOf(entry, liveness === 'dead' ? 0 : options.previewChars, true)
  return saved > 0 ? { index, liveness, saved } : undefined
}

/** Each assistant message whose results are all old, with those results. Newest first, so that pointers go before their targets. */
function removals(entries: readonly HistoryEntry[], firstRecent: number, keepLast: number): Edit[] {
  const lastResultOf = new Map<number, number>()
  for (const [index, { call }] of entries.entries()) if (call) lastResultOf.set(call.index, index)
  const leaving = new Set<number>()
  const edits: Edit[] = []
  for (const [from, last] of [...lastResultOf].reverse()) {
    if (!isInSight(entries[from] as HistoryEntry) || entries[from]?.locked) continue
    const results = Array.from({ length: last - from }, (_, offset) => from + 1 + offset)
    const mayGo = (index: number): boolean => {
      const { call, locked, pointers } = entries[index] as HistoryEntry
      return (
        index < firstRecent &&
        call?.index === from &&
        !locked &&
        pointers.every(pointer => pointer <= last || leaving.has(pointer))
      )
    }
    const isNeeded = entries[from]?.pointers.some(pointer => pointer > last && !leaving.has(pointer))
    if (entries.slice(from, last + 1).some(({ item }) => item.hasAttachment)) continue
    if (isNeeded || !results.every(mayGo)) continue
    for (const index of results) leaving.add(index)
    edits.push({ form: 'removal', from, to: last + 1, keepLast })
  }
  return edits.reverse()
}
