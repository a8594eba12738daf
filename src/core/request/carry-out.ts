import { SHORTEST_ID, writeMarker } from '../base/marker.js'
import { MESSAGE_TOKENS } from '../base/tokens/counter.js'
import type { HistoryEdited } from '../contract/events/history.js'
import { unlessErased } from '../contract/storage.js'
import { type Edit, indexesOf, type SummaryEdit } from '../contract/strategies/history.js'
import { applyEdit, type Slot, sentTokens } from '../conversation/view.js'
import { type Coverage, cardText, stubText, summaryText } from '../conversation/wording.js'
import { type Draft, originalOf, type Setting } from './restore.js'

/** An edit in the terms in which it is stored. */
interface Work {
  readonly form: HistoryEdited['form']
  readonly strategy: string
  readonly indexes: readonly number[]
  readonly keepLast: number
  /** The text that goes in the items' place, if any does. */
  readonly write: ((marker: string) => string) | undefined
}

/** Archives what the plan hides, and applies it to the draft. An edit that saves nothing is dropped. */
export async function carryOut(edits: ReadonlyMap<Edit, string>, draft: Draft, setting: Setting): Promise<void> {
  const [summary, summariser] =
    [...edits].find((entry): entry is [SummaryEdit, string] => entry[0].form === 'summary') ?? []
  const coverageOf = (index: number): Coverage => {
    if (!summary?.indexes.includes(index)) return undefined
    return index === summary.indexes[0] ? { summary: summary.text } : 'covered-above'
  }
  for (const [edit, strategy] of edits) {
    if (edit.form === 'summary') continue
    const work = { form: edit.form, strategy, indexes: indexesOf(edit), keepLast: edit.keepLast ?? 0 }
    if (edit.form !== 'stub') {
      const write =
        edit.form === 'card' ? (marker: string) => cardText(edit.text ?? '', marker, setting.locale) : undefined
      await store({ ...work, write }, draft, setting)
      continue
    }
    const original = (draft.slots[edit.index] as Slot).known.item.text
    const write = (marker: string): string => stubText(edit, original, coverageOf(edit.index), marker, setting.locale)
    await store({ ...work, write }, draft, setting, summary?.indexes.includes(edit.index))
  }
  if (summary && summariser && draft.slots[summary.indexes[0] as number]?.status === 'removed') {
    await replaceSummary(summary, summariser, draft, setting)
  }
}

async function replaceSummary(
  { indexes, text }: SummaryEdit,
  strategy: string,
  draft: Draft,
  setting: Setting,
): Promise<void> {
  const earlier = draft.slots.findIndex(slot => slot.before?.form === 'summary')
  if (earlier !== -1) {
    ;(draft.slots[earlier] as Slot).before = undefined
    draft.firstChange = Math.min(draft.firstChange, earlier)
  }
  await store(
    { form: 'summary', strategy, indexes, keepLast: 0, write: marker => summaryText(text, marker) },
    draft,
    setting,
    true,
  )
}

/** `paysAsAGroup` is for a summary, whose saving is over all that it covers. */
async function store(
  { form, strategy, indexes, keepLast, write }: Work,
  draft: Draft,
  setting: Setting,
  paysAsAGroup = false,
): Promise<void> {
  const { archive, tokens } = setting.runtime
  const slots = indexes.map(index => draft.slots[index] as Slot)
  const source = originalOf(
    form,
    slots.map(slot => slot.known),
  )
  const textFor = (id: string): string | undefined =>
    write?.(writeMarker({ id, bytes: Buffer.byteLength(source), locale: setting.locale, canRecall: true }))
  const sizeOf = (text: string | undefined): number => (text === undefined ? 0 : MESSAGE_TOKENS + tokens.count(text))
  const before = slots.reduce((sum, slot) => sum + sentTokens(slot), 0)
  if (write && !paysAsAGroup && sizeOf(textFor('1a'.repeat(SHORTEST_ID / 2))) >= before) return
  const keys = slots.map(slot => slot.known.key)
  const original = await unlessErased(archive.put(source))
  const text = original && textFor(original)
  const id = text && (await unlessErased(archive.put(text)))
  if (!original || (text && !id)) {
    draft.events.push({ type: 'texts-erased', ids: [], keys })
    draft.isOutdated = true
    return
  }
  if (id !== undefined && text !== undefined) setting.conversation.texts.set(id, text)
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
  }
  draft.events.push(event)
  for (const { known } of form === 'summary' ? [] : slots)
    if (known.result && draft.inSight.get(known.result.digest) === known.key) draft.inSight.delete(known.result.digest)
  draft.firstChange = Math.min(draft.firstChange, indexes[0] as number)
  applyEdit(draft.slots, indexes[0] as number, event, text)
}
