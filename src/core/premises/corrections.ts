import { addTo } from '../base/groups.js'
import { fold, sharedWeight, type Terms, termsOf, totalWeight } from '../content/words/terms.js'
import { BACK_REFERENCE, NEGATION, QUALIFIER, REPLACEMENT, WITHDRAWAL } from '../content/words/turns.js'
import { WEIGHTS } from '../contract/strategies/anchors.js'
import type { Line } from './book.js'
import { isPaste } from './gather.js'

// A needless link costs a line of the budget, and a missing one revives a withdrawn rule. So in doubt there is a link.

export interface Links {
  /** By a line's id, the lines that it may not be carried without. */
  readonly needs: ReadonlyMap<number, readonly number[]>
  /** By a line's id, the later lines that very likely replace it. */
  readonly replacedBy: ReadonlyMap<number, readonly number[]>
  /** The lines that take something back in so many words, whether or not it was found. */
  readonly withdrawals: ReadonlySet<number>
}

interface Said {
  readonly line: Line
  readonly text: string
  readonly terms: Terms
}

/** A term is looked up in so many of the latest lines that have it, which keeps the time in step with the input. */
const REACH = 24
/** Shared weight: one rare word or two characters make a topic, and twice that is hardly chance. */
const SHARED = { topic: 1.3, sure: 2.6 }
/** Of the lines that share a topic with a change, those count that share nearly as much as the best. */
const NEARLY_BEST = 0.6
const MOST_TARGETS = 4
/** A word in no more lines than this names one thing. */
const RARE = 3
/** A withdrawal of less weight says too little to name what holds instead. */
const BRIEF = 16
/** With no word of change, two statements are about the same thing if they share so much of the shorter. */
const SAME_SUBJECT = 0.45

/** Finds for each line the later ones that change it. An `unplaced` line may be older than it seems, and is linked only if it says that it changes something. */
export function linksAmong(
  lines: readonly Line[],
  unplaced: ReadonlySet<number> = new Set(),
  isSummarized: (line: Line) => boolean = () => false,
): Links {
  const [needs, replacedBy] = [new Map<number, number[]>(), new Map<number, number[]>()]
  const withdrawals = new Set<number>()
  const all = lines
    .filter(line => !isPaste(line))
    .map(line => ({
      line,
      text: fold(line.text),
      terms: termsOf(`${line.question ?? ''} ${line.text}`),
    }))
  const holders = new Map<string, Said[]>()
  const spread = new Map<string, number>()
  for (const { terms } of all) for (const term of terms.keys()) spread.set(term, (spread.get(term) ?? 0) + 1)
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
      const matches = sharing(terms, holders, spread)
      const best = matches[0]?.shared ?? 0
      for (const [rank, { other, shared }] of matches.entries()) {
        const isTarget = (isChange || isSequel) && rank < MOST_TARGETS && shared >= best * NEARLY_BEST
        const isSure =
          isTarget &&
          isChange &&
          shared === best &&
          (shared >= SHARED.sure || bothCount(other, said)) &&
          differ(other, said, withdraws)
        const sharesRareWord = (): boolean =>
          other.line.message !== line.message &&
          [...terms.keys()].some(term => isWord(term) && other.terms.has(term) && (spread.get(term) ?? 0) <= RARE)
        // A summary most often has the new and drops the old, and two figures for one rare thing are seldom both true.
        const seemsToReplace = (): boolean =>
          rank < MOST_TARGETS &&
          (isSummarized(line) || (bothCount(other, said) && shared >= SHARED.sure)) &&
          sharesRareWord()
        if (isTarget || (!unplaced.has(line.id) && (restates(other, said) || seemsToReplace())))
          link(other.line, line, isSure)
      }
      if (withdraws) withdrawals.add(line.id)
      if (withdraws && after && after.line.weight > WEIGHTS.question && totalWeight(terms) < BRIEF)
        link(line, after.line, false)
      // "Scratch that" names nothing, so it is about what was said last.
      if (withdraws && (best < SHARED.topic || totalWeight(terms) < BRIEF / 2))
        for (const last of saidLast(all, nth)) link(last.line, line, false)
    }
    for (const term of terms.keys()) addTo(holders, term, said)
  }
  return { needs, replacedBy, withdrawals }
}

/** Single characters and short numbers meet by chance. */
const isWord = (term: string): boolean => term.length > (term.startsWith('#') ? 2 : 1)

/** The earlier lines that share a word with these terms, the closest first. A term that many lines have counts for less. */
function sharing(
  terms: Terms,
  holders: ReadonlyMap<string, readonly Said[]>,
  spread: ReadonlyMap<string, number>,
): { other: Said; shared: number }[] {
  const worth = new Map(
    [...terms].map(([term, weight]) => [term, weight / Math.max(1, Math.log(spread.get(term) ?? 1))]),
  )
  const others = new Set([...terms.keys()].filter(isWord).flatMap(term => holders.get(term)?.slice(-REACH) ?? []))
  return [...others]
    .map(other => ({ other, shared: sharedWeight(worth, other.terms) }))
    .sort((a, b) => b.shared - a.shared || b.other.line.weight - a.other.line.weight)
    .slice(0, REACH)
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
