import { addTo } from '../base/groups.js'
import { digestOf, shorten } from '../base/text.js'
import { fold, termsOf } from '../content/words/terms.js'
import type { Attempt } from '../contract/attempt.js'
import { isFault } from '../contract/attempt.js'
import type { Route } from '../contract/route.js'
import type { Candidate, Passage } from '../contract/strategies/anchors.js'
import { WEIGHTS } from '../contract/strategies/anchors.js'
import { askEach } from '../gate/ask-each.js'
import { demand } from '../gate/rejection.js'
import type { Runtime } from '../state/runtime.js'
import type { Line } from './book.js'
import { confirmed } from './confirmations.js'
import type { Heard } from './passages.js'
import { CODE_BLOCK } from './sentences.js'

export interface Gathered {
  /** In the order in which they were said: all of the user's, and of other voices those that an extractor chose. */
  readonly lines: readonly Line[]
  /** The user's anchors that the hidden text holds. */
  readonly met: ReadonlySet<string>
  readonly attempts: readonly Attempt[]
  /** By a line's id, the sentences in which the assistant answered that it has changed something. */
  readonly confirmations: ReadonlyMap<number, readonly string[]>
}

export interface Sources {
  readonly heard: readonly Heard[]
  readonly manual: readonly string[]
  readonly route: Route
  readonly faults: ReadonlyMap<string, number>
  /** The number of the first line. */
  readonly firstId: number
}

/** It only keeps the conversation going. */
const FILLER =
  /^(?:[\s\p{P}\p{S}]|好[的了]?|嗯|哦|啊|行|可以|对|是的|收到|谢谢|继续|接着|哈|吧|\b(?:ok(?:ay)?|yes|yep|yeah|sure|right|good|great|fine|thanks|thank you|please|go(?: on| ahead)?|continue|proceed|next|hi|hello)\b){0,40}$/u
const QUESTION_CHARS = 160
/** A longer answer says what it is about. */
const SHORT_ANSWER = 40

/** Asks every extractor, and adds up their weights for each sentence. */
export async function gather(sources: Sources, runtime: Runtime): Promise<Gathered> {
  const { heard, manual, route, faults } = sources
  const passages = heard.map(({ passage }) => passage)
  const input = Object.freeze({
    passages: Object.freeze(passages),
    manual: Object.freeze([...manual]),
    minAnchorLength: runtime.policy.minAnchorLength,
  })
  const weights = new Map<number, Map<string, number>>()
  const met = new Set<string>()
  const tries = await askEach(runtime.strategies.active('anchors', { route }), {
    faults,
    deadlineMs: runtime.policy.deadlineMs,
    texts: () => [...passages.map(({ text }) => text), ...manual],
    ask: ({ strategy, context }) => strategy.extract(input, context),
    take(candidates: readonly Candidate[]): undefined {
      for (const candidate of candidates) check(candidate, passages, manual)
      const counted = new Set<string>()
      // Of one extractor's weights for a sentence, the highest counts.
      for (const { passage: index, text, weight, manual: anchor } of candidates.toSorted(
        (a, b) => b.weight - a.weight,
      )) {
        const passage = passages[index] as Passage
        if (passage.hidden && anchor !== undefined) met.add(anchor)
        if (!passage.hidden || anchor !== undefined || passage.voice === 'reference') continue
        const sentence = sentenceAround(text, passage) ?? text
        if (counted.has(`${index} ${sentence}`)) continue
        counted.add(`${index} ${sentence}`)
        const sums = weights.get(index) ?? new Map<string, number>()
        weights.set(index, sums.set(sentence, (sums.get(sentence) ?? 0) + weight))
      }
    },
  })
  const lines: Line[] = []
  const confirmations = new Map<number, string[]>()
  for (const [index, { passage }] of heard.entries()) {
    const { voice, source, item, hidden } = passage
    if (!hidden || voice === 'reference') continue
    const question = questionBefore(heard, index)
    const common = {
      voice,
      message: sources.firstId + lines.length,
      ...(source !== undefined && { source }),
      ...(question !== undefined && { question: shorten(question, QUESTION_CHARS) }),
      ...(item.role === 'tool' && { from: digestOf(item.text).slice(0, 16) }),
    }
    for (const { text, weight, gap } of unitsOf(heard[index] as Heard, weights.get(index) ?? new Map())) {
      // The user was asked for an answer, so it is a decision, whatever its words.
      const least = question !== undefined && weight > WEIGHTS.question ? WEIGHTS.premise : -Infinity
      lines.push({
        ...common,
        id: sources.firstId + lines.length,
        text,
        weight: Math.max(least, weight),
        ...(gap !== undefined && { gap }),
      })
    }
    if (voice === 'user')
      for (const [id, sentence] of confirmed(lines.slice(common.message - sources.firstId), heard, index))
        addTo(confirmations, id, sentence)
  }
  return { lines, met, confirmations, attempts: tries.filter(isFault) }
}

