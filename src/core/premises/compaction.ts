import type { ModelAsked } from '../contract/events/history.js'
import type { Compacted } from '../contract/events/session.js'
import type { Compaction } from '../contract/host-session.js'
import type { Guarded } from '../contract/warnings.js'
import { Conversation } from '../conversation/conversation.js'
import { archiveHidden } from '../conversation/hidden.js'
import type { Failure, HostEvent, Outcome } from '../state/host-event.js'
import { recordedModel } from '../state/recorded-model.js'
import type { Runtime } from '../state/runtime.js'
import { languageSample, settleLocale } from '../state/session-locale.js'
import type { SessionState } from '../state/session-state.js'
import type { GuardSetting, ManualAnchors } from './guard.js'
import { guard } from './guard.js'
import { summaryDigest } from './passages.js'

/** The host event for a compaction by the host. */
export function compactionMade(compaction: Compaction, manual: ManualAnchors, canRecall: boolean): HostEvent<Guarded> {
  const asked: ModelAsked[] = []
  const decide = async (state: SessionState, runtime: Runtime, failure?: Failure): Promise<Outcome<Guarded>> => {
    const { locale, events: settled } = settleLocale(state, runtime.policy, () => languageSample(compaction.hidden))
    const model = recordedModel(state, runtime, asked)
    const { events, reply } = await compactionEvents(compaction, manual, {
      state,
      runtime,
      locale,
      canRecall,
      model,
      failure,
    })
    return { events: [...(events.length > 1 ? settled : []), ...events, ...asked], reply }
  }
  return { decide, fallBack: decide }
}

/** `compacted`, and then what the guard found, if it looked. */
export async function compactionEvents(
  { hidden, summary, kept, label }: Compaction,
  manual: ManualAnchors,
  setting: GuardSetting,
): Promise<Outcome<Guarded>> {
  const all = new Conversation({ count: () => 0 }).index([...hidden, ...kept])
  const { known, original } = await archiveHidden(all, hidden.length, setting)
  const compacted: Compacted = {
    type: 'compacted',
    ...(summary.trim() && { summary: summaryDigest(summary) }),
    ...(original && { original }),
  }
  if (setting.runtime.policy.guard === 'off' || hidden.length === 0)
    return { events: [compacted], reply: { lost: [], warning: undefined } }
  const hiding = {
    known,
    isHidden: (index: number) => index < hidden.length,
    summary,
    inSight: () => kept.map(item => item.text),
    manual: await manual(),
    range: { by: 'host', items: hidden.length, label } as const,
  }
  const { event, ...reply } = await guard(hiding, setting)
  return { events: [compacted, event], reply }
}

/** The host event with which a host that keeps warnings in its own history takes those that are waiting. */
export const warningsTaken: HostEvent<string[]> = {
  async decide({ warnings }, { archive }): Promise<Outcome<string[]>> {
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
