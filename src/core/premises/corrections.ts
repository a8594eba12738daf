import { addTo } from '../base/groups.js'
import { withDigits } from '../content/words/numerals.js'
import { fold, type Terms, termsOf, totalWeight } from '../content/words/terms.js'
import { BACK_REFERENCE, CONCESSION, NEGATION, QUALIFIER, REPLACEMENT, WITHDRAWAL } from '../content/words/turns.js'
import { WEIGHTS } from '../contract/strategies/anchors.js'
import type { Line } from './book.js'
import { isPaste } from './gather.js'
import { type Said, Topics } from './topics.js'

// A needless link costs a line of the budget, and a missing one revives a withdrawn rule. So in doubt there is a link.

export interface Links {
  /** By a line's id, the lines that it may not be carried without. */
  readonly needs: ReadonlyMap<number, readonly number[]>
  /** By a line's id, the later lines that very likely replace it. */
  readonly replacedBy: ReadonlyMap<number, readonly number[]>
  /** The lines that take something back in so many words, whether or not it was found. */
  readonly withdrawals: ReadonlySet<number>
  /** The lines that sound like a change, of something that shares no word with them. */
  readonly strays: ReadonlySet<number>
}

/** Shared weight: one rare word or two characters make a topic, and twice that is hardly chance. */
const SHARED = { topic: 1.3, sure: 2.6 }
/** Of the lines that share a topic with a change, those count that share nearly as much as the best. */
const NEARLY_BEST = 0.6
const MOST_TARGETS = 4
/** A withdrawal of less weight says too little to name what holds instead. */
const BRIEF = 16
/** With no word of change, two statements are about the same thing if they share so much of the shorter. */
const SAME_SUBJECT = 0.45

/** A later line comes back to a rule if so much of it is the rule's rare words. */
const COMES_BACK = 0.1

/** What a number counts. The commonest measure words, and "one" as an article, say nothing. */
const UNIT = /(?:[2-9]|\d\d) ?(?![个些下样种条点]|(?:and|the|for|but|with)\b)([a-z]{3,4}|[\u4e00-\u9fff])/g

/** What is known of the lines besides their words. */
export interface Evidence {
  /** Lines that may be older than they seem. They are linked only if they say that they change something. */
  readonly unplaced?: ReadonlySet<number> | undefined
  /** By a line's id, the sentences in which the assistant answered that it has changed something. */
  readonly confirmations?: ReadonlyMap<number, readonly string[]> | undefined
  isSummarized?(line: Line): boolean
}

/** Finds for each line the later ones that change it. */
export function linksAmong(lines: readonly Line[], { unplaced, confirmations, isSummarized }: Evidence = {}): Links {
  const [needs, replacedBy] = [new Map<number, number[]>(), new Map<number, number[]>()]
  const [withdrawals, strays] = [new Set<number>(), new Set<number>()]
  const all = lines
    .filter(line => !isPaste(line))
    .map(line => ({
      line,
      text: fold(line.text),
      terms: termsOf(`${line.question ?? ''} ${line.text}`),
    }))
  const topics = new Topics(all)
  const link = (old: Line, change: Line, isSure: boolean): void => {
    addTo(needs, old.id, change.id)
    if (isSure) addTo(replacedBy, old.id, change.id)
  }

  for (const [nth, said] of all.entries()) {
    const { line, text, terms } = said
    const beside = (step: number): Said | undefined =>
      all[nth + step]?.line.message === line.message ? all[nth + step] : undefined
    const [before, after] = [beside(-1), beside(1)]
    for (const id of line.changedBy ?? []) link(line, { ...line, id }, true)
    for (const id of line.linked ?? []) addTo(needs, line.id, id)
    // A very long sentence was cut at its commas.
    const goesOn = line.gap !== undefined && before?.text.endsWith(',')
    if (before && (goesOn || QUALIFIER.test(text))) link(before.line, line, false)
    if (before && (goesOn || BACK_REFERENCE.test(text))) addTo(needs, line.id, before.line.id)

    if (line.voice === 'user' || line.voice === 'assistant') {
      const withdraws = line.voice === 'user' && WITHDRAWAL.test(text)
      const isChange = withdraws || (line.voice === 'user' && REPLACEMENT.test(text))
      // "Change of plan." and "Scrap Saturday." leave it to the next sentence to say what holds.
      const isSequel = before !== undefined && withdrawals.has(before.line.id) && line.weight > WEIGHTS.question
      const matches = topics.sharing(terms)
      const best = matches[0]?.shared ?? 0
      for (const [rank, { other, shared }] of matches.entries()) {
        const isTarget = (isChange || isSequel) && rank < MOST_TARGETS && shared >= best * NEARLY_BEST
        const isSure =
          isTarget &&
          isChange &&
          shared === best &&
          (shared >= SHARED.sure || bothCount(other, said)) &&
          differ(other, said, withdraws)
        // A summary most often has the new and drops the old, and two figures for one rare thing are seldom both true.
        const seemsToReplace = (): boolean =>
          rank < MOST_TARGETS &&
          (isSummarized?.(line) || (bothCount(other, said) && shared >= SHARED.sure)) &&
          other.line.message !== line.message &&
          topics.rareShare(terms, other) > 0
        if (isTarget || (!unplaced?.has(line.id) && (restates(other, said) || seemsToReplace())))
          link(other.line, line, isSure)
      }
      if (withdraws) withdrawals.add(line.id)
      if (best < SHARED.sure && (isChange || (line.voice === 'user' && CONCESSION.test(text)))) strays.add(line.id)
      if (withdraws && after && after.line.weight > WEIGHTS.question && totalWeight(terms) < BRIEF)
        link(line, after.line, false)
      // "Scratch that" names nothing, so it is about what was said last.
      if (withdraws && (best < SHARED.topic || totalWeight(terms) < BRIEF / 2))
        for (const last of saidLast(all, nth)) link(last.line, line, false)
    }
    topics.add(said)
  }
  for (const [old, later] of comebacks(all, { unplaced, confirmations })) addTo(needs, old, later)
  return { needs, replacedBy, withdrawals, strays }
}

