import type { Locale } from '../base/locale.js'
import type { ModelAsked } from '../contract/events/history.js'
import type { PremisesChecked } from '../contract/events/premises.js'
import type { Compacted } from '../contract/events/session.js'
import { type Item, NOT_STORED, renderItems } from '../contract/item.js'
import type { Route } from '../contract/route.js'
import type { Guarded, WarningRequest } from '../contract/warnings.js'
import { Conversation, type Known } from '../conversation/conversation.js'
import { mayArchive } from '../policy/rules.js'
import type { HostEvent, Outcome } from '../state/pipeline.js'
import { recordedModel } from '../state/recorded-model.js'
import type { Runtime } from '../state/runtime.js'
import { languageSample, settleLocale } from '../state/session-locale.js'
import type { SessionState } from '../state/session-state.js'
import { findLost } from './find.js'
import { passagesOf, summaryDigest } from './passages.js'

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
  readonly asked: ModelAsked[]
  /** Storage has failed: the warning gets no marker, and is not kept. */
  readonly degraded: boolean
}

/** Checks what is being hidden, and has the warnings sink write the warning if anything is lost. */
export async function guard(
  hiding: Hiding,
  setting: GuardSetting,
): Promise<Guarded & { readonly event: PremisesChecked }> {
  const { state, runtime, locale, canRecall, degraded } = setting
  const { policy, model } = runtime
  const route = setting.route ?? state.lastRequest?.route ?? {}
  const storable = (entry: Known, index: number): Known => {
    const isKeptOut =
      entry.result &&
      hiding.isHidden(index) &&
      (state.erased.has(entry.key) || !mayArchive(policy, { tool: entry.result.tool, route }))
    return isKeptOut ? { ...entry, item: { ...entry.item, text: NOT_STORED } } : entry
  }
  const passages = passagesOf(hiding.known.map(storable), hiding.isHidden, state.summaries)
  const judge = policy.judge && model && !degraded ? recordedModel(model, state, runtime, setting.asked) : undefined
  const { lost, premises, watched, attempts } = await findLost(
    { ...hiding, passages, route, watched: state.watched },
    runtime,
    state.faults,
    judge,
  )
  const event: PremisesChecked = { type: 'premises-checked', premises, lost: lost.length, watched, attempts }
  const shown = lost.slice(0, policy.maxAnchors)
  if (lost.length === 0 || policy.guard !== 'warn') return { lost: shown, warning: undefined, event }
  const hiddenText = degraded
    ? undefined
    : renderItems(passages.filter(passage => passage.hidden).map(passage => passage.item))
  const { text, stored } = await runtime.warnings.write({ lost, range: hiding.range, hiddenText, locale, canRecall })
  return { lost: shown, warning: text, event: { ...event, ...(stored && { warning: stored }) } }
}

export interface Compaction {
  readonly hidden: readonly Item[]
  readonly summary: string
  /** The items that the model still sees. */
  readonly kept: readonly Item[]
  readonly manual: readonly string[]
  readonly canRecall: boolean
  /** The host's own name for the range, such as `seq 12-40`. */
  readonly label?: string | undefined
}

/** The host event for a compaction by the host. */
export function compactionMade(compaction: Compaction, runtime: Runtime): HostEvent<Guarded> {
  const asked: ModelAsked[] = []
  const decide = async (state: SessionState, degraded: boolean): Promise<Outcome<Guarded>> => {
    const { hidden, canRecall } = compaction
    const { locale, events: settled } = settleLocale(state, runtime.policy, () => languageSample(hidden))
    const { events, reply } = await compactionEvents(compaction, { state, runtime, locale, canRecall, asked, degraded })
    return { events: [...(events.length > 1 ? settled : []), ...events, ...asked], reply }
  }
  return { decide: state => decide(state, false), fallBack: state => decide(state, true) }
}

/** `compacted`, and then what the guard found, if it looked. */
export async function compactionEvents(
  { hidden, summary, kept, manual, label }: Omit<Compaction, 'canRecall'>,
  setting: GuardSetting,
): Promise<Outcome<Guarded>> {
  const compacted: Compacted = { type: 'compacted', ...(summary.trim() && { summary: summaryDigest(summary) }) }
  if (setting.runtime.policy.guard === 'off' || hidden.length === 0)
    return { events: [compacted], reply: { lost: [], warning: undefined } }
  const hiding = {
    known: new Conversation({ count: () => 0 }).index([...hidden, ...kept]),
    isHidden: (index: number) => index < hidden.length,
    summary,
    inSight: () => kept.map(item => item.text),
    manual,
    range: { by: 'host', items: hidden.length, label } as const,
  }
  const { event, ...reply } = await guard(hiding, setting)
  return { events: [compacted, event], reply }
}
