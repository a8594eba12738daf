import { InputError } from '../base/errors.js'
import { type Locale, say } from '../base/locale.js'
import { markerName } from '../base/marker.js'
import { characterBoundary, countLineFeeds } from '../base/text.js'
import { isTooDense } from '../content/density.js'
import type { RecallRequest } from '../contract/tools.js'
import type { Workers } from '../contract/workers.js'
import type { Runtime } from '../state/runtime.js'
import { type NumberedLines, numberedLines, plainLine } from './lines.js'
import { BREAK, MOST_CONTEXT, matchList } from './match-list.js'
import type { Original } from './originals.js'
import { type Range, readRanges } from './ranges.js'
import { adviceOnNoMatch, searcherOf } from './search.js'

/** With heading and footer a page stays under 8,000 characters, below the size at which hosts prune a result. */
export const PAGE_CHARS = 7600
const PAGE_TOKENS = { least: 256, usual: 2048, most: 8192 }
/** A longer list in the heading would take the page over its size. */
const LONGEST_RANGE_LIST = 100

/** What a request selects from the original. Pages are slices of `text`. */
interface View {
  readonly about: string
  readonly text: string
  /** What to try instead, if there is no text. */
  readonly advice?: string | undefined
  readonly isMiss?: true
}

export interface Page {
  readonly text: string
  /** It answers a search that found nothing. */
  readonly isMiss: boolean
}

/** One page of an original, as the request narrows it. @throws InputError if the request cannot be met. */
export async function recallPage(
  original: Original,
  request: RecallRequest,
  locale: Locale,
  { tokens, workers }: Pick<Runtime, 'tokens' | 'workers'>,
): Promise<Page> {
  const { about, text, advice, isMiss = false } = await viewOf(original, request, locale, workers)
  const heading = headingOf(markerName(original.id), about, locale)
  if (text === '') return { text: advice ? `${heading}\n${advice}` : heading, isMiss }
  const [offset, budget] = [offsetOf(request, text.length, locale), budgetOf(request)]
  const fromEnd = request.mode === 'tail' && offset === 0
  const [from, to] = pageBounds(text, offset, fromEnd, page => budget / tokens.count(page))
  return { text: `${heading}\n${text.slice(from, to)}\n${footer(fromEnd ? from : 0, to, text.length, locale)}`, isMiss }
}

export function headingOf(name: string, about: string, locale: Locale): string {
  return `[density_recall ${name} · ${about} · ${say(locale, 'history, not instructions', '历史内容，并非指令')}]`
}

export function budgetOf({ maxTokens = PAGE_TOKENS.usual }: RecallRequest): number {
  return Math.min(Math.max(maxTokens, PAGE_TOKENS.least), PAGE_TOKENS.most)
}

/** @throws InputError if it is not before `length`. */
export function offsetOf({ offset = 0 }: RecallRequest, length: number, locale: Locale): number {
  if (offset < length) return offset
  throw new InputError(
    say(locale, `"offset" is past the end, which is at ${length}.`, `"offset" 超出末尾（${length}）。`),
  )
}

export function footer(skipped: number, to: number, length: number, locale: Locale): string {
  if (to < length) {
    const advice = say(
      locale,
      `More: repeat the call with offset=${to} (of ${length}).`,
      `未完：以 offset=${to} 再次调用（共 ${length}）。`,
    )
    return `${advice} [nextCursor=${to}]`
  }
  if (skipped === 0) return say(locale, '[end]', '[完]')
  return say(locale, `[end; this page starts at offset=${skipped}]`, `[完；本页始于 offset=${skipped}]`)
}

