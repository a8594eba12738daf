import { addTo } from '../base/groups.js'
import type { EventBody } from '../contract/events/session.js'
import type { Model } from '../contract/services.js'
import { unlessErased } from '../contract/storage.js'
import { WEIGHTS } from '../contract/strategies/anchors.js'
import type { Guarded, Notice } from '../contract/warnings.js'
import type { Outcome } from '../state/host-event.js'
import type { Runtime } from '../state/runtime.js'
import { type Assessment, likeliestLosses, premiseOf } from './assess.js'
import { type Book, type Line, openingOf } from './book.js'
import { fill, ranked, usersFirst } from './choose.js'
import { isPaste } from './gather.js'
import { anchorDigest, type Examined, examine, type GuardSetting, type Hiding } from './guard.js'
import { judged, type Verdict } from './judge.js'
import { fitted, isEmpty, limitsOf, quotesOf, type Reader } from './notice.js'

export interface Carrying {
  readonly occasion: Notice['occasion']
  readonly reader: Reader
  readonly judge: Model | undefined
  /** The notices that the new one takes the place of. */
  readonly replaces: readonly string[]
}

/** How many losses a report names, unless `maxAnchors` says. */
export const REPORTED = 5
/** The book holds so many notices' worth of words. */
const BOOK_IN_NOTICES = 12
const MOST_FILES = 20
const LONGEST_PASTE = 2000

/** After a compaction: adds what it hid to the book, and writes the one notice that stands until the next. */
export async function carry(hiding: Hiding, carrying: Carrying, setting: GuardSetting): Promise<Outcome<Guarded>> {
  const { runtime, failure } = setting
  const { policy } = runtime
  const examined = await examine(hiding, setting)
  const offered = ranked(examined).filter(line => line.voice !== 'manual' && !isPaste(line))
  const verdict =
    carrying.judge && offered.length > 0 ? await judged(offered, hiding.summary, carrying.judge) : undefined
  const assessment = verdict ? withPairs(examined, verdict) : examined

  const losses = verdict
    ? verdict.chosen.flatMap(id => (assessment.links.replacedBy.has(id) ? [] : offered.filter(line => line.id === id)))
    : likeliestLosses(assessment, hiding.manual)
  const all = [...examined.lostAnchors, ...losses.map(line => premiseOf(line, assessment.fateOf(line)))]
  const lost = all.slice(0, policy.maxAnchors ?? REPORTED)
  const premises = Math.max(examined.report.premises, all.length)
  const checked = { type: 'premises-checked', ...examined.report, premises, lost: all.length } as const
  if (policy.guard !== 'warn') return { events: [checked], reply: { lost, warning: undefined } }

  const { book, notice } = chosen(examined, assessment, verdict, hiding, carrying, runtime)
  const written = isEmpty(notice) ? undefined : await runtime.warnings.write(notice, !failure && examined.hiddenText())
  const reply = { lost, warning: written?.text }
  const words = failure ? undefined : await unlessErased(runtime.archive.put(JSON.stringify(book)))
  if (words === undefined) return { events: [checked], reply }
  const events: EventBody[] = [
    {
      ...checked,
      ...(written?.id && written.original && { warning: { text: written.id, original: written.original } }),
    },
    { type: 'words-carried', words },
    {
      type: 'notice-written',
      ...(written?.id && { text: written.id }),
      anchors: hiding.manual.map(anchorDigest),
      replaces: carrying.replaces,
      isWhole: true,
    },
  ]
  return { events, reply }
}

/** The judge's pairs are added to those that the rules found, and are remembered. */
function withPairs(assessment: Assessment, { pairs }: Verdict): Assessment {
  const added = new Map<number, number[]>()
  for (const [old, change] of pairs) addTo(added, old, change)
  const merged = (links: ReadonlyMap<number, readonly number[]>): Map<number, readonly number[]> =>
    new Map([...links, ...[...added].map(([old, changes]) => [old, [...(links.get(old) ?? []), ...changes]] as const)])
  const { links, lines } = assessment
  return {
    ...assessment,
    lines: lines.map(line =>
      added.has(line.id) ? { ...line, changedBy: [...(line.changedBy ?? []), ...(added.get(line.id) ?? [])] } : line,
    ),
    links: { ...links, needs: merged(links.needs), replacedBy: merged(links.replacedBy) },
  }
}

function chosen(
  examined: Examined,
  assessment: Assessment,
  verdict: Verdict | undefined,
  { book: earlier, summary }: Hiding,
  { occasion, reader }: Carrying,
  runtime: Runtime,
): { book: Book; notice: Notice } {
  const order = ranked(assessment, verdict?.chosen)
  const anchors = order.filter(({ voice }) => voice === 'manual')
  const isDue = (line: Line): boolean => line.voice === 'manual' || line.pinned || !assessment.inSight.has(line.id)
  // Even if it is in sight: the notice would be read as the last word on the rule that it changes.
  const firstRule = assessment.lines.find(line => isDue(line) && line.weight >= WEIGHTS.premise)?.id ?? Infinity
  const wanted = order.filter(line => isDue(line) || (line.id > firstRule && assessment.links.strays.has(line.id)))
  const files = [...new Set([...examined.files.toReversed(), ...earlier.files])].slice(0, MOST_FILES)
  // What a file said and did not fit is made up for by reading it again.
  const counted = wanted.filter(line => isDue(line) && (line.source === undefined || !files.includes(line.source)))
  const noticeOf = (lines: readonly Line[]): Notice => {
    const shown = new Set(lines)
    const leftOut = earlier.beyond + counted.filter(line => !shown.has(line)).length
    return { ...reader, occasion, quotes: quotesOf(lines), leftOut, files, hasGap: earlier.hasGap }
  }
  const limits = limitsOf(noticeOf([]), anchors, runtime)
  const { lines: carried, notice } = fitted(fill(usersFirst(wanted, limits), assessment, limits), noticeOf, runtime)

  const nextId = earlier.nextId + examined.fresh.length
  const isKept = ({ id }: Line): boolean => id > 0 && id < nextId
  const room = runtime.policy.maxNoticeTokens * BOOK_IN_NOTICES
  // What this summary kept, the next may lose, so here a line's fate does not count.
  const byWeight = ranked({ ...assessment, fateOf: () => 'missing' }).filter(
    line => isKept(line) && (!isPaste(line) || line.text.length < LONGEST_PASTE),
  )
  const costOf = limits[0]?.costOf ?? (() => 1)
  const remembered = new Set([...carried, ...fill([...carried, ...byWeight], assessment, [{ room, costOf }]).flat()])
  const shown = new Set(carried.map(({ id }) => id))
  const withLinks = (line: Line): Line => {
    const linked = [...new Set(assessment.links.needs.get(line.id))].filter(id => id > line.id)
    return linked.length > 0 ? { ...line, linked } : line
  }
  const book: Book = {
    lines: assessment.lines.filter(line => line.id > 0 && remembered.has(line)).map(withLinks),
    carried: carried.flatMap(({ id }) => (id > 0 ? id : [])),
    leftOut: counted.flatMap(line => (remembered.has(line) && !shown.has(line.id) ? line.id : [])),
    beyond: earlier.beyond + counted.filter(line => line.id > 0 && !remembered.has(line)).length,
    nextId: Math.max(nextId, (assessment.lines.at(-1)?.id ?? 0) + 1),
    files,
    summary: openingOf(summary) || earlier.summary,
    hasGap: earlier.hasGap,
    isJudged: verdict !== undefined,
  }
  return { book, notice }
}
