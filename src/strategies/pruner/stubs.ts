import type { HistoryEntry, Locale, StubEdit } from '../../core/kit.js'
import { perItem, say, withoutColours } from '../../core/kit.js'
import { errorLinesOf, factsOf, opening } from '../result-facts.js'
import { nameIndexOf, namesIn } from './names.js'
import type { Timeline } from './timeline.js'

const MOST_ERROR_LINES = 5
const LINE_CHARS = 160
const MOST_NAMES = 400
/** The marker, the label and the message's frame. */
export const FRAME_TOKENS = 40
/** Of a result's names, about this share is in sight nowhere else, and so ends up in its stub. */
const SHARE_OF_NAMES_KEPT = 0.6

export function previewOf(entry: HistoryEntry, chars: number): string {
  const start = factsOf(entry)
    .lines.slice(0, chars)
    .join('\n')
    .slice(0, chars * 4)
  return chars === 0 ? '' : opening(withoutColours(start).replaceAll('\0', '').trim(), chars)
}

/** The error lines, and for a command its last line, which most often says how it went. */
function outcomeOf(entry: HistoryEntry): string[] {
  const facts = factsOf(entry)
  const last =
    facts.command !== undefined && facts.viewed.length === 0
      ? facts.lines.findLast(line => line.trim() !== '')
      : undefined
  const lines = [...errorLinesOf(facts).slice(0, MOST_ERROR_LINES), ...(last ? [withoutColours(last).trim()] : [])]
  return [...new Set(lines)].map(line => opening(line.replaceAll('\0', ''), LINE_CHARS))
}

const likelyFactTokens = perItem((entry: HistoryEntry) => {
  const names = namesIn(entry)
    .slice(0, MOST_NAMES)
    .reduce((sum, name) => sum + 1 + name.length / 5, 0)
  return names * SHARE_OF_NAMES_KEPT + outcomeOf(entry).join('\n').length / 3.5
})

/** About how many tokens a stub will have. Writing it costs too much to do for every candidate at every request. */
export function likelyStubTokens(entry: HistoryEntry, previewChars: number, withFacts: boolean): number {
  return FRAME_TOKENS + previewChars / 3.5 + (withFacts ? likelyFactTokens(entry) : 0)
}

/**
 * Stubs that keep outcome, error lines and names. A name that stays in sight elsewhere is left out; if that place is
 * pruned later, its stub picks the name up.
 */
export function stubsWithFacts(
  previews: ReadonlyMap<number, number>,
  entries: readonly HistoryEntry[],
  timeline: Timeline,
  locale: Locale,
): StubEdit[] {
  const { holders, inStubs } = nameIndexOf(entries, timeline)
  const listedNow = new Set<string>()
  const staysShown = (holder: number): boolean => entries[holder]?.status === 'shown' && !previews.has(holder)
  const isInSight = (name: string): boolean =>
    listedNow.has(name) || inStubs.has(name) || holders.get(name)?.findLast(staysShown) !== undefined
  const newestFirst = [...previews].sort(([a], [b]) => b - a)
  return newestFirst
    .map(([index, chars]): StubEdit => {
      const entry = entries[index] as HistoryEntry
      const preview = previewOf(entry, chars)
      const outcome = outcomeOf(entry).filter(line => !preview.includes(line))
      const names = namesIn(entry)
        .filter(name => !isInSight(name))
        .slice(0, MOST_NAMES)
      for (const name of names) listedNow.add(name)
      const listed =
        names.length > 0 ? [say(locale, 'Names found only here: ', '仅见于此处的名称：') + names.join(' ')] : []
      return { form: 'stub', index, preview, facts: [...outcome, ...listed].join('\n') }
    })
    .reverse()
}
