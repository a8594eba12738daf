import { addTo } from '../base/groups.js'
import { MESSAGE_TOKENS } from '../base/tokens/counter.js'
import type { WarningPlaced } from '../contract/events/premises.js'
import type { Slot, View } from '../conversation/view.js'
import type { Frame, Notices, Step } from './frame.js'
import { unlessFailing } from './frame.js'

/** Puts each warning that has no place in this history at its end, where it stands from now on. */
export async function place(frame: Frame, view: View, notices: Notices): Promise<Step<View>> {
  const waiting = frame.may.place ? [...notices].filter(([, after]) => indexIn(frame, after) === undefined) : []
  // A last assistant message is one that the model is to continue.
  const last = frame.known.findLast(({ item }) => item.role !== 'assistant' || item.summary !== undefined)
  // A provider ignores all that stands before its own summary.
  const after = last?.item.summary === undefined ? last?.key : undefined
  if (waiting.length === 0 || after === undefined) return { value: view, events: [] }
  const events: WarningPlaced[] = []
  for (const [id] of waiting)
    if ((await textOfNotice(frame, id)) !== undefined) events.push({ type: 'warning-placed', text: id, after })
  const placed = new Map([...notices, ...events.map(({ text }) => [text, after] as const)])
  return { value: await withNotices(frame, view, placed), events }
}

/** The view with each of `notices` that has a place in it, and with no other warning. */
export async function withNotices(frame: Frame, view: View, notices: Notices): Promise<View> {
  if (notices.size === 0) return view
  const byIndex = new Map<number, Slot['after'][number][]>()
  for (const [id, after] of notices) {
    const index = indexIn(frame, after)
    const text = index === undefined ? undefined : await textOfNotice(frame, id)
    if (text !== undefined) addTo(byIndex, index, { text, tokens: MESSAGE_TOKENS + frame.runtime.tokens.count(text) })
  }
  return view.with(
    view.slots.map((slot, index) =>
      byIndex.has(index) || slot.after.length > 0 ? { ...slot, after: byIndex.get(index) ?? [] } : slot,
    ),
  )
}

function indexIn({ memo, known }: Frame, key: string | undefined): number | undefined {
  const index = key === undefined ? undefined : memo.conversation.indexOf(key)
  return index !== undefined && index < known.length ? index : undefined
}

async function textOfNotice(frame: Frame, id: string): Promise<string | undefined> {
  const { texts } = frame.memo
  const held = texts.has(id) ? undefined : await unlessFailing(frame.runtime.archive.get(id), frame)
  if (held?.status === 'found') texts.set(id, held.text)
  return texts.get(id)
}
