import { isBinary } from '../base/text.js'
import { withoutColours } from '../content/cleanups.js'
import { documentOf, renderItems } from '../contract/item.js'
import type { ShownArgument, StubEdit } from '../contract/strategies/history.js'
import {
  type Edit,
  type HistoryEntry,
  indexesOf,
  isInSight,
  type SpanEdit,
  SUMMARY_OPENING,
  type SummaryEdit,
} from '../contract/strategies/history.js'
import { checkGenerated } from './generated.js'
import { demand, Rejection } from './rejection.js'

export interface CheckedPlan {
  readonly kept: readonly Edit[]
  /** Each edit that was dropped, with the rule that it broke. */
  readonly dropped: ReadonlyMap<Edit, Rejection>
}

/**
 * Drops each edit that would leave a history that is false, or that a provider would refuse. Of two that overlap, the
 * earlier stays. `alsoCheck` throws a `Rejection` for an edit that breaks a rule of the caller's.
 */
export function checkPlan(
  plan: readonly Edit[],
  entries: readonly HistoryEntry[],
  alsoCheck: (edit: Edit) => void = () => undefined,
): CheckedPlan {
  const dropped = new Map<Edit, Rejection>()
  const leaving = new Map<number | string, Edit>()
  const keepsPairs = pairingOf(entries)
  const passes = (edit: Edit, check: () => void): boolean => {
    try {
      check()
      return true
    } catch (error) {
      if (!(error instanceof Rejection)) throw error
      dropped.set(edit, error)
      return false
    }
  }
  let kept = [...new Set(plan)].filter(edit =>
    passes(edit, () => {
      checkEdit(edit, entries, keepsPairs)
      alsoCheck(edit)
      demand(
        !placesOf(edit).some(place => leaving.has(place)),
        'it overlaps another edit',
        'Skip the entries that "plan" has already',
      )
      for (const place of placesOf(edit)) leaving.set(place, edit)
    }),
  )
  // A pointer that stays keeps its target, and that may hold the pointers to another.
  for (let before = Infinity; kept.length < before; ) {
    before = kept.length
    kept = kept.filter(edit => {
      const isFree = pointersAt(edit, entries).every(pointer => leaving.has(pointer))
      if (!isFree) for (const place of placesOf(edit)) leaving.delete(place)
      return passes(edit, () =>
        demand(
          isFree,
          'it hides the target of a pointer that stays',
          'Stub the entries in its "pointers" too, or leave it',
        ),
      )
    })
  }
  const summary = kept.find(edit => edit.form === 'summary')
  kept = kept.filter(
    edit =>
      edit.form !== 'summary' ||
      passes(edit, () => {
        demand(edit === summary, 'the plan has a summary already', 'Take the earlier one out of the plan')
        checkSummary(edit, entries, leaving)
      }),
  )
  return { kept, dropped }
}

/** What an edit takes out of sight: the indexes of items, or one argument. */
export function placesOf(edit: Edit): (number | string)[] {
  return edit.form === 'stub' && edit.argument !== undefined ? [`${edit.index} ${edit.argument}`] : indexesOf(edit)
}

/** The results that point at what an edit hides. */
export function pointersAt(edit: Edit, entries: readonly HistoryEntry[]): readonly number[] {
  if (edit.form === 'stub' && edit.argument !== undefined) return shownArgument(edit, entries)?.pointers ?? []
  return indexesOf(edit).flatMap(index => entries[index]?.pointers ?? [])
}

function shownArgument({ index, argument }: StubEdit, entries: readonly HistoryEntry[]): ShownArgument | undefined {
  return entries[index]?.arguments?.find(({ field }) => field === argument)
}

function checkEdit(edit: Edit, entries: readonly HistoryEntry[], keepsPairs: Pairing): void {
  demand(
    ['stub', 'removal', 'card', 'summary'].includes(edit?.form),
    'it has no known form',
    'Give it the "form" stub, removal, card or summary',
  )
  checkNumbers(edit)
  if (edit.form === 'summary') return
  if (edit.form === 'stub') checkStub(edit, entries)
  else checkSpan(edit, entries, keepsPairs)
  demand(
    (edit.form === 'stub' ? [edit.index] : indexesOf(edit)).every(index => !entries[index]?.locked),
    'it edits a pinned or protected item',
    'Skip the entries that are "locked"',
  )
}

function checkStub(edit: StubEdit, entries: readonly HistoryEntry[]): void {
  const entry = entries[edit.index]
  demand(
    entry?.item.role === 'tool',
    'it stubs something that is no result in sight',
    'Stub only entries with a "call" and the "status" shown or pointer',
  )
  if (edit.argument !== undefined) {
    demand(
      shownArgument(edit, entries),
      'it stubs an argument that is not among the entry\'s "arguments"',
      'Name the "field" of one of those',
    )
    demand(edit.lines === undefined, 'a stub of an argument keeps no lines', 'Leave "lines" out')
  } else {
    // A stub may give way to a shorter one, unless others refer to the summary that it holds.
    const isPlainStub = entry.status === 'stub' && !entry.stub?.startsWith(SUMMARY_OPENING)
    demand(
      isInSight(entry) || isPlainStub,
      'it stubs something that is no result in sight',
      'Stub only entries with a "call" and the "status" shown or pointer',
    )
    demand(
      entry.item.text.isWellFormed(),
      'it stubs a result that cannot be archived',
      'Skip texts that are not well-formed Unicode',
    )
    if (edit.lines !== undefined) checkLines(edit.lines, documentOf(entry).written.length)
  }
  checkText([edit.preview, edit.facts ?? ''], [entry])
}

