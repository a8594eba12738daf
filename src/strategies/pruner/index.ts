import { type Edit, type HistoryEntry, type HistoryInput, isInSight } from '../../core/history/strategy.js'
import { defineStrategy, oneOf, type Strategy, wholeNumber, yesOrNo } from '../../core/strategy.js'
import { type Candidate, chooseBatch } from './batch.js'
import { type LivenessOptions, livenessOf } from './liveness.js'
import { likelyStubTokens, previewOf, stubsWithFacts } from './stubs.js'

/** A stub must save this share of a result, or the result is not worth losing. */
const LEAST_SAVING = 0.25

/** Old results leave the history: in batches that pay for the cache they break, or as a sliding window. */
export const pruner: Strategy = defineStrategy({
  name: 'pruner',
  phase: 'history',
  priority: 200,
  options: {
    keep: wholeNumber(5, 'The newest tool calls, which always stay whole.', 1),
    timing: oneOf(
      ['batches', 'sliding'],
      'When to prune: in `batches` that pay, sparing what is live, or `sliding`, on every request.',
    ),
    removePairs: yesOrNo(false, 'With `sliding`, remove whole calls with their results, and leave no stubs.'),
    previewChars: wholeNumber(500, 'Characters from the start of a result that its stub keeps.'),
    idleCalls: wholeNumber(7, 'A file is in use for at least this many calls after it was read, changed or named.'),
    idleEdits: wholeNumber(
      20,
      'After that it is in use until the user speaks again, or other files were changed this often.',
    ),
    idleEditsOnceChanged: wholeNumber(3, 'The same, for a file that has been changed itself.'),
    horizon: wholeNumber(40, 'The most requests over which a batch may earn back the cache that it breaks.', 1),
    minBatchTokens: wholeNumber(300, 'The least that a batch must save to break the cache.'),
  },
  refine(input, { options }): Edit[] | undefined {
    const { entries, plan, locale } = input
    const { keep: keepLast } = options
    const old = oldResults(entries, keepLast)
    if (options.timing === 'sliding' && options.removePairs)
      return [...plan, ...removals(entries, new Set(old), keepLast)]
    const prunable = old.filter(index => canStub(entries[index] as HistoryEntry))
    if (options.timing === 'sliding') {
      const worthIt = prunable.filter(
        index => savingOf(entries[index] as HistoryEntry, options.previewChars, false) > 0,
      )
      const stubOf = (index: number): Edit => ({
        form: 'stub',
        index,
        keepLast,
        preview: previewOf(entries[index] as HistoryEntry, options.previewChars),
      })
      return [...plan, ...worthIt.map(stubOf)]
    }
    const isOld = new Set(prunable)
    const all = candidatesOf(input, options)
    const coming = all.filter(({ index, liveness }) => !isOld.has(index) && liveness !== 'live')
    const inflow = coming.reduce((sum, { saved }) => sum + saved, 0) / keepLast
    const batch = chooseBatch(
      all.filter(({ index }) => isOld.has(index)),
      input,
      { ...options, inflow },
    )
    if (batch.length === 0) return undefined
    const previews = new Map(
      batch.map(({ index, liveness }) => [index, liveness === 'dead' ? 0 : options.previewChars]),
    )
    return [...plan, ...stubsWithFacts(previews, entries, locale).map(stub => ({ ...stub, keepLast }))]
  },
})

/** The results before the newest `keep`. One that the model has not answered yet is never old. */
function oldResults(entries: readonly HistoryEntry[], keep: number): number[] {
  const lastAnswer = entries.findLastIndex(({ item }) => item.role === 'assistant')
  const results = [...entries.keys()].filter(index => entries[index]?.item.role === 'tool')
  return results.slice(0, -keep).filter(index => index < lastAnswer)
}

function canStub({ status, locked, pointers, item }: HistoryEntry): boolean {
  return status === 'shown' && !locked && pointers.length === 0 && item.text.isWellFormed()
}

function savingOf(entry: HistoryEntry, previewChars: number, withFacts: boolean): number {
  const saved = entry.tokens - likelyStubTokens(entry, previewChars, withFacts)
  return saved >= entry.tokens * LEAST_SAVING ? saved : 0
}

function candidatesOf(input: HistoryInput, options: LivenessOptions & { previewChars: number }): Candidate[] {
  return [...livenessOf(input, options)].reverse().flatMap(([index, liveness]) => {
    const entry = input.entries[index] as HistoryEntry
    const saved = canStub(entry) ? savingOf(entry, liveness === 'dead' ? 0 : options.previewChars, true) : 0
    return saved > 0 ? [{ index, liveness, saved }] : []
  })
}

/** Each assistant message whose results are all old, with those results. Newest first, so that pointers go before their targets. */
function removals(entries: readonly HistoryEntry[], old: ReadonlySet<number>, keepLast: number): Edit[] {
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
        old.has(index) &&
        call?.index === from &&
        !locked &&
        pointers.every(pointer => pointer <= last || leaving.has(pointer))
      )
    }
    if (!results.every(mayGo)) continue
    for (const index of results) leaving.add(index)
    edits.push({ form: 'removal', from, to: last + 1, keepLast })
  }
  return edits.reverse()
}
