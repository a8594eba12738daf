import type { HistoryEdited } from '../contract/events/history.js'
import type { EventBody } from '../contract/events/session.js'
import type { Slot } from '../conversation/view.js'
import { decided, edited, sourceOfEdit, View } from '../conversation/view.js'
import { restoreArguments } from './argument-stubs.js'
import { loadEdit } from './edit-texts.js'
import type { Frame, Notices, Step } from './frame.js'
import { withNotices } from './place.js'

/** The history as earlier requests left it: with the stored edits that still hold, the summary and the standing warnings. */
export async function restore(frame: Frame, notices: Notices, earlier: View | undefined): Promise<Step<View>> {
  const { known, state } = frame
  const start = View.of(known, earlier)
  const slots = start.slots.slice()
  const events: EventBody[] = []
  let [changedAt, hasEdits] = [Infinity, false]
  let resultsLeft = known.slice(start.reused).filter(({ result }) => result).length
  for (let index = start.reused; index < slots.length; index++) {
    const {
      editedBy,
      known: { key, result },
    } = slots[index] as Slot
    if (!editedBy && state.stubbedArguments.has(key)) {
      const { value, events: undone } = await restoreArguments(frame, slots[index] as Slot, resultsLeft)
      slots[index] = value
      events.push(...undone)
      if (undone.length > 0) changedAt = Math.min(changedAt, index)
    }
    const edit = editedBy ? undefined : state.edits.get(key)
    const span = edit && (await editedSpan(frame, slots.slice(index, index + edit.keys.length + 1), edit, resultsLeft))
    for (const [offset, slot] of span?.entries() ?? []) slots[index + offset] = slot
    hasEdits ||= span !== undefined
    if (edit && !span) {
      events.push({ type: 'edit-undone', key })
      changedAt = Math.min(changedAt, index)
    }
    if (result) resultsLeft--
  }
  const view = start.with(hasEdits ? await withSummary(frame, slots) : slots, changedAt)
  return { value: earlier || !frame.may.place ? view : await withNotices(frame, view, notices), events }
}

/** The slots that an edit covers, as it leaves them. Nothing if it no longer holds. `slots` has one more, if the history does. */
async function editedSpan(
  frame: Frame,
  slots: readonly Slot[],
  edit: HistoryEdited,
  resultsLeft: number,
): Promise<Slot[] | undefined> {
  const span = slots.slice(0, edit.keys.length)
  if (!frame.may.repeatLossy || !edit.keys.every((key, nth) => key === span[nth]?.known.key)) return undefined
  const text = await textOfEdit(frame, edit, span)
  const holds =
    resultsLeft - span.filter(slot => slot.known.result).length >= edit.keepLast &&
    (edit.form === 'stub' || (slots[span.length]?.known.item.role ?? 'tool') !== 'tool') &&
    (edit.text === undefined || text !== undefined)
  if (!holds) return undefined
  return span.map(slot => {
    const decision = frame.state.decisions.get(slot.known.key)
    return edited(decision ? decided(slot, decision, '') : slot, edit, text)
  })
}

/** The summary stands before the first call that it covers, for as long as they are all gone and no card has taken that place. */
async function withSummary(frame: Frame, slots: readonly Slot[]): Promise<readonly Slot[]> {
  const { summary } = frame.state
  const covered = summary
    ? slots.filter(({ known, text }) => text === undefined && summary.keys.includes(known.key))
    : []
  const [first] = covered
  if (first?.status !== 'removed' || covered.length !== summary?.keys.length) return slots
  return slots.with(slots.indexOf(first), edited(first, summary, await textOfEdit(frame, summary, covered)))
}

function textOfEdit(frame: Frame, edit: HistoryEdited, slots: readonly Slot[]): Promise<string | undefined> {
  return loadEdit(frame, edit, () => sourceOfEdit(edit.form, slots))
}