function checkLines(lines: NonNullable<StubEdit['lines']>, count: number): void {
  const borders = Array.isArray(lines) && lines.every(range => range?.length === 2) ? lines.flat() : [Number.NaN]
  demand(
    borders.every((at, nth) => Number.isInteger(at) && at > (borders[nth - 1] ?? -1) && at <= count),
    'the lines that it keeps are not ranges of the result, in order and apart',
    'Give pairs [from, to], counted from 0, and join those that touch',
  )
}

/** Strategies are often plain JavaScript, and these numbers end up in events. */
function checkNumbers(edit: Edit): void {
  const places = edit.form === 'summary' ? edit.indexes : edit.form === 'stub' ? [edit.index] : [edit.from, edit.to]
  const keepLast = edit.form === 'summary' ? 0 : (edit.keepLast ?? 0)
  demand(
    Array.isArray(places) && places.every(Number.isInteger),
    'its place is not a whole number',
    'A stub takes "index", a removal or card "from" and "to", and a summary "indexes"',
  )
  demand(Number.isFinite(keepLast) && keepLast >= 0, '"keepLast" must be a number, 0 or more')
}

type Pairing = (from: number, to: number) => boolean

/** Tells whether a span holds both or neither of each call and its result, by looking at that span alone. */
export function pairingOf(entries: readonly HistoryEntry[]): Pairing {
  let lastResults: Map<number, number> | undefined
  return (from, to) => {
    lastResults ??= new Map(entries.flatMap(({ call }, index) => (call ? [[call.index, index] as const] : [])))
    for (let index = from; index < to; index++)
      if ((entries[index]?.call?.index ?? index) < from || (lastResults.get(index) ?? index) >= to) return false
    return true
  }
}

function checkSpan({ form, from, to, text }: SpanEdit, entries: readonly HistoryEntry[], keepsPairs: Pairing): void {
  demand(
    entries[from] && entries[to] && from < to,
    'a span is empty, or reaches the end of the history',
    'Keep "to" above "from" and below the number of entries',
  )
  const span = entries.slice(from, to)
  demand(
    span.every(({ item }) => item.role === 'assistant' || item.role === 'tool'),
    'it takes out a user or system message',
    'End the span before that message',
  )
  demand(
    span.every(({ status }) => status !== 'carded'),
    'it edits what a card has replaced',
    'Skip the entries with the "status" carded',
  )
  demand(
    !span.some(({ item }) => item.hasAttachment),
    'it takes out an image or another part that cannot be archived',
    'Skip the items with "hasAttachment"',
  )
  demand(
    keepsPairs(from, to),
    'it parts a call from its result',
    'Start the span at "call.index", and end it after the last result of that entry',
  )
  if (form === 'card') checkText([text], span)
}

function checkSummary(
  { indexes, text }: SummaryEdit,
  entries: readonly HistoryEntry[],
  leaving: ReadonlyMap<number | string, Edit>,
): void {
  // Earlier stubs keep their bytes, so a summary that covers them needs a new one to stand in.
  const isPlaced = indexes.some(index => leaving.get(index)?.form === 'stub')
  const formBefore = (status: HistoryEntry['status'] | undefined): Edit['form'] | undefined =>
    status === 'removed' ? 'removal' : status === 'stub' && isPlaced ? status : undefined
  const forms = new Set(indexes.map(index => leaving.get(index)?.form ?? formBefore(entries[index]?.status)))
  demand(
    forms.size === 1 && (forms.has('stub') || forms.has('removal')),
    'it summarises results that are not all stubs, one of them new, or all removed',
    'Plan their stubs or removals too',
  )
  demand(
    indexes.every((index, i) => i === 0 || index > (indexes[i - 1] as number)),
    'the results of its summary are out of order',
    'Sort "indexes"',
  )
  checkText(
    [text],
    indexes.map(index => entries[index] as HistoryEntry),
  )
}

export function checkText(parts: readonly unknown[], about: readonly HistoryEntry[]): void {
  demand(
    parts.every(part => typeof part === 'string' && !isBinary(part)),
    'it has no well-formed text',
    'A stub needs "preview", and a card or summary "text": a string, which may be empty',
  )
  const calls = about.flatMap(({ call }) =>
    call ? [`${call.tool} ${call.args}`, renderItems([{ role: 'assistant', text: '', calls: [call] }])] : [],
  )
  const source = [renderItems(about.map(entry => entry.item)), ...calls].join('\n')
  const plain = withoutColours(source)
  checkGenerated(parts.join('\n'), plain === source ? source : `${source}\n${plain}`)
}
