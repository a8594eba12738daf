import type { Locale } from '../base/locale.js'
import { MESSAGE_TOKENS } from '../base/tokens/counter.js'
import type { HistoryEdited } from '../contract/events/history.js'
import type { EventBody, TextsErased } from '../contract/events/session.js'
import type { HistoryEntry } from '../contract/strategies/history.js'
import { indexesOf } from '../contract/strategies/history.js'
import type { Slot, View } from '../conversation/view.js'
import { edited, sentTokens, sourceOfEdit } from '../conversation/view.js'
import type { Coverage } from '../conversation/wording.js'
import { cardText, stubText, summaryText } from '../conversation/wording.js'
import { pointersAt } from '../gate/history.js'
import { stubArgument } from './argument-stubs.js'
import { reasonOf, storeEdit } from './edit-texts.js'
import type { Frame, Step } from './frame.js'
import type { Plan } from './plan.js'

export interface Applied {
  readonly view: View
  /** The indexes of the items that left the model's sight. */
  readonly hidden: ReadonlySet<number>
  /** The history was edited, if only by a new summary. */
  readonly edited: boolean
  /** An item turned out to be erased. That takes back decisions which the view still shows, so no request can start from it. */
  readonly isOutdated: boolean
}

/** An edit in the terms in which it is stored. */
interface Work {
  readonly form: HistoryEdited['form']
  readonly strategy: string
  readonly indexes: readonly number[]
  readonly keepLast: number
  readonly reason?: string
  /** The text that goes in the items' place, if any does. */
  readonly write: ((marker: string) => string) | undefined
  /** It belongs to a summary, or holds a pointer whose target leaves, so what it saves alone does not count. */
  readonly paysAsAGroup: boolean
}

/** Archives what the plan hides, and makes its edits. An edit that saves nothing is dropped. */
export async function apply(frame: Frame, view: View, { edits, entries = [] }: Plan): Promise<Step<Applied>> {
  const hidden = new Set<number>()
  if (edits.size === 0) return { value: { view, hidden, edited: false, isOutdated: false }, events: [] }
  const slots = view.slots.slice()
  const events: EventBody[] = []
  let changedAt = Infinity
  const change = (index: number, slot: Slot): void => {
    slots[index] = slot
    changedAt = Math.min(changedAt, index)
  }
  for (const [edit, strategy] of edits) {
    if (edit.form !== 'stub' || edit.argument === undefined) continue
    const { index, slot, event } = await stubArgument(frame, slots, edit, strategy)
    if (event) events.push(event)
    if (slot) change(index, slot)
  }
  for (const work of workOf(edits, entries, view, frame.locale)) {
    const { form, indexes } = work
    // A summary of stubs is written into the first of them, and only one of removed calls stands alone.
    if (form === 'summary' && slots[indexes[0] as number]?.status !== 'removed') continue
    const covered = indexes.map(index => slots[index] as Slot)
    const { event, text } = (await archived(frame, work, covered)) ?? {}
    if (event) events.push(event)
    if (event?.type !== 'history-edited') continue
    const replaced = form === 'summary' ? slots.findIndex(slot => slot.before?.form === 'summary') : -1
    if (replaced !== -1) change(replaced, { ...(slots[replaced] as Slot), before: undefined })
    for (const index of form === 'summary' ? indexes.slice(0, 1) : indexes) {
      change(index, edited(slots[index] as Slot, event, text))
      if (form !== 'summary') hidden.add(index)
    }
  }
  const isOutdated = events.some(({ type }) => type === 'texts-erased')
  return { value: { view: view.with(slots, changedAt), hidden, edited: changedAt < Infinity, isOutdated }, events }
}

/** The plan's edits of whole items in order, and its summary last. */
function workOf(edits: Plan['edits'], entries: readonly HistoryEntry[], { slots }: View, locale: Locale): Work[] {
  const pointers = new Set([...edits.keys()].flatMap(edit => pointersAt(edit, entries)))
  const summary = [...edits.keys()].find(edit => edit.form === 'summary')
  const leaving = new Set([...edits.keys()].flatMap(indexesOf))
  const coverageOf = (index: number): Coverage => {
    if (!summary?.indexes.includes(index)) return undefined
    return index === summary.indexes.find(covered => leaving.has(covered)) ? { summary: summary.text } : 'covered-above'
  }
  const ofItems = [...edits].filter(([edit]) => edit.form !== 'stub' || edit.argument === undefined)
  const all = ofItems.map(([edit, strategy]): Work => {
    const { form } = edit
    if (form === 'summary') {
      const write = (marker: string): string => summaryText(edit.text, marker)
      return { form, strategy, indexes: edit.indexes, keepLast: 0, write, paysAsAGroup: true }
    }
    const work = {
      form,
      strategy,
      indexes: indexesOf(edit),
      keepLast: edit.keepLast ?? 0,
      ...reasonOf(edit),
      paysAsAGroup: indexesOf(edit).some(index => pointers.has(index)),
    }
    if (form !== 'stub')
      return { ...work, write: form === 'card' ? marker => cardText(edit.text ?? '', marker, locale) : undefined }
    const [{ known }, coverage] = [slots[edit.index] as Slot, coverageOf(edit.index)]
    return {
      ...work,
      write: marker => stubText(edit, known, coverage, marker, locale),
      paysAsAGroup: work.paysAsAGroup || coverage !== undefined,
    }
  })
  return all.sort((a, b) => Number(a.form === 'summary') - Number(b.form === 'summary'))
}

/** Stores both texts of an edit, and returns the event that cites them. Nothing if the edit would not save. */
async function archived(
  frame: Frame,
  { form, strategy, keepLast, reason, write, paysAsAGroup }: Work,
  slots: readonly Slot[],
): Promise<{ event: HistoryEdited | TextsErased; text?: string | undefined } | undefined> {
  const sizeOf = (text: string | undefined): number =>
    text === undefined ? 0 : MESSAGE_TOKENS + frame.runtime.tokens.count(text)
  // What a summary covers has left already.
  const before = form === 'summary' ? 0 : slots.reduce((sum, slot) => sum + sentTokens(slot), 0)
  const keys = slots.map(slot => slot.known.key)
  const stored = await storeEdit(frame, sourceOfEdit(form, slots), write, text => paysAsAGroup || sizeOf(text) < before)
  if (stored === 'no-saving') return undefined
  if (stored === 'erased') return { event: { type: 'texts-erased', ids: [], keys } }
  const { original, id, text } = stored
  const tool = form === 'stub' ? slots[0]?.known.result?.tool : undefined
  const event: HistoryEdited = {
    type: 'history-edited',
    form,
    strategy,
    keys,
    original,
    ...(id !== undefined && { text: id }),
    ...(tool !== undefined && { tool }),
    keepLast,
    tokens: before,
    tokensAfter: sizeOf(text),
    ...(reason && { reason }),
  }
  return { event, text }
}