/**
 * Most changes of mind are not announced: the user just speaks of the thing again, or the assistant names it in its
 * answer. So by each rule's id, this gives the later line that is most about it.
 */
function comebacks(lines: readonly Said[], { unplaced, confirmations }: Evidence): Map<number, number> {
  const all = lines.map(withUnits)
  const topics = new Topics(all)
  const closest = new Map<number, { id: number; share: number }>()
  for (const said of all) {
    const { id, voice, message, weight } = said.line
    const counts = voice === 'user' && weight > WEIGHTS.question && !unplaced?.has(id)
    const wordings: Terms[] = counts ? [said.terms, ...(confirmations?.get(id) ?? []).map(termsOf)] : []
    for (const terms of wordings)
      for (const { other } of topics.sharing(terms)) {
        const share = other.line.message === message ? 0 : topics.rareShare(terms, other)
        if (share >= (closest.get(other.line.id)?.share ?? COMES_BACK)) closest.set(other.line.id, { id, share })
      }
    if (weight >= WEIGHTS.premise) topics.add(said)
  }
  return new Map([...closest].map(([old, { id }]) => [old, id]))
}

/** "Pages" may be a common word where a number of pages is rare. */
function withUnits(said: Said): Said {
  const units = [...withDigits(said.text).matchAll(UNIT)].map(([, unit]) => [`per ${unit}`, SHARED.topic] as const)
  return units.length === 0 ? said : { ...said, terms: new Map([...said.terms, ...units]) }
}

const numbersOf = ({ terms }: Said): string[] => [...terms.keys()].filter(term => term.startsWith('#'))

const bothCount = (a: Said, b: Said): boolean => numbersOf(a).length > 0 && numbersOf(b).length > 0

function differ(old: Said, change: Said, withdraws: boolean): boolean {
  const hasOtherNumber = numbersOf(old).length > 0 && numbersOf(change).some(number => !old.terms.has(number))
  return withdraws || hasOtherNumber || NEGATION.test(old.text) !== NEGATION.test(change.text)
}

/** The same thing is said again in part, which may be a change that no word announces. */
function restates(old: Said, later: Said): boolean {
  if (later.line.weight < -WEIGHTS.premise || old.line.message === later.line.message) return false
  const words = ({ terms }: Said): [string, number][] => [...terms].filter(([term]) => !term.startsWith('#'))
  const sum = (terms: [string, number][]): number => terms.reduce((total, [, weight]) => total + weight, 0)
  const shared = sum(words(old).filter(([term]) => later.terms.has(term)))
  const least = bothCount(old, later) ? SHARED.topic : SHARED.sure
  return shared >= least && shared >= SAME_SUBJECT * Math.min(sum(words(old)), sum(words(later)))
}

/** The line before, or if this one opens its message, the last lines of the message before. */
function saidLast(all: readonly Said[], nth: number): Said[] {
  const last = all[nth - 1]
  if (!last || last.line.message === all[nth]?.line.message) return last ? [last] : []
  return all.slice(Math.max(0, nth - MOST_TARGETS), nth).filter(({ line }) => line.message === last.line.message)
}
