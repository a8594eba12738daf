import type { Item } from '../contract/item.js'
import type { MirrorSink } from '../contract/mirror.js'
import type { Slot } from '../conversation/view.js'
import { sentCalls } from '../conversation/view.js'
import type { Runtime } from '../state/runtime.js'
import type { SessionState } from '../state/session-state.js'
import { blanked, whyWithheld } from '../state/withheld.js'
import type { Memo } from './memo.js'

/** Writes a session's last request to the mirror, without what may not be stored by now. Nothing if there is neither. */
export function mirrorLast(
  session: string,
  memo: Memo | undefined,
  state: SessionState,
  runtime: Runtime,
): ReturnType<MirrorSink> | undefined {
  if (!memo?.last) return undefined
  const {
    view,
    sent: { route, tokens },
  } = memo.last
  const storable = ({ known: { key, result, item }, decision }: Slot, text: string): Item =>
    whyWithheld({ key, result, decision }, { state, runtime, route }) ? blanked(item) : { ...item, text }
  const actual = view.slots.flatMap((slot): Item[] => [
    ...(slot.before
      ? [{ ...storable(slot, slot.before.text), role: 'assistant', calls: [], isError: false } as const]
      : []),
    ...(slot.text === undefined
      ? []
      : [
          {
            ...storable(slot, slot.text),
            ...(slot.stubs.length > 0 &&
              !whyWithheld(slot.known, { state, runtime, route }) && { calls: sentCalls(slot) }),
          },
        ]),
    ...slot.after.map(notice => ({ role: 'user', text: notice.text }) as const),
  ])
  const raw = view.slots.map(slot => storable(slot, slot.known.item.text))
  return runtime.mirror?.(runtime.policy.mirrorDir, session, { actual, raw, tokens })
}
