import type { RequestSent } from '../contract/events/history.js'
import type { HistoryDiverged, KinEvent } from '../contract/events/kin.js'
import type { View } from '../conversation/view.js'
import { changeOf } from '../conversation/view.js'
import type { Frame, Step } from './frame.js'
import { rootsOf } from './roots.js'

type Cause = HistoryDiverged['cause']

/** For a caller whose sessions come and go: lets the next one find this history, and says if it may have been sent otherwise. */
export function trace(frame: Frame, view: View, sent: RequestSent): Step<Cause | undefined> {
  const { request, known, state } = frame
  if (request.owner === undefined || request.can.edit !== 'all') return { value: undefined, events: [] }
  const { opening, exchange } = rootsOf(known)
  const root = exchange ?? (view.slots.some(changeOf) ? opening : undefined)
  const cause = request.prefixBound === 'now' && !state.divergence ? causeOf(frame, view, sent) : undefined
  const events: KinEvent[] = []
  if (root !== undefined && !state.roots.has(root)) events.push({ type: 'history-rooted', root })
  if (cause) events.push({ type: 'history-diverged', cause })
  return { value: state.divergence ?? cause, events }
}

function causeOf(
  { adoption, state, lineage, known }: Frame,
  { firstChange }: View,
  sent: RequestSent,
): Cause | undefined {
  if (adoption?.doubt) return adoption.doubt
  if (state.tips.length === 0) return 'unknown'
  const isChanged =
    Math.min(firstChange, lineage.firstOutdated) < known.findLastIndex(({ item }) => item.role === 'assistant') ||
    sent.tokens.notice < (lineage.continues?.tokens.notice ?? 0)
  return isChanged ? 'changed' : undefined
}
