import type { Edit, HistoryEntry, Strategy, StubEdit } from '../../core/kit.js'
import { defineStrategy, indexesOf, oneOf, tunable, wholeNumber, yesOrNo } from '../../core/kit.js'
import { whatPays } from './batch.js'
import { Batch, type Candidate } from './candidate.js'
import { underPressure } from './pressure.js'
import { reasonFor } from './reasons.js'
import { removals, slidingStubs } from './sliding.js'
import { stubsWithFacts } from './stubs.js'
import { candidatesIn } from './survey.js'
import { Timeline } from './timeline.js'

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
      wholeNumber(3, 'A file is in use for at least this many calls after it was read, changed or named.'),
      7,
      15,
    ),
    idleEdits: tunable(
      wholeNumber(40, 'After that it is in use until the user has moved on, or other files were changed this often.'),
      3,
      10,
      1000,
    ),
    idleEditsOnceChanged: tunable(wholeNumber(40, 'The same, for a file that has been changed itself.'), 3, 10),
    horizon: tunable(
      wholeNumber(30, 'The most requests over which a batch may earn back the cache that it breaks.', 1),
      15,
      60,
    ),
    minBatchTokens: wholeNumber(300, 'The least that a batch must save to break the cache.'),
  },
  refine(input, { options }): Edit[] | undefined {
    const { entries, plan, locale } = input
    const { keep: keepLast } = options
    const timeline = Timeline.of(entries)
    const firstRecent = firstRecentOf(entries, timeline.results, keepLast)
    const planned = new Set(plan.flatMap(entriesOf))
    const isFree = (edit: Edit): boolean => !entriesOf(edit).some(index => planned.has(index))
    if (options.timing === 'sliding' && options.removePairs)
      return [...plan, ...removals(entries, firstRecent, keepLast).filter(isFree)]
    const withKeepLast = (stubs: readonly StubEdit[]): Edit[] => [
      ...plan,
      ...stubs.filter(isFree).map(stub => ({ ...stub, keepLast })),
    ]
    if (options.timing === 'sliding') return withKeepLast(slidingStubs(entries, firstRecent, options.previewChars))
    const candidates = candidatesIn(input, timeline, firstRecent, planned, options)
    const forced = underPressure(candidates, input)
    const batch = new Batch()
    for (const candidate of forced.length > 0
      ? forced
      : whatPays(candidates.old, input, { ...options, inflow: candidates.coming / keepLast }))
      batch.add(candidate)
    const { members } = batch
    if (!members[0]) return undefined
    const start = members[0].place
    const why = (member: Candidate): string => reasonFor(member, forced.length > 0, start, input)
    return withKeepLast(stubsWithFacts(members, entries, timeline, options.previewChars, locale, why))
  },
})

/** The entries that an edit touches, also by an argument of their call. */
const entriesOf = (edit: Edit): number[] => (edit.form === 'stub' ? [edit.index] : indexesOf(edit))

/** The index before which results are old: before the newest `keep`, and before any that the model has not answered. */
function firstRecentOf(entries: readonly HistoryEntry[], results: readonly number[], keep: number): number {
  return Math.min(
    results.at(-keep) ?? 0,
    entries.findLastIndex(({ item }) => item.role === 'assistant'),
  )
}
