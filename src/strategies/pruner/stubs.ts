import type { HistoryEntry, Locale, ShownArgument, StubEdit } from '../../core/kit.js'
import { isInSight, perItem, say, withoutColours } from '../../core/kit.js'
import { errorLinesOf, factsOf, opening } from '../result-facts.js'
import type { Candidate } from './candidate.js'
import type { Liveness } from './liveness.js'
import { nameIndexOf, namesIn, namesInArgument } from './names.js'
import type { Timeline } from './timeline.js'

const MOST_ERROR_LINES = 5
const LINE_CHARS = 160
const PATCHED_FILE = /^(?:\*\*\* \w+ File: |diff --git ).{1,300}$/gm
const MOST_NAMES = 400
/** The marker, the label and the message's frame. */
export const FRAME_TOKENS = 40
/** Of a result's names, about this share is in sight nowhere else, and so ends up in its stub. */
const SHARE_OF_NAMES_KEPT = 0.45

export function previewOf(entry: HistoryEntry, chars: number): string {
  const start = factsOf(entry)
    .lines.slice(0, chars)
    .join('\n')
    .slice(0, chars * 4)
  return chars === 0 ? '' : opening(withoutColours(start).replaceAll('\0', '').trim(), chars)
}

/** The start of a source file says less than the call that names it. */
export function previewSize(entry: HistoryEntry, liveness: Liveness, chars: number): number {
  const { viewed, content } = factsOf(entry)
  return liveness === 'dead' || (viewed.length > 0 && content === 'code') ? 0 : chars
}

/** The error lines, and for a command that reports in words, its last line, which most often says how it went. */
function outcomeOf(entry: HistoryEntry): string[] {
  const facts = factsOf(entry)
  const last =
    facts.command !== undefined &&
    facts.viewed.length === 0 &&
    !['diff', 'listing', 'json', 'code'].includes(facts.content)
      ? facts.lines.findLast(line => line.trim() !== '')
      : undefined
  const lines = [...errorLinesOf(facts).slice(0, MOST_ERROR_LINES), ...(last ? [withoutColours(last).trim()] : [])]
  return [...new Set(lines)].map(line => opening(line.replaceAll('\0', ''), LINE_CHARS))
}

function tokensOfNames(names: readonly string[]): number {
  return names.slice(0, MOST_NAMES).reduce((sum, name) => sum + 1 + name.length / 5, 0) * SHARE_OF_NAMES_KEPT
}

const likelyFactTokens = perItem(
  (entry: HistoryEntry) => tokensOfNames(namesIn(entry)) + outcomeOf(entry).join('\n').length / 3.5,
)

/** About how many tokens a stub will have. Writing it costs too much to do for every candidate at every request. */
export function likelyStubTokens(entry: HistoryEntry, previewChars: number, withFacts: boolean): number {
  return FRAME_TOKENS + previewChars / 3.5 + (withFacts ? likelyFactTokens(entry) : 0)
}

export function likelyArgumentStubTokens(entry: HistoryEntry, argument: ShownArgument): number {
  return FRAME_TOKENS + tokensOfNames(namesInArgument(entry, argument))
}

/**
 * Stubs that keep outcome, error lines and names. A name that stays in sight elsewhere is left out; if that place is
 * pruned later, its stub picks the name up.
 */
export function stubsWithFacts(
  batch: readonly Candidate[],
  entries: readonly HistoryEntry[],
  timeline: Timeline,
  previewChars: number,
  locale: Locale,
  why: (member: Candidate) => string,
): StubEdit[] {
  const { holders, inStubs } = nameIndexOf(entries, timeline)
  const leaving = new Set(batch.map(({ index, argument }) => argument ?? index))
  const staysShown = (holder: number): boolean => isInSight(entries[holder] as HistoryEntry) && !leaving.has(holder)
  const staying = entries.flatMap(entry =>
    (entry.arguments ?? []).flatMap(argument => (leaving.has(argument) ? [] : namesInArgument(entry, argument))),
  )
  const elsewhere = new Set(staying)
  const isInSightElsewhere = (name: string): boolean =>
    elsewhere.has(name) ||
    inStubs.get(name)?.some(holder => !leaving.has(holder)) ||
    holders.get(name)?.findLast(staysShown) !== undefined
  const listOf = (all: readonly string[], shown: string): string[] => {
    const own = all.filter(name => !isInSightElsewhere(name) && !shown.includes(name)).slice(0, MOST_NAMES)
    const parts = new Set(own.flatMap(name => (name.includes('.') ? name.split('.') : [])))
    for (const name of [...own, ...parts]) elsewhere.add(name)
    const names = own.filter(name => !parts.has(name))
    return names.length > 0 ? [say(locale, 'Names found only here: ', '仅见于此处的名称：') + names.join(' ')] : []
  }
  const stubOf = ({ index, argument, lines, liveness, isBare }: Candidate): StubEdit => {
    if (isBare) return { form: 'stub', index, preview: '' }
    const entry = entries[index] as HistoryEntry
    if (argument) {
      const files = [...new Set(argument.text.match(PATCHED_FILE))].join('\n')
      const facts = [files, ...listOf(namesInArgument(entry, argument), files)].join('\n')
      return { form: 'stub', index, argument: argument.field, preview: '', facts }
    }
    const preview = previewOf(entry, lines ? 0 : previewSize(entry, liveness, previewChars))
    const shown = lines?.flatMap(([from, to]) => factsOf(entry).lines.slice(from, to)).join('\n') ?? preview
    const outcome = outcomeOf(entry).filter(line => !withoutColours(shown).includes(line.replace(/…$/, '')))
    const facts = [...outcome, ...listOf(namesIn(entry), [shown, ...outcome].join('\n'))].join('\n')
    return { form: 'stub', index, preview, facts, ...(lines && { lines }) }
  }
  return batch
    .toReversed()
    .map(member => ({ ...stubOf(member), reason: why(member) }))
    .reverse()
}
