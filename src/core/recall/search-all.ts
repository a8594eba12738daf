import { InputError } from '../base/errors.js'
import { type Locale, say } from '../base/locale.js'
import { markerName } from '../base/marker.js'
import { shorten } from '../base/text.js'
import type { TokenCounter } from '../base/tokens/counter.js'
import { fold, loadScripts } from '../content/words/terms.js'
import type { RecallRequest } from '../contract/tools.js'
import type { Runtime } from '../state/runtime.js'
import { type Found, findHits, type Hit, type Scope } from './hits.js'
import { around, MOST_CONTEXT } from './match-list.js'
import { matchesOf } from './matches.js'
import { budgetOf, footer, headingOf, offsetOf, PAGE_CHARS } from './page.js'
import { rankByWords, rankMatches, wordsOf } from './rank.js'
import { adviceOnNoMatch, searcherOf } from './search.js'

const STRETCHES_OF_A_LINE = 3
const HAN = /\p{sc=Han}/u
const TOOL_CHARS = 40
const HITS_ELSEWHERE = 3
/** A search is a first look, and its answer stays in the history. */
const USUAL_TOKENS = 1024

type Services = Pick<Runtime, 'archive' | 'tokens' | 'workers'>

export interface Searched {
  readonly text: string
  readonly hits: number
  /** The session that holds the best hit. */
  readonly session: string | undefined
}

/** One page of what a search of all originals finds. Its offsets count hits. @throws InputError if the request cannot be met. */
export async function searchAll(
  scope: Scope,
  request: RecallRequest,
  locale: Locale,
  { archive, tokens, workers }: Services,
): Promise<Searched> {
  checkRequest(request, locale)
  const found = await findHits(scope, searcherOf(request, locale, workers), archive)
  const advice = found.hits.length === 0 ? adviceOnNoMatch(request, locale) : undefined
  const near = found.hits.length === 0 && !request.count ? await nearHits(scope, request, archive) : []
  const hits = near.length > 0 ? near : rankMatches(found.hits, literalOf(request))
  const rows = [headingOf('all', aboutOf(found, near.length, locale), locale), ...(advice ? [advice] : [])]
  if (hits.length > 0 && !request.count) {
    const offset = offsetOf(request, hits.length, locale)
    const page = pageOf(hits.slice(offset), request, tokens, PAGE_CHARS - (advice?.length ?? 0))
    rows.push(...page, footer(0, offset + page.length, hits.length, locale))
  }
  return { text: rows.join('\n'), hits: hits.length, session: hits[0]?.source.session }
}

/** For a search of one original that found nothing. The best hits come with it, since each call costs a request. */
export async function elsewhere(
  scope: () => Promise<Scope>,
  request: RecallRequest,
  locale: Locale,
  { archive, workers }: Services,
): Promise<string> {
  const found = await scope()
    .then(sessions => findHits(sessions, searcherOf(request, locale, workers), archive))
    // The question that was asked has its answer. A search of "all" will say what went wrong here.
    .catch(() => undefined)
  const count = found?.hits.length
  const inSession = count === undefined ? '' : say(locale, `, where ${count} lines match`, `，其中有 ${count} 行匹配`)
  const best = request.count ? [] : rankMatches(found?.hits ?? [], literalOf(request)).slice(0, HITS_ELSEWHERE)
  return [
    say(locale, `marker "all" searches the whole session${inSession}.`, `marker 填 "all" 可检索整个会话${inSession}。`),
    ...best.map(hit => written(hit, 0)),
  ].join('\n')
}

const literalOf = ({ pattern, query }: RecallRequest): string | undefined => (pattern === undefined ? query : undefined)

function checkRequest({ query, pattern, lines }: RecallRequest, locale: Locale): void {
  if (query === undefined && pattern === undefined)
    throw new InputError(
      say(
        locale,
        '"all" searches the whole session, and needs "query" or "pattern".',
        '"all" 用于检索整个会话，需要 "query" 或 "pattern"。',
      ),
    )
  if (lines !== undefined)
    throw new InputError(
      say(
        locale,
        '"lines" needs the marker of one original, and not "all".',
        '"lines" 需要某一份原文的标记，不能与 "all" 同用。',
      ),
    )
}

/** A model seldom remembers the exact words of what it can no longer see, or which Chinese script they were in. */
async function nearHits(scope: Scope, request: RecallRequest, archive: Services['archive']): Promise<Hit[]> {
  const query = literalOf(request) ?? ''
  const isChinese = HAN.test(query)
  if (isChinese) await loadScripts()
  const read = isChinese ? fold : (text: string): string => text
  const words = wordsOf(read(query))
  if (words.length < (isChinese ? 1 : 2)) return []
  const anyWord = new RegExp(words.join('|'), 'gi')
  return rankByWords(await findHits(scope, lines => matchesOf(lines.map(read), anyWord), archive), words, read)
}

function aboutOf({ hits, searched: { texts, tooDense }, unread }: Found, near: number, locale: Locale): string {
  const matches = hits.reduce((sum, { offsets }) => sum + offsets.length, 0)
  const sources = new Set(hits.map(({ source }) => source)).size
  return [
    say(
      locale,
      `${matches} matches on ${hits.length} lines, in ${sources} of ${texts} originals`,
      `${texts} 份原文中有 ${sources} 份、${hits.length} 行匹配，共 ${matches} 处`,
    ),
    near > 0 && say(locale, `${near} lines have some of the words`, `${near} 行含有其中部分词语`),
    tooDense > 0 &&
      say(locale, `${tooDense} more with too many lines to search`, `另有 ${tooDense} 份行数过多，未检索`),
    unread > 0 && say(locale, `${unread} more erased or missing`, `另有 ${unread} 份已抹除或丢失`),
  ]
    .filter(Boolean)
    .join(' · ')
}

/** Whole hits, as many as fit, and at least one. That one gives up context until it fits. */
function pageOf(hits: readonly Hit[], request: RecallRequest, tokens: TokenCounter, chars: number): string[] {
  const left = { chars, tokens: budgetOf({ ...request, maxTokens: request.maxTokens ?? USUAL_TOKENS }) }
  const fits = (text: string): boolean => text.length <= left.chars && tokens.count(text) <= left.tokens
  const page: string[] = []
  for (const hit of hits) {
    let context = Math.min(request.context ?? 0, MOST_CONTEXT)
    while (page.length === 0 && context > 0 && !fits(written(hit, context))) context >>= 1
    const text = written(hit, context)
    if (page.length > 0 && !fits(text)) break
    page.push(text)
    left.chars -= text.length + 1
    left.tokens -= tokens.count(text) + 1
  }
  return page
}

/** A hit opens with the arguments that recall it. */
function written({ source, index, line, offsets, role }: Hit, context: number): string {
  const { id, tool, lines, firstLine } = source
  const [from, to] = [Math.max(0, index - context), Math.min(lines.length - 1, index + context)]
  const origin = role ?? shorten((tool ?? '').replace(/\s+/g, ' '), TOOL_CHARS)
  const range = from === to ? firstLine + from : `${firstLine + from}-${firstLine + to}`
  const label = `${markerName(id)} lines=${range}${origin && ` (${origin})`}:`
  const shown = around(line, offsets).slice(0, STRETCHES_OF_A_LINE).join(' ')
  if (from === to) return `${label} ${shown}`
  const rows = lines
    .slice(from, to + 1)
    .map((text, nth) => firstLine + from + nth + (from + nth === index ? `:${shown}` : `-${around(text, [0])[0]}`))
  return [label, ...rows].join('\n')
}
