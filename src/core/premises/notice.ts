import type { Locale } from '../base/locale.js'
import { loadScripts } from '../content/words/terms.js'
import type { Policy } from '../contract/policy.js'
import type { Notice, Quote } from '../contract/warnings.js'
import type { Runtime } from '../state/runtime.js'
import type { Book, Line } from './book.js'
import { fill, type Limit } from './choose.js'
import { linksAmong } from './corrections.js'

/** Who reads a notice. */
export interface Reader {
  readonly locale: Locale
  readonly canRecall: boolean
  /** What stands in the user's role was written by the agent that started this one. */
  readonly isSubagent: boolean
}

/** The count of tokens is an estimate, which can be this much too low on short quotes. */
const MARGIN = 0.05

const budgetOf = ({ maxNoticeTokens }: Policy): number => maxNoticeTokens / (1 + MARGIN)

/** Lines that share a quote cost less than their sum, so more are tried, and `fitted` takes off what is too much. */
const SHARING = 1.1

/** A line's dash and quotation marks. */
const LINE = { tokens: 2, chars: 5 }

/** The user's anchors as lines, which stand before all that was said. */
export function anchorLines(anchors: readonly string[]): Line[] {
  return anchors.map((text, nth) => ({
    id: nth - anchors.length,
    text,
    voice: 'manual',
    message: nth - anchors.length,
    weight: 0,
  }))
}

/** Sentences of one message share a line, and those that followed each other share a quote. */
export function quotesOf(lines: readonly Line[]): Quote[] {
  const quotes: Quote[] = []
  let last: Line | undefined
  for (const line of lines.toSorted((a, b) => a.id - b.id)) {
    const { text, voice, source, question } = line
    const earlier = last?.message === line.message ? quotes.pop() : undefined
    const texts = [...(earlier?.texts ?? [])]
    const runsOn = earlier && line.gap !== undefined && last?.id === line.id - 1
    quotes.push({
      voice,
      source,
      question,
      texts: [...texts.slice(0, runsOn ? -1 : undefined), runsOn ? `${texts.at(-1)}${line.gap}${text}` : text],
    })
    last = line
  }
  return quotes
}

/** The limits on the lines of a notice whose other parts are `frame`. Anchors are cut only by a limit that the user has set. */
export function limitsOf(frame: Notice, anchors: readonly Line[], { policy, tokens, warnings }: Runtime): Limit[] {
  const empty = warnings.draft(frame)
  const wordsOf = ({ text, question = '' }: Line): string => JSON.stringify(question + text).slice(1, -1)
  const costs = new Map<Line, number>()
  const tokensOf = (line: Line): number => {
    const label = line.voice === 'user' && line.question === undefined ? 0 : line.voice === 'document' ? 4 : 8
    if (!costs.has(line)) costs.set(line, tokens.count(wordsOf(line)) + LINE.tokens + label)
    return costs.get(line) as number
  }
  const listed = anchors.reduce((sum, line) => sum + tokensOf(line), 0)
  return [
    {
      room: Math.max(0, budgetOf(policy) * SHARING - tokens.count(empty) - Math.min(listed, budgetOf(policy) / 2)),
      costOf: line => (line.voice === 'manual' ? 0 : tokensOf(line)),
    },
    { room: policy.maxAnchors ?? Infinity, costOf: () => 1 },
    {
      room: Math.max(0, (policy.maxNoticeChars ?? Infinity) - empty.length),
      costOf: line => wordsOf(line).length + LINE.chars,
    },
  ]
}

/** The notice for as many of the groups as its real text has room for. Returns those lines too. */
export function fitted(
  groups: readonly (readonly Line[])[],
  noticeOf: (lines: readonly Line[]) => Notice,
  { policy, tokens, warnings }: Runtime,
): { lines: Line[]; notice: Notice } {
  const anchors = groups.flat().filter(({ voice }) => voice === 'manual')
  const listed = tokens.count(warnings.draft(noticeOf(anchors)))
  // A long list of anchors leaves the user's words half of the budget, and the notice grows by the rest.
  const most = Math.max(budgetOf(policy), anchors.length > 0 ? listed + budgetOf(policy) / 2 : 0)
  for (let count = groups.length; ; count--) {
    const lines = groups.slice(0, count).flat()
    const notice = noticeOf(lines)
    const text = warnings.draft(notice)
    if (count === 0 || (text.length <= (policy.maxNoticeChars ?? Infinity) && tokens.count(text) <= most))
      return { lines, notice }
  }
}

/** The notice for the anchors, and for the lines that a book carries if there is one. Nothing is ranked anew. */
export async function plainNotice(
  occasion: Notice['occasion'],
  anchors: readonly string[],
  book: Book,
  reader: Reader,
  runtime: Runtime,
): Promise<Notice> {
  const listed = anchorLines(anchors)
  const wanted = [...listed, ...book.carried.flatMap(id => book.lines.filter(line => line.id === id))]
  const all = wanted.length + book.leftOut.length + book.beyond
  const { files, hasGap } = book
  const noticeOf = (lines: readonly Line[]): Notice => {
    return { ...reader, occasion, quotes: quotesOf(lines), leftOut: Math.max(0, all - lines.length), files, hasGap }
  }
  if (book.lines.length > 0) await loadScripts()
  const links = linksAmong(book.lines)
  const groups = fill(wanted, { lines: book.lines, links }, limitsOf(noticeOf([]), listed, runtime))
  return fitted(groups, noticeOf, runtime).notice
}

export const isEmpty = ({ quotes, leftOut, files }: Notice): boolean => quotes.length + leftOut + files.length === 0