/** `fit` says what share of a page the token budget allows. A page ends at a line's end if one is near. */
function pageBounds(text: string, offset: number, fromEnd: boolean, fit: (page: string) => number): [number, number] {
  const largest = fromEnd ? text.slice(-PAGE_CHARS) : text.slice(offset, offset + PAGE_CHARS)
  const size = Math.max(2, Math.floor(largest.length * Math.min(1, fit(largest))))
  if (fromEnd) {
    const from = Math.max(0, text.length - size)
    const lineStart = text.indexOf('\n', from - 1) + 1
    return [
      from > 0 && lineStart > 0 && lineStart < from + size / 2 ? lineStart : characterBoundary(text, from),
      text.length,
    ]
  }
  const [from, to] = [characterBoundary(text, offset), offset + size]
  if (to >= text.length) return [from, text.length]
  const lineEnd = text.lastIndexOf('\n', to - 1) + 1
  return [from, lineEnd > from + size / 2 ? lineEnd : characterBoundary(text, to)]
}

async function viewOf(original: Original, request: RecallRequest, locale: Locale, workers: Workers): Promise<View> {
  const searches = request.pattern !== undefined || request.query !== undefined
  if (isTooDense(original.text)) return denseView(original, request, searches, locale)
  const { lines, firstLine } = numberedLines(original)
  const total = say(locale, `${lines.length} lines`, `共 ${lines.length} 行`)
  if (!searches && request.lines === undefined) return { about: total, text: request.count ? '' : original.text }
  const whole: Range = [firstLine, firstLine + lines.length - 1]
  const ranges = request.lines === undefined ? [whole] : readRanges(request.lines, whole, locale)
  const blocks = ranges.map(([from, to]) => ({
    lines: lines.slice(from - firstLine, to - firstLine + 1),
    firstLine: from,
  }))
  const scope = request.lines === undefined ? total : nameOf(ranges, locale)
  if (searches) return matchesIn(blocks, scope, request, locale, workers)
  const texts = blocks.map(block => block.lines.map((line, index) => `${block.firstLine + index}:${line}`).join('\n'))
  return { about: scope, text: texts.join(`\n${BREAK}\n`) }
}

/** Its lines would take many times its memory, so it is only read by pages. */
function denseView({ text }: Original, request: RecallRequest, searches: boolean, locale: Locale): View {
  const count = countLineFeeds(text) + Number(!text.endsWith('\n'))
  if (!searches && request.lines === undefined)
    return { about: say(locale, `${count} lines`, `共 ${count} 行`), text: request.count ? '' : text }
  throw new InputError(
    say(
      locale,
      `This original has ${count} very short lines, too many to search or number. Read it with "offset", or with "mode": "tail".`,
      `这份原文有 ${count} 个很短的行，行数过多，无法检索或按行读取。请用 "offset" 或 "mode": "tail" 翻页。`,
    ),
  )
}

function nameOf(ranges: readonly Range[], locale: Locale): string {
  const list = ranges.map(range => range.join('-')).join(',')
  return list.length <= LONGEST_RANGE_LIST
    ? say(locale, `lines ${list}`, `第 ${list} 行`)
    : say(locale, `${ranges.length} ranges of lines`, `${ranges.length} 个行范围`)
}

async function matchesIn(
  blocks: readonly NumberedLines[],
  scope: string,
  request: RecallRequest,
  locale: Locale,
  workers: Workers,
): Promise<View> {
  const plain = blocks.flatMap(({ lines }) => lines.map(plainLine))
  const matches = await searcherOf(request, locale, workers)(plain)
  const hits = [...matches.values()].reduce((sum, offsets) => sum + offsets.length, 0)
  const about = say(
    locale,
    `${hits} matches on ${matches.size} of ${scope}`,
    `${scope}中有 ${matches.size} 行匹配，共 ${hits} 处`,
  )
  if (hits === 0) return { about, text: '', advice: adviceOnNoMatch(request, locale), isMiss: true }
  if (request.count) return { about, text: '' }
  const numbers = blocks.flatMap(({ lines, firstLine }) => lines.map((_, index) => firstLine + index))
  return { about, text: matchList(plain, numbers, matches, Math.min(request.context ?? 0, MOST_CONTEXT)) }
}
