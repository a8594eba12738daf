import { isBinary } from '../base/text.js'
import { withoutColours } from '../content/cleanups.js'
import { renderItems } from '../contract/item.js'
import {
  type Edit,
  type HistoryEntry,
  indexesOf,
  isInSight,
  type SpanEdit,
  type SummaryEdit,
} from '../contract/strategies/history.js'
import { checkGenerated } from './generated.js'
import { demand } from './rejection.js'

/** @throws Rejection if the plan would leave a history that is false, or that a provider would refuse. */
export function checkPlan(plan: readonly Edit[], entries: readonly HistoryEntry[]): void {
  demand(Array.isArray(plan), 'its plan is no list')
  const leaving = new Map<number, Edit>()
  const keepsPairs = pairingOf(entries)
  for (const edit of plan as readonly Edit[]) {
    demand(['stub', 'removal', 'card', 'summary'].includes(edit.form), 'an edit has no known form')
    checkNumbers(edit)
    if (edit.form === 'stub') {
      const entry = entries[edit.index]
      demand(entry?.item.role === 'tool' && isInSight(entry), 'it stubs something that is no result in sight')
      demand(entry.item.text.isWellFormed(), 'it stubs a result that cannot be archived')
      checkText([edit.preview, edit.facts ?? ''], [entry])
    } else if (edit.form !== 'summary') checkSpan(edit, entries, keepsPairs)
    for (const index of indexesOf(edit)) {
      demand(!leaving.has(index), 'two of its edits overlap')
      demand(!entries[index]?.locked, 'it edits a pinned or protected item')
      leaving.set(index, edit)
    }
  }
  for (const index of leaving.keys()) {
    demand(
      entries[index]?.pointers.every(pointer => leaving.has(pointer)),
      'it hides the target of a pointer that stays',
    )
  }
  const summaries = plan.filter(edit => edit.form === 'summary')
  demand(summaries.length <= 1, 'it has more than one summary')
  for (const summary of summaries) checkSummary(summary, entries, leaving)
}

/** Strategies are often plain JavaScript, and these numbers end up in events. */
function checkNumbers(edit: Edit): void {
  const places = edit.form === 'summary' ? edit.indexes : edit.form === 'stub' ? [edit.index] : [edit.from, edit.to]
  const keepLast = edit.form === 'summary' ? 0 : (edit.keepLast ?? 0)
  demand(places.every(Number.isInteger), 'the place of an edit is not a whole number')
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
  demand(entries[from] && entries[to] && from < to, 'a span is empty, or reaches the end of the history')
  const span = entries.slice(from, to)
  demand(
    span.every(({ item }) => item.role === 'assistant' || item.role === 'tool'),
    'it takes out a user or system message',
  )
  demand(
    span.every(({ status }) => status !== 'carded'),
    'it edits what a card has replaced',
  )
  demand(keepsPairs(from, to), 'it parts a call from its result')
  if (form === 'card') checkText([text], span)
}

function checkSummary(
  { indexes, text }: SummaryEdit,
  entries: readonly HistoryEntry[],
  leaving: ReadonlyMap<number, Edit>,
): void {
  const forms = new Set(
    indexes.map(index => leaving.get(index)?.form ?? (entries[index]?.status === 'removed' ? 'removal' : undefined)),
  )
  demand(
    forms.size === 1 && (forms.has('stub') || forms.has('removal')),
    'it summarises results that are not all stubbed now, or all removed',
  )
  demand(
    indexes.every((index, i) => i === 0 || index > (indexes[i - 1] as number)),
    'the results of its summary are out of order',
  )
  checkText(
    [text],
    indexes.map(index => entries[index] as HistoryEntry),
  )
}

function checkText(parts: readonly unknown[], about: readonly HistoryEntry[]): void {
  demand(
    parts.every(part => typeof part === 'string' && !isBinary(part)),
    'an edit has no well-formed text',
  )
  const calls = about.flatMap(({ call }) =>
    call ? [`${call.tool} ${call.args}`, renderItems([{ role: 'assistant', text: '', calls: [call] }])] : [],
  )
  const source = [renderItems(about.map(entry => entry.item)), ...calls].join('\n')
  const plain = withoutColours(source)
  checkGenerated(parts.join('\n'), plain === source ? source : `${source}\n${plain}`)
}
