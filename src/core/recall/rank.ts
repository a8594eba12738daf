import { asPattern } from '../base/text.js'
import type { Found, Hit } from './hits.js'

/** So many hits of one result or message come before the next has its turn. */
const HITS_A_TURN = 3
const ROLES = ['user', 'assistant']
const MOST_WORDS = 16
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u
const WORD_CHARACTER = /[a-z0-9]/i

/** Best first: by `fit`, then in turns so that no long log buries the rest, then the user's words, then as they came. */
function ranked(hits: readonly Hit[], fit: (hit: Hit) => number): Hit[] {
  const taken = new Map<object, number>()
  return hits
    .map(hit => ({ hit, fit: fit(hit) }))
    .sort((a, b) => b.fit - a.fit)
    .map(({ hit, fit }) => {
      const nth = taken.get(hit.within) ?? 0
      taken.set(hit.within, nth + 1)
      const role = ROLES.indexOf(hit.role ?? '')
      return { hit, fit, turn: Math.floor(nth / HITS_A_TURN), voice: role === -1 ? ROLES.length : role }
    })
    .sort((a, b) => b.fit - a.fit || a.turn - b.turn || a.voice - b.voice)
    .map(({ hit }) => hit)
}

/** `port` fits "the port" better than "report". Of a pattern's match, only the start is judged. */
export function rankMatches(hits: readonly Hit[], query: string | undefined): Hit[] {
  const isEdge = (line: string, at: number): boolean =>
    !(WORD_CHARACTER.test(line[at - 1] ?? '') && WORD_CHARACTER.test(line[at] ?? ''))
  return ranked(hits, ({ line, offsets }) =>
    Number(offsets.some(at => isEdge(line, at) && isEdge(line, at + (query?.length ?? 0)))),
  )
}

/** The words of a query, as patterns. A name such as `ERR-17` or `a/b.ts` stays one word. */
export function wordsOf(query: string): string[] {
  const segmenter = new Intl.Segmenter('zh', { granularity: 'word' })
  const words = query
    .toLowerCase()
    .split(new RegExp(`[\\s，。、；：？！]+|(${UNSPACED.source}+)`, 'u'))
    .flatMap((run = '') => (UNSPACED.test(run) ? Array.from(segmenter.segment(run), part => part.segment) : [run]))
    .map(word => word.replace(/^["'(]+|["'),.:;?!]+$/g, ''))
    .filter(word => /[\p{L}\p{N}]/u.test(word))
  return [...new Set(words)]
    .slice(0, MOST_WORDS)
    .map(word => (WORD_CHARACTER.test(word[0] as string) ? '(?<![a-z0-9])' : '') + asPattern(word))
}

/** The lines that have at least half of the words, and of several at least two. The rarer a word, the more it counts. */
export function rankByWords(
  { hits, searched }: Found,
  words: readonly string[],
  read: (line: string) => string,
): Hit[] {
  const expressions = words.map(word => new RegExp(word, 'i'))
  const wordsOn = (line: string): RegExp[] => expressions.filter(word => word.test(line))
  const wordsIn = new Map(hits.map(hit => [hit, wordsOn(read(hit.line))]))
  const lines = new Map<RegExp, number>()
  for (const found of wordsIn.values()) for (const word of found) lines.set(word, (lines.get(word) ?? 0) + 1)
  const least = Math.max(Math.min(2, words.length), words.length / 2)
  return ranked(
    hits.filter(hit => (wordsIn.get(hit) ?? []).length >= least),
    hit =>
      (wordsIn.get(hit) ?? []).reduce((sum, word) => sum + Math.log(1 + searched.lines / (lines.get(word) ?? 1)), 0),
  )
}
