import { InputError, messageOf } from '../core/base/errors.js'
import type { Locale } from '../core/base/locale.js'
import { shorten } from '../core/base/text.js'
import type { Engine } from '../core/contract/engine.js'
import { textsCitedBy } from '../core/contract/events/cited.js'
import { rewritesEntries } from '../core/contract/policy.js'
import { anchorLists, carriedWords } from './memory.js'
import type {
  Memory,
  PanelSession,
  PanelSnapshot,
  PanelTexts,
  PanelTimeline,
  SessionAnswer,
  SessionList,
  TextPage,
} from './model.js'
import { type Log, OpenLogs } from './open-logs.js'
import { SessionIndex, summaryOf } from './session-index.js'
import { textPage } from './text-page.js'
import { textsOf, timelineView } from './timeline.js'
import { sessionView } from './views.js'

const SNAPSHOT_SESSIONS = 8
const LONGEST_TEXT = 200_000

export interface AnswerSource {
  /** The engine whose policy governs a session. */
  engineFor(session: string): Promise<Engine>
  readonly problems: readonly string[]
}

/** What each route answers. None of it changes anything. */
export class Answers {
  readonly #source: AnswerSource
  readonly #logs = new OpenLogs()
  readonly #index = new SessionIndex()

  constructor(source: AnswerSource) {
    this.#source = source
  }

  async snapshot(wanted: string): Promise<PanelSnapshot> {
    const engine = await this.#source.engineFor(wanted)
    const [policy, problems] = [engine.policy(), [...this.#live(engine).problems]]
    const sessions: PanelSession[] = []
    try {
      const recent = (await engine.records.sessions()).filter(id => !id.startsWith('cli-'))
      for (const id of [...new Set([wanted, ...recent].filter(Boolean))].slice(0, SNAPSHOT_SESSIONS)) {
        const [log, own] = await this.#open(id)
        if (log.events.length > 0)
          sessions.push(await log.once('view', () => sessionView(id, log.events, own.policy())))
      }
    } catch (error) {
      problems.push(messageOf(error))
    }
    const { mode, write, surface, mirrorDir } = policy
    return {
      ...{ ok: true, v: 1, now: Date.now(), mode, write, measuring: !rewritesEntries(policy), surface, mirrorDir },
      problems,
      sessions: sessions.sort((a, b) => b.updatedAt - a.updatedAt),
    }
  }

  async sessions(query: string, page: number): Promise<SessionList> {
    const engine = await this.#source.engineFor('')
    const [list, { mode, problems }] = [await this.#index.list(engine.records, query, page), this.#live(engine)]
    return { ...list, mode, problems: [...problems, ...list.problems] }
  }

  async session(id: string, locale: Locale): Promise<SessionAnswer> {
    const [log, engine] = await this.#open(id)
    const [{ stamp, events }, policy] = [log, engine.policy()]
    if (events.length === 0) return { ...this.#live(engine), session: null }
    const view = await log.once(`view ${locale}`, () => sessionView(id, events, policy, locale))
    const row = await log.once('row', () => summaryOf(view, events).row)
    const compaction = events.findLastIndex(({ type }) => type === 'compacted')
    const checks = events.slice(compaction + 1).filter(event => event.type === 'premises-checked')
    // A prune checks only what it hides, so the last compaction's check says more.
    const check = compaction === -1 ? checks.findLast(({ premises }) => premises > 0) : checks[0]
    const premises = check ? { count: check.premises, lost: check.lost } : null
    return { ...this.#live(engine), session: { stamp, row, view, mirrorDir: policy.mirrorDir, premises } }
  }

  async timeline(id: string): Promise<PanelTimeline> {
    const [log] = await this.#open(id)
    return log.once('timeline', () => timelineView(log.events))
  }

  async memory(id: string): Promise<Memory> {
    const [log, { records }] = await this.#open(id)
    const folder = log.events.findLast(event => event.type === 'session-named')?.origin.folder
    const words = await log.once('words', () => carriedWords(log.events, records))
    return { ...words, lists: await anchorLists(id, folder, records) }
  }

  /** `side` 0 is the original, and 1 what stands in its place. */
  async text(id: string, decision: string, side: number, page: number): Promise<TextPage> {
    if (!decision) throw new InputError('"decision" must be the id of a decision in /density/timeline')
    const [log, engine] = await this.#open(id)
    const { decisions } = await log.once('timeline', () => timelineView(log.events))
    const event = log.events[decisions.find(one => one.id === decision)?.index ?? -1]
    const cited = event && textsOf(event)[side]
    return textPage(
      cited ?? '',
      cited ? await engine.records.text(cited) : { status: 'missing' },
      page,
      engine.policy(),
    )
  }

  async texts(id: string, index: number): Promise<PanelTexts> {
    const [log, { records }] = await this.#open(id)
    const event = log.events[index]
    const held = await Promise.all((event ? textsCitedBy(event) : []).map(cited => records.text(cited)))
    const [original = null, rewrite = null] = held.map(entry => (entry?.status === 'found' ? entry.text : undefined))
    const cut = (text: string | null): string | null => text && shorten(text, LONGEST_TEXT)
    return {
      original: cut(original),
      rewrite: cut(rewrite),
      cut: Math.max(original?.length ?? 0, rewrite?.length ?? 0) > LONGEST_TEXT,
    }
  }

  async #open(id: string): Promise<[Log, Engine]> {
    const engine = await this.#source.engineFor(id)
    return [await this.#logs.get(engine.records, id), engine]
  }

  #live({ records, policy }: Engine): Pick<SessionAnswer, 'mode' | 'problems'> {
    const problems = [...this.#source.problems, ...records.unsavedFailures()]
    return { mode: rewritesEntries(policy()) ? policy().mode : 'shadow', problems }
  }
}
