import type { ModelAsked } from '../contract/events/history.js'
import type { PreparedRequest } from '../contract/host-session.js'
import { editsHistory } from '../contract/policy.js'
import type { HostEvent, Outcome } from '../state/host-event.js'
import type { Runtime } from '../state/runtime.js'
import { apply } from './apply.js'
import { keptAside, rehearsal } from './aside.js'
import { bill } from './bill.js'
import type { HostRequest, Step } from './frame.js'
import { guardEdits } from './guard-edits.js'
import { measure } from './measure.js'
import type { Memo } from './memo.js'
import type { Occurrence } from './open.js'
import { open } from './open.js'
import { place } from './place.js'
import { plan, readAhead } from './plan.js'
import { putAllBack } from './put-back.js'
import { restore } from './restore.js'
import { settle } from './settle.js'
import { trace } from './trace.js'
import { watch } from './watch.js'

/** Time for a request to leave. */
const REPLY_MS = 10

/** The host event for a request that is about to go to the model. */
export function requestMade(request: HostRequest, memo: Memo): HostEvent<PreparedRequest> {
  // Outside a try, so that deciding again after a conflict does not ask the model again.
  const asked: ModelAsked[] = []
  const own = (runtime: Runtime): Runtime => (request.aside === 'count' ? rehearsal(runtime) : runtime)
  return {
    decide: (state, runtime) =>
      throughStages(request, { state, runtime: own(runtime), asked, failure: undefined }, memo),
    fallBack: (state, runtime, failure) =>
      throughStages(request, { state, runtime: own(runtime), asked, failure }, memo),
  }
}

async function throughStages(request: HostRequest, now: Occurrence, memo: Memo): Promise<Outcome<PreparedRequest>> {
  const steps: Step<unknown>[] = []
  const noted = <Value>(step: Step<Value>): Value => {
    steps.push(step)
    return step.value
  }

  const frame = noted(await open(request, now, memo))
  const standing = noted(await watch(frame, now.asked))
  const start = memo.startFor(frame, standing)
  const restored = noted(await restore(frame, standing, start?.view))
  const settled = noted(await settle(frame, restored))
  const planned = noted(await plan(frame, settled, start?.entries))
  const applied = noted(await apply(frame, settled, planned))
  const notices = noted(await guardEdits(frame, applied, standing))
  const view = noted(await place(frame, applied.view, notices))
  await putAllBack(frame, view, memo)
  const measured = noted(await measure(frame, view))
  const { value: billed, events: closing } = bill(frame, view, planned, measured, start)

  const { changes, tools, totals, sent, shareOf } = billed
  const divergence = noted(trace(frame, view, sent))
  const { edited, isOutdated } = applied
  const entries = edited ? planned.entries?.slice(0, view.firstChange) : planned.entries
  const modelTokens = now.asked.reduce((sum, { tokens }) => sum + tokens, 0)
  const isUnread = !memo.last && frame.lineage.isRetry && !request.aside && editsHistory(frame.runtime.policy)
  memo.last = { view, sent }
  const events = [...steps.flatMap(step => step.events), ...now.asked, ...closing]
  const account = { sent, unchanged: view.reused, edited, modelTokens, divergence, shareOf }
  return {
    events: request.aside ? keptAside(frame, events) : events,
    reply: { changes, tools, locale: frame.locale, account },
    stored(state): void {
      memo.keep(frame, state, isOutdated ? undefined : { view, totals, changes, entries })
      if (isUnread) setTimeout(readAhead, REPLY_MS, frame, view).unref()
    },
  }
}
