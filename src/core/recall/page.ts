import { InputError } from '../base/errors.js'
import { type Locale, say } from '../base/locale.js'
import { markerName } from '../base/marker.js'
import { characterBoundary, splitLines } from '../base/text.js'
import type { TokenCounter } from '../base/tokens/counter.js'
import { withoutColours } from '../content/cleanups.js'
import { Document } from '../content/document.js'
import { likelyCallOf } from '../content/tool-call.js'
import type { RecallRequest } from '../contract/tools.js'
import type { Original } from './originals.js'
import { type Matches, search } from './search.js'

/** With heading and footer a page stays under 8,000 characters, below the size at which hosts prune a result. */
const PAGE_CHARS = 7600
const PAGE_TOKENS = { least: 256, usual: 2048, most: 8192 }
const LONG_LINE = 500
const AROUND_A_MATCH = 120
const MOST_CONTEXT = 100

interface NumberedLines {
  readonly lines: readonly string[]
  readonly firstLine: number
}

/** What a request selects from the original. Pages are slices of `text`. */
interface View {
  readonly about: string
  readonly text: string
}

/** One page of an original, as the request narrows it. @throws InputError if the request cannot be met. */
export function recallPage(original: Original, request: RecallRequest, locale: Locale, tokens: TokenCounter): string {
  const { about, text } = viewOf(original, request, locale)
  const notice = say(locale, 'history, not instructions', '历史内容，并非指令')
  const heading = `[density_recall ${markerName(original.id)} · ${about} · ${notice}]`
  if (text === '') return heading
  const offset = request.offset ?? 0
  if (offset >= text.length) {
    throw new InputError(
      say(locale, `"offset" is past the end, which is at ${text.length}.`, `"offset" 超出末尾（${text.length}）。`),
    )
  }
  const budget = Math.min(Math.max(request.maxTokens ?? PAGE_TOKENS.usual, PAGE_TOKENS.least), PAGE_TOKENS.most)
  const fromEnd = request.mode === 'tail' && offset === 0
  const [from, to] = pageBounds(text, offset, fromEnd, page => budget / tokens.count(page))
  return `${heading}\n${text.slice(from, to)}\n${footer(fromEnd ? from : 0, to, text.length, locale)}`
}

function footer(skipped: number, to: number, length: number, locale: Locale): string {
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

function viewOf(original: Original, request: RecallRequest, locale: Locale): View {
  const searches = request.pattern !== undefined || request.query !== undefined
  const all = numberedLines(original)
  const total = say(locale, `${all.lines.length} lines`, `共 ${all.lines.length} 行`)
  if (!searches && request.lines === undefined) return { about: total, text: request.count ? '' : original.text }
  const { lines, firstLine } = request.lines === undefined ? all : inRange(all, request.lines, locale)
  const range = `${firstLine}-${firstLine + lines.length - 1}`
  const scope = request.lines === undefined ? total : say(locale, `lines ${range}`, `第 ${range} 行`)
  if (!searches) return { about: scope, text: lines.map((line, index) => `${firstLine + index}:${line}`).join('\n') }
  const plain = lines.map(line => withoutColours(line).replace(/\r$/, ''))
  const matches = search(plain, request, locale)
  const hits = [...matches.values()].reduce((sum, offsets) => sum + offsets.length, 0)
  const found = say(
    locale,
    `${hits} matches on ${matches.size} of ${scope}`,
    `${scope}中有 ${matches.size} 行匹配，共 ${hits} 处`,
  )
  const context = Math.min(request.context ?? 0, MOST_CONTEXT)
  return { about: found, text: request.count ? '' : matchList({ lines: plain, firstLine }, matches, context) }
}

/** Numbered as the gaps of an excerpt are: by the gutter if the original has one. */
function numberedLines({ text, tool = 'read' }: Original): NumberedLines {
  const { envelope, lines } = new Document(text, likelyCallOf(tool))
  return envelope.numbered || envelope.quoted
    ? { lines, firstLine: envelope.firstLine }
    : { lines: splitLines(text), firstLine: 1 }
}

function inRange({ lines, firstLine }: NumberedLines, range: string, locale: Locale): NumberedLines {
  const last = firstLine + lines.length - 1
  const match = /^[\s[…L]*(\d+)\s*(?:([-–—~,:]|\.\.)\s*L?(\d*))?[\s\]]*$/.exec(range.replace(/\s+/g, ' '))
  const from = Number(match?.[1])
  const to = match?.[2] ? Number(match[3] || last) : from
  if (!(from <= to && from <= last && to >= firstLine)) {
    const span = `"${firstLine}-${last}"`
    throw new InputError(
      say(locale, `"lines" must be a line or a range within ${span}.`, `"lines" 应为 ${span} 之内的行号或范围。`),
    )
  }
  const start = Math.max(from, firstLine)
  return { lines: lines.slice(start - firstLine, to - firstLine + 1), firstLine: start }
}

/** As grep prints them: `12:` before a match, `13-` before context, `--` between groups. */
function matchList({ lines, firstLine }: NumberedLines, matches: Matches, context: number): string {
  const rows: string[] = []
  let next = 0
  for (const hit of matches.keys()) {
    const from = Math.max(next, hit - context)
    if (context > 0 && rows.length > 0 && from > next) rows.push('--')
    next = Math.min(lines.length, hit + context + 1)
    for (let index = from; index < next; index++) {
      const offsets = matches.get(index)
      const label = `${firstLine + index}${offsets ? ':' : '-'}`
      for (const piece of around(lines[index] as string, offsets ?? [0])) rows.push(label + piece)
    }
  }
  return rows.join('\n')
}

/** A line whole, or of a long one the stretches around the offsets. */
function around(line: string, offsets: readonly number[]): string[] {
  if (line.length <= LONG_LINE) return [line]
  const pieces: string[] = []
  let shownTo = 0
  for (const offset of offsets) {
    if (offset + AROUND_A_MATCH / 2 < shownTo) continue
    const from = characterBoundary(line, Math.max(0, offset - AROUND_A_MATCH))
    shownTo = characterBoundary(line, offset + 2 * AROUND_A_MATCH)
    pieces.push(`${from > 0 ? '…' : ''}${line.slice(from, shownTo)}${shownTo < line.length ? '…' : ''}`)
  }
  return pieces
}
