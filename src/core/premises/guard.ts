import type { Locale } from '../base/locale.js'
import { digestOf } from '../base/text.js'
import { essenceOf, loadScripts } from '../content/words/terms.js'
import type { PremisesChecked } from '../contract/events/premises.js'
import { renderItems } from '../contract/item.js'
import type { Route } from '../contract/route.js'
import type { Model } from '../contract/services.js'
import type { LostPremise } from '../contract/strategies/anchors.js'
import { WEIGHTS } from '../contract/strategies/anchors.js'
import type { Known } from '../conversation/known.js'
import type { Failure } from '../state/host-event.js'
import type { Runtime } from '../state/runtime.js'
import type { SessionState } from '../state/session-state.js'
import { blanked, whyWithheld } from '../state/withheld.js'
import { type Assessment, assess, premiseOf } from './assess.js'
import { type Book, holdsSummaryOf, type Line } from './book.js'
import { gather, isFiller } from './gather.js'
import { anchorLines, type Reader } from './notice.js'
import { type Heard, hear, summaryDigest } from './passages.js'

/** Text that is leaving the model's sight, by the host's doing or ours. */
export interface Hiding {
  readonly known: readonly Known[]
  readonly isHidden: (index: number) => boolean
  /** `known` is surely in the order of the conversation. */
  readonly knowsOrder: boolean
  readonly summary: string
  /** The texts that the model still sees beside the summary. */
  inSight(): readonly string[]
  readonly manual: readonly string[]
  /** What earlier compactions hid. */
  readonly book: Book
}

/** Reads the user's lists of anchors. */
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
  /** The decision has failed once: the notice gets no marker, and is not kept. */
  readonly failure: Failure | undefined
}

/** What left sight, and how it fared. */
export interface Examined extends Assessment {
  /** The lines that this hiding added. */
  readonly fresh: readonly Line[]
  /** The binding files among what is hidden. */
  readonly files: readonly string[]
  /** The user's anchors that the conversation has held, and that are out of sight. */
  readonly lostAnchors: readonly LostPremise[]
  readonly report: Pick<PremisesChecked, 'premises' | 'watched' | 'attempts'>
  hiddenText(): string
}

/** A longer text that stays in sight is output, in which a statement would be found only by chance. */
const LONGEST_WITNESS = 20_000

export const anchorDigest = (anchor: string): string => digestOf(anchor).slice(0, 16)

export const readerOf = ({ locale, canRecall }: GuardSetting, isSubagent = false): Reader => ({
  locale,
  canRecall,
  isSubagent,
})

/** Works out whose words are leaving, and what the model still has of them. */
export async function examine(hiding: Hiding, setting: GuardSetting): Promise<Examined> {
  const { state, runtime } = setting
  const { book, manual, isHidden } = hiding
  const route = setting.route ?? state.lastRequest?.route ?? {}
  const known = hiding.known.map(entry =>
    entry.item.isSecret || whyWithheld(entry, { state, runtime, route })
      ? { ...entry, item: blanked(entry.item) }
      : entry,
  )
  const wrapped = known.find(({ item }) => item.role !== 'tool' && holdsSummaryOf(book, item.text))
  const isSummary = (entry: Known): boolean =>
    entry === wrapped || (state.summaries.size > 0 && state.summaries.has(summaryDigest(entry.item.text)))
  const heard = hear(known, isHidden, isSummary)
  const hasWords = heard.some(({ passage }) => passage.hidden && passage.sentences.length > 0)
  const isIdle = !hasWords && manual.length + book.lines.length === 0
  if (!isIdle) await loadScripts()
  const gathered = isIdle
    ? { lines: [], met: new Set<string>(), attempts: [], confirmations: new Map<number, string[]>() }
    : await gather({ heard, manual, route, faults: state.faults, firstId: book.nextId }, runtime)

  // A summary stands in for the user only where the guard never saw what it replaced.
  const fresh = gathered.lines.filter(({ voice }) => voice !== 'summary' || book.nextId === 1)
  const reread = new Set(heard.flatMap(({ passage }) => (passage.hidden && passage.source) || []))
  const said = [
    ...anchorLines(manual),
    ...book.lines.filter(({ source, pinned }) => source === undefined || pinned || !reread.has(source)),
    ...asLastSeen(fresh, heard),
  ]
  const isEmpty = said.length === 0
  const assessment = assess(said, isEmpty ? [] : laterLines(heard, book.nextId + gathered.lines.length), {
    knowsOrder: hiding.knowsOrder,
    confirmations: gathered.confirmations,
    summary: isEmpty ? '' : hiding.summary,
    messages: isEmpty ? [] : hiding.inSight().map(text => text.slice(0, LONGEST_WITNESS)),
    drafts: isEmpty
      ? []
      : heard.flatMap(({ passage }) => (passage.voice === 'assistant' ? passage.text.slice(0, 2000) : [])),
  })
  const watchKey = (anchor: string): string => anchorDigest(essenceOf(anchor))
  const watched = assessment.lines.filter(
    ({ voice, text }) => voice === 'manual' && (gathered.met.has(text) || state.watched.has(watchKey(text))),
  )
  const premises = assessment.lines.filter(({ voice, weight }) => voice !== 'manual' && weight >= WEIGHTS.premise)
  return {
    ...assessment,
    fresh: gathered.lines,
    files: [...new Set(heard.flatMap(({ isBinding, passage }) => (isBinding && passage.source) || []))],
    lostAnchors: watched.flatMap(line => {
      const fate = assessment.fateOf(line)
      return fate === 'verbatim' || fate === 'reworded' ? [] : premiseOf(line, fate)
    }),
    report: {
      premises: watched.length + premises.length,
      watched: watched.map(({ text }) => watchKey(text)),
      attempts: gathered.attempts,
    },
    hiddenText: () => renderItems(known.flatMap(({ item }, index) => (isHidden(index) ? item : []))),
  }
}

/** Once a file has been changed, or read again with another text, what it said before no longer counts. */
function asLastSeen(lines: readonly Line[], heard: readonly Heard[]): Line[] {
  const last = new Map(
    heard.flatMap(({ passage }) => (passage.source ? [[passage.source, passage.item] as const] : [])),
  )
  const digests = new Map<string, string>()
  return lines.filter(({ source, from }) => {
    if (source === undefined || !/[./\\]/.test(source)) return true
    if (!digests.has(source)) digests.set(source, digestOf(last.get(source)?.text ?? ''))
    return digests.get(source)?.startsWith(from ?? '')
  })
}

/** The user's sentences that stay in sight after all that is hidden. */
function laterLines(heard: readonly Heard[], firstId: number): Line[] {
  const lines: Line[] = []
  for (const { passage } of heard.slice(heard.findLastIndex(entry => entry.passage.hidden) + 1)) {
    const message = firstId + lines.length
    for (const text of passage.voice === 'user' ? passage.sentences : [])
      if (!isFiller(text)) lines.push({ id: firstId + lines.length, text, voice: 'user', message, weight: 0 })
  }
  return lines
}
