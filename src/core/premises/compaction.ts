import type { ModelAsked } from '../contract/events/history.js'
import type { Compacted, EventBody } from '../contract/events/session.js'
import type { Compaction } from '../contract/host-session.js'
import type { Model } from '../contract/services.js'
import type { Guarded } from '../contract/warnings.js'
import { Conversation } from '../conversation/conversation.js'
import { archiveHidden } from '../conversation/hidden.js'
import type { Failure, HostEvent, Outcome } from '../state/host-event.js'
import { recordedModel } from '../state/recorded-model.js'
import type { Runtime } from '../state/runtime.js'
import { languageSample, settleLocale } from '../state/session-locale.js'
import type { SessionState } from '../state/session-state.js'
import { bookOf, EMPTY_BOOK } from './book.js'
import { carry } from './carry.js'
import { inheritedWords } from './fork.js'
import { type GuardSetting, type ManualAnchors, readerOf } from './guard.js'
import { withoutNotices } from './own-words.js'
import { summaryDigest } from './passages.js'

/** What the guard needs to know of a session's host. */
export interface GuardedHost {
  readonly manual: ManualAnchors
  readonly isSubagent: boolean
  /** The host's own model, if it lends it. */
  readonly lent: Model | undefined
}

/** The host event for a compaction by the host. */
export function compactionMade(compaction: Compaction, host: GuardedHost, canRecall: boolean): HostEvent<Guarded> {
  const asked: ModelAsked[] = []
  const decide = async (state: SessionState, runtime: Runtime, failure?: Failure): Promise<Outcome<Guarded>> => {
    const { locale, events: settled } = settleLocale(state, runtime.policy, () => languageSample(compaction.hidden))
    const setting = { state, runtime, locale, canRecall, model: undefined, failure }
    const { events, reply } = await compactionEvents(compaction, host, setting, asked)
    const sized = events.map(event =>
      event.type === 'compacted' ? { ...event, ...leftBy(compaction, runtime) } : event,
    )
    return {
      events: [...(events.length > 1 && compaction.hidden.length > 0 ? settled : []), ...sized, ...asked],
      reply,
    }
  }
  return { decide, fallBack: decide }
}

/** Until the next request, only this tells how full the context is. */
function leftBy({ kept, summary }: Compaction, { tokens }: Runtime): Pick<Compacted, 'left'> {
  if (summary === '') return {}
  const staying = new Conversation(tokens).index(kept).reduce((sum, known) => sum + known.tokens, 0)
  return { left: staying + (kept.some(({ text }) => text.includes(summary)) ? 0 : tokens.count(summary)) }
}

/** `compacted`, and then what the guard found and wrote, if it looked. What a judge is asked is added to `asked`. */
export async function compactionEvents(
  { hidden, summary, kept, head: before, label }: Compaction,
  host: GuardedHost,
  setting: GuardSetting,
  asked: ModelAsked[],
): Promise<Outcome<Guarded>> {
  const { state, runtime, failure } = setting
  const head = before ?? 0
  const all = new Conversation({ count: () => 0 }).index([...kept.slice(0, head), ...hidden, ...kept.slice(head)])
  const end = head + hidden.length
  const { known: gone, original } = await archiveHidden(all.slice(head, end), hidden.length, setting)
  const compacted: Compacted = {
    type: 'compacted',
    ...(summary.trim() && { summary: summaryDigest(summary) }),
    ...(original && { original }),
  }
  const unguarded = { events: [compacted], reply: { lost: [], warning: undefined } }
  if (runtime.policy.guard === 'off') return unguarded
  const known = [...all.slice(0, head), ...gone, ...all.slice(end)]
  const inherited = failure ? [] : await inheritedWords(state, known, false, runtime)
  const words = inherited.find(event => event.type === 'words-carried')?.words ?? state.carried.words
  // With no report, the next request brings back the earlier words, and says that some may be missing.
  if (hidden.length === 0 && summary === '') return { ...unguarded, events: [...inherited, compacted] }

  const reading = bookOf({ ...state.carried, words }, runtime.archive)
  const hiding = {
    known,
    knowsOrder: before !== undefined,
    isHidden: (index: number) => index >= head && index < end,
    summary,
    inSight: () => kept.map(item => withoutNotices(item.text)),
    manual: await host.manual(),
    book: await (failure ? reading.catch(() => ({ ...EMPTY_BOOK, hasGap: true })) : reading),
  }
  const waiting = [...state.warnings.keys()].filter(id => state.carried.replaced.has(id))
  const { events, reply } = await carry(
    hiding,
    {
      occasion: { after: 'compaction', items: hidden.length, label },
      reader: readerOf(setting, host.isSubagent),
      judge: failure ? undefined : judgeOf(host, setting, asked),
      replaces: [...new Set([...state.carried.notices, ...waiting, ...noticesAmong(inherited)])],
    },
    setting,
  )
  return { events: [...inherited, compacted, ...events], reply }
}

const noticesAmong = (events: readonly EventBody[]): string[] =>
  events.flatMap(event => (event.type === 'notice-written' && event.text) || [])

/** Under `auto` the text goes only where the conversation goes anyway: never to the policy's `model`. */
function judgeOf({ lent }: GuardedHost, { state, runtime }: GuardSetting, asked: ModelAsked[]): Model | undefined {
  const { judge, model: endpoint } = runtime.policy
  const model = judge === 'auto' && endpoint ? lent : runtime.model
  return judge ? recordedModel(state, { ...runtime, model }, asked) : undefined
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