export const isFiller = (text: string): boolean => FILLER.test(fold(text))

function questionBefore(heard: readonly Heard[], index: number): string | undefined {
  const { passage, question } = heard[index] as Heard
  if (question !== undefined || passage.voice !== 'user' || passage.text.length > SHORT_ANSWER) return question
  const before = heard[index - 1]?.passage
  const asked = before?.voice === 'assistant' ? before.sentences.at(-1) : undefined
  // "Shall I go on?" is answered and done with.
  const asksForChoice = /还是|哪|几|多少|什么|谁|\b(?:which|what|who|where|when|how (?:many|much|long)|or)\b/i
  return asked && /[?？]$/.test(asked) && asksForChoice.test(asked) && termsOf(passage.text).size > 0
    ? asked
    : undefined
}

interface Unit {
  readonly text: string
  readonly weight: number
  readonly gap?: string | undefined
}

/** A passage's statements in order, each with its weight. A paste is one statement, and so is a block of code. */
function unitsOf({ passage, question, isBinding }: Heard, weights: ReadonlyMap<string, number>): Unit[] {
  const { text, sentences, voice } = passage
  const spans: { from: number; to: number; weight: number }[] = []
  let cursor = 0
  for (const sentence of sentences) {
    const from = text.indexOf(sentence, cursor)
    if (from === -1) continue
    cursor = from + sentence.length
    const weight = weights.get(sentence) ?? (voice === 'user' ? 0 : -Infinity)
    const isTaken =
      voice === 'user'
        ? question !== undefined || !isFiller(sentence)
        : weight >= (isBinding ? -WEIGHTS.premise / 2 : WEIGHTS.premise)
    if (isTaken) spans.push({ from, to: cursor, weight })
  }
  for (const { index, 0: block } of voice === 'user' ? text.matchAll(CODE_BLOCK) : [])
    spans.push({ from: index, to: index + block.length, weight: WEIGHTS.pasted })
  const joined: typeof spans = []
  for (const span of spans.sort((a, b) => a.from - b.from)) {
    const last = joined.at(-1)
    if (last && isPaste(last) && isPaste(span)) last.to = Math.max(last.to, span.to)
    else joined.push(span)
  }
  const known = new Set(sentences)
  // An extractor may point at words outside any sentence, such as a line of code.
  const others = [...weights].filter(([words, weight]) => !known.has(words) && weight >= WEIGHTS.premise)
  const units = joined.map(({ from, to, weight }, nth): Unit => {
    const gap = nth === 0 ? undefined : text.slice(joined[nth - 1]?.to, from)
    return { text: text.slice(from, to), weight, gap: gap !== undefined && /^ {0,2}$/.test(gap) ? gap : undefined }
  })
  return [...units, ...others.map(([words, weight]) => ({ text: words, weight }))]
}

export const isPaste = ({ weight }: Pick<Line, 'weight'>): boolean => weight < WEIGHTS.question * 1.5

const lookups = new WeakMap<Passage, { readonly found: Map<string, string | undefined>; last: number }>()

/** Extractors go through a passage in order, so the search starts where the last one ended. */
function sentenceAround(words: string, passage: Passage): string | undefined {
  const { sentences } = passage
  const lookup = lookups.get(passage) ?? { found: new Map(sentences.map(sentence => [sentence, sentence])), last: 0 }
  lookups.set(passage, lookup)
  for (let step = 0; step < sentences.length && !lookup.found.has(words); step++) {
    const index = (lookup.last + step) % sentences.length
    if (!sentences[index]?.includes(words)) continue
    lookup.found.set(words, sentences[index])
    lookup.last = index
  }
  return lookup.found.get(words)
}

function check(
  { passage, text, weight, manual }: Candidate,
  passages: readonly Passage[],
  list: readonly string[],
): void {
  const source = passages[passage]
  demand(
    typeof text === 'string' && source && (sentenceAround(text, source) !== undefined || source.text.includes(text)),
    'it quotes words that are not in the passage',
  )
  demand(Number.isFinite(weight), 'a candidate has no weight')
  demand(manual === undefined || list.includes(manual), "it marks a candidate that is not on the user's list")
}
