import type { EventBody, SessionEvent } from '../contract/events/session.js'
import type { Known } from '../conversation/known.js'
import { startOf } from './donor.js'

/**
 * The events of a log whose texts tell nothing to a caller who has sent `known`, and who is given the anchors with these
 * digests anyway. Only those may pass from one credential to another.
 */
export function shareable(
  events: readonly SessionEvent[],
  known: readonly Known[],
  anchors: ReadonlySet<string>,
): Set<EventBody> {
  const keys = new Set(known.map(({ key }) => key))
  const shared = new Set<EventBody>()
  let [batch, sentAllBefore]: [SessionEvent[], boolean] = [[], true]
  for (const request of events) {
    batch.push(request)
    if (request.type !== 'request-sent') continue
    // What was written for a request draws on its history, and what is carried over a compaction on all before it too.
    const sentThis =
      startOf(known, request) > 0 && !batch.some(event => event.type === 'history-adopted' && event.isPrivate)
    const sentAll: boolean = sentAllBefore && sentThis
    const carries = batch.some(({ type }) => type === 'compacted' || type === 'words-carried')
    const isShareable = (event: SessionEvent): boolean => {
      switch (event.type) {
        case 'result-passed':
        case 'result-measured':
          return true
        case 'result-rewritten':
          return event.target === undefined || keys.has(event.target)
        case 'history-edited':
        case 'argument-stubbed':
          return sentThis
        case 'premises-checked':
          return carries ? sentAll : sentThis
        case 'notice-written':
          return event.anchors.every(anchor => anchors.has(anchor)) && (sentAll || !(carries || event.isWhole))
        case 'words-carried':
          return sentAll
        default:
          return false
      }
    }
    for (const event of batch.filter(isShareable)) shared.add(event)
    ;[batch, sentAllBefore] = [[], sentAll]
  }
  return shared
}
