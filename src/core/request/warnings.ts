import { MESSAGE_TOKENS } from '../base/tokens/counter.js'
import type { ModelAsked } from '../contract/events/history.js'
import type { EventBody } from '../contract/events/session.js'
import type { Slot } from '../conversation/view.js'
import { guard, type ManualAnchors } from '../premises/guard.js'
import type { HostEvent, Outcome } from '../state/pipeline.js'
import type { Runtime } from '../state/runtime.js'
import type { SessionState } from '../state/session-state.js'
import type { Draft, Setting } from './restore.js'

/** Guards our own edits to this request as a host's compaction is guarded. */
export async function guardEdits(
  draft: Draft,
  manual: ManualAnchors,
  asked: ModelAsked[],
  setting: Setting,
): Promise<void> {
  const edited = new Set(
    draft.events.flatMap(event => (event.type === 'history-edited' && event.form !== 'summary' ? event.keys : [])),
  )
  if (edited.size === 0 || setting.runtime.policy.guard === 'off') return
  const { slots } = draft
  const isHidden = (index: number): boolean =>
    index >= draft.firstChange && edited.has((slots[index] as Slot).known.key)
  const textsOf = ({ before, text, after }: Slot): string[] =>
    [before?.text ?? [], text ?? [], after.map(notice => notice.text)].flat()
  const hiding = {
    known: slots.map(slot => slot.known),
    isHidden,
    // A stub's list of names would pass for a summary of any sentence that has them.
    summary: slots
      .filter((slot, index) => isHidden(index) && slot.before)
      .flatMap(textsOf)
      .join('\n'),
    inSight: () => slots.flatMap(textsOf),
    manual: await manual(),
    range: { by: 'us', items: edited.size } as const,
  }
  const { event } = await guard(hiding, { ...setting, asked })
  if (event.premises > 0 || event.attempts.length > 0) draft.events.push(event)
}

/** Puts each warning where it stood before, and those that are waiting at the end of the request. */
export async function placeWarnings(draft: Draft, { state, runtime, conversation, degraded }: Setting): Promise<void> {
  const fresh = draft.events.flatMap((event: EventBody) =>
    event.type === 'premises-checked' ? (event.warning?.text ?? []) : [],
  )
  const isCompacted = draft.events.some(({ type }) => type === 'compacted')
  const withdrawn = draft.events.flatMap(event => (event.type === 'warning-placed' ? event.text : []))
  const standing = [...state.warnings].filter(
    ([id, after]) => after === undefined || !(isCompacted || withdrawn.includes(id)),
  )
  const warnings = new Map([...standing, ...fresh.map(id => [id, undefined] as const)])
  if (draft.reused > 0) {
    if (![...warnings.values()].includes(undefined)) return
    for (const slot of draft.slots) slot.after = []
    draft.reused = 0
  }
  // A last assistant message is one that the model is to continue.
  const end = draft.slots.findLast(({ known }) => known.item.role !== 'assistant')
  for (const [id, after] of end ? warnings : []) {
    const held = conversation.texts.has(id)
      ? undefined
      : await runtime.archive.get(id).catch(error => (degraded ? undefined : Promise.reject(error)))
    if (held?.status === 'found') conversation.texts.set(id, held.text)
    const text = conversation.texts.get(id)
    if (text === undefined) continue
    const place = draft.slots.find(({ known }) => known.key === after) ?? (end as Slot)
    if (place.known.key !== after) draft.events.push({ type: 'warning-placed', text: id, after: place.known.key })
    place.after = [...place.after, { text, tokens: MESSAGE_TOKENS + runtime.tokens.count(text) }]
  }
}

/** The host event with which a host that keeps warnings in its own history takes those that are waiting. */
export function warningsTaken({ archive }: Runtime): HostEvent<string[]> {
  return {
    async decide({ warnings }: SessionState): Promise<Outcome<string[]>> {
      const waiting = [...warnings].flatMap(([id, after]) => (after === undefined ? [id] : []))
      const held = await Promise.all(waiting.map(id => archive.get(id)))
      return {
        events: waiting.map(text => ({ type: 'warning-placed', text })),
        reply: held.flatMap(entry => (entry.status === 'found' ? [entry.text] : [])),
      }
    },
    // They keep waiting until storage is back.
    fallBack: () => ({ events: [], reply: [] }),
  }
}
