import { SHORTEST_ID } from '../base/marker.js'
import { digestOf } from '../base/text.js'
import type { Attempt } from '../contract/attempt.js'
import type { EditMeasured } from '../contract/events/history.js'
import type { EventBody } from '../contract/events/session.js'
import type { Archive } from '../contract/services.js'
import type { Slot, View } from '../conversation/view.js'
import { decided, edited, withArgumentStub } from '../conversation/view.js'
import { apply } from './apply.js'
import type { Frame, Step } from './frame.js'
import { plan } from './plan.js'

/** What the request would have been, had writing been on. */
export interface Measured {
  readonly view: View
  readonly attempts: readonly Attempt[]
}

/** Takes texts and keeps none. */
const NO_ARCHIVE: Archive = {
  put: async text => digestOf(text).slice(0, SHORTEST_ID),
  get: async () => ({ status: 'missing' }),
}

/** While writing is off, plans and makes the edits on a view of its own, and records their sizes. No text is stored, and no model asked. */
export async function measure(frame: Frame, sent: View): Promise<Step<Measured | undefined>> {
  if (!frame.may.measure) return { value: undefined, events: [] }
  const onPaper: Frame = {
    ...frame,
    runtime: { ...frame.runtime, archive: NO_ARCHIVE },
    memo: { conversation: frame.memo.conversation, texts: new Map() },
    model: undefined,
    may: { ...frame.may, edit: frame.may.measure === 'and-plan' },
  }
  const view = sent.with(asIfWritten(frame, sent.slots))
  const { value: planned } = await plan(onPaper, view, undefined)
  const { value: applied, events } = await apply(onPaper, view, planned)
  return { value: { view: applied.view, attempts: planned.attempts }, events: events.flatMap(withoutTexts) }
}

/** The slots with the rewrites and edits that were measured so far. */
function asIfWritten({ state }: Frame, sent: readonly Slot[]): Slot[] {
  const slots = sent.map(slot => {
    const { decision, editedBy, text = '' } = slot
    if (decision?.type !== 'result-measured' || editedBy) return slot
    return decided(slot, { ...decision, type: 'result-rewritten', original: '', rewrite: '' }, text)
  })
  for (const [index, { known }] of sent.entries())
    for (const edit of state.measured.get(known.key) ?? []) {
      if (!edit.keys.every((key, nth) => key === sent[index + nth]?.known.key) || sent[index]?.editedBy) continue
      for (const at of edit.keys.map((_, nth) => index + nth)) {
        const slot = slots[at] as Slot
        slots[at] = edit.argument
          ? withArgumentStub(slot, { ...edit, ...edit.argument }, undefined)
          : edited(slot, edit, '')
      }
    }
  return slots
}

function withoutTexts(event: EventBody): EditMeasured[] {
  if (event.type !== 'history-edited' && event.type !== 'argument-stubbed') return []
  const { strategy, tool, keepLast, tokens, tokensAfter } = event
  const place =
    event.type === 'history-edited'
      ? { form: event.form, keys: event.keys }
      : { form: 'stub' as const, keys: [event.key], argument: { call: event.call, field: event.field } }
  return [
    { type: 'edit-measured', ...place, strategy, ...(tool !== undefined && { tool }), keepLast, tokens, tokensAfter },
  ]
}
