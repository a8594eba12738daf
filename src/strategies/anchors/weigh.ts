import type { Passage, Terms } from '../../core/kit.js'
import {
  fold,
  REPLACEMENT,
  sharedWeight,
  termsOf,
  totalWeight,
  WEIGHTS,
  WITHDRAWAL,
  withDigits,
} from '../../core/kit.js'
import * as cue from './cues.js'

// Each sign is a vote for or against a sentence being meant to last. Nothing here is fitted to data.

const VOTE = 0.5
/** With no sign either way. Two votes make a premise, and so does one with a phrase that another extractor finds. */
const PLAIN = 0.25
/** The words that introduce a quotation are part of its sentence. */
const LEAD_IN = 40
/** A line with output so near on both sides is output too. */
const NEAR = 3
const LONG_TEXT = 1500
/** Weights of terms: less than two words, and less than four. */
const SUBSTANCE = { thin: 3.4, short: 6.8 }
/** The assistant repeats so much of a sentence that it has just carried out. */
const ECHO = 0.45

/** The weight of each sentence of a passage by the user, a document or an earlier summary. */
export function weighSentences(passages: readonly Passage[], index: number): number[] {
  const { sentences, text: whole, voice } = passages[index] as Passage
  const isUser = voice === 'user'
  const reply = isUser ? replyTerms(passages, index) : new Map<string, number>()
  const foreign = isUser ? foreignSentences(whole, sentences) : new Set<number>()
  // A long text holds much that is no premise, and a summary is at second hand.
  const diluted = (whole.length > LONG_TEXT ? 2 : 0) + (voice === 'summary' ? 1 : 0)
  const lines =
    voice === 'document' ? whole.split('\n').filter(line => line.trim() !== '' && !line.startsWith('#')) : []
  const edges =
    lines.length > 2
      ? [lines[0], lines.at(-1)].flatMap(line =>
          line && line.length < LONG_TEXT && !/^\s*[-*|\d]/.test(line) ? line : [],
        )
      : []
  const headings = new Set(Array.from(whole.matchAll(/^#{1,6} +(.*)/gm), ([, title]) => title?.trim()))
  const folded = sentences.map(fold)
  // In a document, a table is as good as prose.
  const printed = folded.map(text => (text.startsWith('|') ? isUser : isPrinted(text)))
  const isAmidPrinted = (nth: number): boolean =>
    isUser &&
    !cue.BAN.test(folded[nth] as string) &&
    printed.slice(Math.max(0, nth - NEAR), nth).includes(true) &&
    printed.slice(nth + 1, nth + 1 + NEAR).includes(true) &&
    !cue.PERSONAL.test(folded[nth] as string)
  return sentences.map((sentence, nth) => {
    const text = folded[nth] as string
    if (printed[nth] || isAmidPrinted(nth)) return WEIGHTS.pasted
    // Summaries quote the user's old requests, which were carried out long ago.
    if (voice === 'summary' && /^["“]|["”]$/.test(sentence)) return WEIGHTS.pasted
    if (cue.QUESTION.test(text) && !cue.FIRM_RULE.test(text.replace(/[^,]*$/, ''))) return WEIGHTS.question
    // A document is written to state things, but its first and last lines greet and sign off.
    const setting = (voice !== 'document' ? 0 : edges.some(line => line.includes(sentence)) ? -1 : 1) - diluted
    const against = votesAgainst(text, reply, isUser)
    // A message that does nothing but state a thing was sent for the sake of that thing.
    const isAlone = isUser && sentences.length === 1 && against === 0 && cue.STATE.test(text)
    const weight = PLAIN + VOTE * (votesFor(text, isUser) + Number(isAlone) - against + setting)
    const isHeading = /:\**$/.test(text) || headings.has(sentence)
    const isQuoted = isUser && (/^[“「（(].*[”」）)]$/.test(sentence) || cue.READ_OUT.test(text))
    return foreign.has(nth) || isHeading || isQuoted
      ? Math.max(WEIGHTS.question, Math.min(weight, PLAIN) - 2)
      : Math.max(WEIGHTS.question + VOTE, weight)
  })
}

const count = (...signs: boolean[]): number => signs.filter(Boolean).length

function votesFor(text: string, isUser: boolean): number {
  const has = (pattern: RegExp): boolean => pattern.test(text)
  return count(
    has(cue.RULE) || has(cue.FIRM_RULE),
    has(cue.FIRM_RULE),
    has(cue.BAN),
    has(cue.BAN) && text.search(cue.BAN) === 0,
    has(cue.GENERAL),
    has(cue.STATE),
    has(cue.NAMING),
    has(cue.FLAG) || has(cue.REASON),
    cue.NUMBER.test(withDigits(text)),
    isUser && (has(WITHDRAWAL) || has(REPLACEMENT)) && !has(cue.REVISION),
  )
}

function votesAgainst(text: string, reply: Terms, isUser: boolean): number {
  const has = (pattern: RegExp): boolean => pattern.test(text)
  const terms = termsOf(text)
  const substance = totalWeight(terms)
  // "Never touch the billing folder" is short, and is an order, and the assistant may well repeat it.
  const isRule = has(cue.BAN) || (has(cue.FIRM_RULE) && !has(cue.REQUEST))
  return count(
    has(cue.REQUEST) && !isRule,
    has(cue.REQUEST),
    has(cue.REVISION) || (isUser && has(cue.AT_HAND) && !isRule),
    has(cue.SMALL_TALK),
    has(cue.SMALL_TALK) && !isRule,
    has(cue.HEDGE) || has(cue.PAST),
    has(cue.ANNOUNCEMENT) && !has(cue.NAMING),
    has(cue.PERSONAL) && !isRule,
    has(cue.OWN_DOINGS) && !isRule,
    has(cue.CASUAL) || (isUser && has(cue.VERDICT)),
    substance < SUBSTANCE.thin && !has(cue.BAN) && !has(cue.NAMING),
    substance < SUBSTANCE.short && !isRule && !has(cue.NAMING),
    sharedWeight(terms, reply) > substance * ECHO && !isRule,
  )
}

/** A sentence that names a path or a command is still a sentence, if most of it is words. */
function isPrinted(text: string): boolean {
  if (!cue.PASTED.test(text)) return false
  const words = text.match(/[\u4e00-\u9fff]{2}|(?<!\S)[a-z']{2,}[,.]?(?!\S)/g)?.length ?? 0
  return !(
    words >= 4 &&
    (cue.BAN.test(text) || /[\u4e00-\u9fff]{4}|\b(?:i|we|our|please|the)\b/.test(text)) &&
    !/^\W*(?:error|warn|fatal|\d{4}-)|\w: \w.*: /.test(text)
  )
}

/** The sentences of a message that the user only passes on: long quotations, and the lines after "here is what they wrote". */
function foreignSentences(whole: string, sentences: readonly string[]): Set<number> {
  const spans = [...whole.matchAll(/“[^“”]{50,}”|「[^「」]{50,}」|(?<!\S)"[^"]{90,}"/g)].map(
    ({ index, 0: quote }) => [index - LEAD_IN, index + quote.length - 1] as const,
  )
  const [first = '', ...rest] = whole.split(/(?<=\n)/)
  if (rest.length > 0 && cue.PASTE_AHEAD.test(fold(endOf(first)))) {
    // After a paste, the user most often has the last word.
    const last = rest.length > 1 && cue.PERSONAL.test(fold(rest.at(-1) as string)) ? (rest.at(-1) as string) : ''
    spans.push([first.length, whole.length - last.length])
  }
  spans.sort((a, b) => a[0] - b[0])
  const foreign = new Set<number>()
  let [cursor, next] = [0, 0]
  for (const [nth, sentence] of sentences.entries()) {
    cursor = Math.max(cursor, whole.indexOf(sentence, cursor))
    while ((spans[next]?.[1] ?? Infinity) <= cursor) next++
    if ((spans[next]?.[0] ?? Infinity) <= cursor) foreign.add(nth)
    cursor += sentence.length
  }
  return foreign
}

/** About the last sentence of a line. */
const endOf = (line: string): string => line.trim().slice(/[\u4e00-\u9fff]/.test(line) ? -24 : -100)

/** What the assistant wrote in answer to a message. */
function replyTerms(passages: readonly Passage[], index: number): Terms {
  const texts: string[] = []
  for (let at = index + 1; passages[at] && passages[at]?.voice !== 'user' && texts.length < 4; at++) {
    if (passages[at]?.voice === 'assistant') texts.push((passages[at] as Passage).text.slice(0, 2000))
  }
  return termsOf(texts.join('\n'))
}
