import type { Locale } from '../base/locale.js'
import type { PremisesChecked } from '../contract/events/premises.js'
import { renderItems } from '../contract/item.js'
import type { Route } from '../contract/route.js'
import type { Model } from '../contract/services.js'
import type { Guarded, WarningRequest } from '../contract/warnings.js'
import type { Known } from '../conversation/known.js'
import type { Failure } from '../state/host-event.js'
import type { Runtime } from '../state/runtime.js'
import type { SessionState } from '../state/session-state.js'
import { blanked, whyWithheld } from '../state/withheld.js'
import { findLost } from './find.js'
import { passagesOf } from './passages.js'

/** Text that is leaving the model's sight, by the host's doing or ours. */
export interface Hiding {
  readonly known: readonly Known[]
  readonly isHidden: (index: number) => boolean
  readonly summary: string
  inSight(): readonly string[]
  readonly manual: readonly string[]
  readonly range: WarningRequest['range']
}

/** Reads the user's list of anchors. It is called only when something leaves the model's sight. */
export type ManualAnchors = () => readonly string[] | Promise<readonly string[]>

export interface GuardSetting {
  readonly state: SessionState
  readonly runtime: Runtime
  readonly locale: Locale
  /** That of the session's last request if absent. */
  readonly route?: Route
  readonly canRecall: boolean
  /** As `recordedModel` wraps it. */
  readonly model: Model | undefined
  /** The decision has failed once: the warning gets no marker, and is not kept. */
  readonly failure: Failure | undefined
}

/** Checks what is being hidden, and has the warnings sink write the warning if anything is lost. */
export async function guard(
  hiding: Hiding,
  setting: GuardSetting,
): Promise<Guarded & { readonly event: PremisesChecked }> {
  const { state, runtime, locale, canRecall, model, failure } = setting
  const { policy } = runtime
  const route = setting.route ?? state.lastRequest?.route ?? {}
  const storable = (entry: Known, index: number): Known =>
    hiding.isHidden(index) && whyWithheld(entry, { state, runtime, route })
      ? { ...entry, item: blanked(entry.item) }
      : entry
  const passages = passagesOf(hiding.known.map(storable), hiding.isHidden, state.summaries)
  const judge = policy.judge && !failure ? model : undefined
  const { lost, premises, watched, attempts } = await findLost(
    { ...hiding, passages, route, watched: state.watched },
    runtime,
    state.faults,
    judge,
  )
  const event: PremisesChecked = { type: 'premises-checked', premises, lost: lost.length, watched, attempts }
  const shown = lost.slice(0, policy.maxAnchors)
  if (lost.length === 0 || policy.guard !== 'warn') return { lost: shown, warning: undefined, event }
  const hiddenText = failure
    ? undefined
    : renderItems(passages.filter(passage => passage.hidden).map(passage => passage.item))
  const { text, stored } = await runtime.warnings.write({ lost, range: hiding.range, hiddenText, locale, canRecall })
  return { lost: shown, warning: text, event: { ...event, ...(stored && { warning: stored }) } }
}
