import type { Slot } from '../conversation/view.js'
import { guard } from '../premises/guard.js'
import type { Applied } from './apply.js'
import type { Frame, Notices, Step } from './frame.js'

/** Guards our own edits as a host's compaction is guarded. A new warning joins `notices`, and waits for its place. */
export async function guardEdits(
  frame: Frame,
  { view: { slots }, hidden }: Applied,
  notices: Notices,
): Promise<Step<Notices>> {
  if (hidden.size === 0 || frame.runtime.policy.guard === 'off') return { value: notices, events: [] }
  const textsOf = ({ before, text, after }: Slot): string[] =>
    [before?.text ?? [], text ?? [], after.map(notice => notice.text)].flat()
  const hiding = {
    known: frame.known,
    isHidden: (index: number) => hidden.has(index),
    // A stub's list of names would pass for a summary of any sentence that has them.
    summary: slots
      .filter((slot, index) => slot.before && hidden.has(index))
      .flatMap(textsOf)
      .join('\n'),
    inSight: () => slots.flatMap(textsOf),
    manual: await frame.request.manual(),
    range: { by: 'us', items: hidden.size } as const,
  }
  const { event } = await guard(hiding, frame)
  return {
    value: event.warning ? new Map(notices).set(event.warning.text, undefined) : notices,
    events: event.premises > 0 || event.attempts.length > 0 ? [event] : [],
  }
}
