import { addTo } from '../base/groups.js'
import { detectLocale } from '../base/locale.js'
import { essenceOf, fold, holds, sharedWeight, type Terms, termsOf, totalWeight } from '../content/words/terms.js'
import { NEGATION } from '../content/words/turns.js'
import type { LostPremise } from '../contract/strategies/anchors.js'
import type { Clause } from './changes.js'
import { changeIn } from './changes.js'
import { sentencesOf } from './sentences.js'

/**
 * What is left of a statement. Only `verbatim` is sure. A `reworded` one has half of its words in one sentence, and a
 * `hinted` one is what best explains some clause of the summary. A `doubtful` one shares a little.
 */
export type Fate = 'verbatim' | 'reworded' | 'hinted' | 'doubtful' | LostPremise['change']

export const isLost = (fate: Fate): fate is LostPremise['change'] =>
  fate === 'missing' || fate === 'number' || fate === 'negation'

const HALF = 0.5
const CLAUSE_END = /[，；：（）()]|[,;:] /
/** Names that a summary copies if it keeps them at all. */
const HARD_NAME = /\b(?:[A-Z]{2,}\d*|[A-Z]\d{2,}|\w+[_/]\w+)\b/g
const NEARLY_BEST = 0.75
/** A summary also reports work, and shares words with premises there by chance. */
const PROGRESS = /已完成|已产出|进[度展]|下一步|接下来|待办|之后用户|\b(?:next|done|progress|drafted|to-?do)\b/i
/** In the messages that stay, chance matches are many, so only a close one counts. */
const SHARE_IN_A_MESSAGE = 0.75
/** A term is looked up in so many places, which keeps the time in step with the input. One in more says little anyway. */
const REACH = 24

interface Sentence {
  readonly text: string
  readonly terms: Terms
  readonly isSummary: boolean
}

interface Match {
  readonly clause: Clause
  readonly shared: number
  /** Its share of the clause, and of the most that any statement shares with the clause. */
  readonly ofClause: number
  readonly ofBest: number
}

/** Tells whether a statement is still there, in the summary or in the messages that stay. */
export class Remains {
  readonly #clauses = new Map<string, Clause[]>()
  readonly #sentences = new Map<string, Sentence[]>()
  readonly #spread = new Map<string, number>()
  readonly #drafted = new Map<string, number>()
  readonly #isChinese: boolean

  /** `statements` compete to explain the summary's clauses. `drafts` show which names run through it all. */
  constructor(summary: string, messages: readonly string[], statements: readonly string[], drafts: readonly string[]) {
    this.#isChinese = detectLocale(summary) === 'zh'
    const said = statements.map(termsOf)
    for (const term of said.flatMap(terms => [...terms.keys()]))
      this.#spread.set(term, (this.#spread.get(term) ?? 0) + 1)
    for (const term of drafts.flatMap(draft => [...termsOf(draft).keys()]))
      this.#drafted.set(term, (this.#drafted.get(term) ?? 0) + 1)
    const learn = (text: string, isSummary: boolean): Terms => {
      const sentence = { text, terms: termsOf(text), isSummary }
      for (const term of sentence.terms.keys()) addTo(this.#sentences, term, sentence)
      return sentence.terms
    }
    for (const sentence of sentencesOf(summary.replaceAll('```', ''))) {
      const [around, isProgress] = [learn(sentence, true), PROGRESS.test(sentence)]
      for (const text of sentence.split(CLAUSE_END)) {
        const clause = { text, terms: this.#weighed(termsOf(text)), around, isProgress, bestMatch: 0 }
        for (const term of clause.terms.keys()) addTo(this.#clauses, term, clause)
      }
    }
    for (const sentence of messages.flatMap(sentencesOf)) learn(sentence, false)
    for (const terms of said)
      for (const [clause, shared] of this.#shared(terms)) clause.bestMatch = Math.max(clause.bestMatch, shared)
  }

  fateOf(statement: string): Fate {
    const terms = this.#weighed(termsOf(statement))
    const holders = this.#holders(terms)
    if (holders.some(({ text }) => says(text, statement))) return 'verbatim'
    const total = totalWeight(terms)
    const isInMessage = ({ terms: other, isSummary }: Sentence): boolean =>
      !isSummary &&
      sharedWeight(terms, other) >= total * SHARE_IN_A_MESSAGE &&
      numbersIn(terms).every(number => other.has(number))
    if (holders.some(isInMessage)) return 'reworded'
    // Across languages only numbers and names match, and they say nothing of the rest.
    if (/[\u4e00-\u9fff].*[\u4e00-\u9fff]/.test(statement) && !this.#isChinese && !this.#hasChinese(terms))
      return 'missing'

    const matches = this.#matches(terms)
    const plain = matches.filter(
      ({ clause, shared }) => shared >= Math.min(1, total / 2) && sharedWeight(terms, clause.around) >= total * HALF,
    )
    const [best] = matches
    if (!best) return 'missing'
    const trace = plain.length > 0 ? 'reworded' : this.#trace(statement, terms, best)
    const explained = matches.filter(
      match => match === best || (match.ofBest >= NEARLY_BEST && match.ofClause >= 0.3 && match.shared >= 1.4),
    )
    const isTold = trace === 'reworded' || trace === 'hinted' || this.#shareOfAPart(statement, best) >= 0.8
    const clauses = [...new Set([...explained, ...plain].map(({ clause }) => clause))]
    return (isTold ? changeIn(statement, clauses, term => this.#spread.has(term)) : undefined) ?? trace
  }

  /** A summary rewords freely, so little of a kept statement may be left. But each of its clauses came from somewhere. */
  #trace(statement: string, terms: Terms, best: Match): Fate {
    const found = new Map([...terms].filter(([term]) => best.clause.around.has(term)))
    // A stray character, or one word of many, is there by chance.
    if (found.size === 1 && terms.size > 3 && numbersIn(found).length === 0) return 'missing'
    const numbers = numbersIn(terms)
    const isNamedOnly = onlySubject(statement, found)
    const signsOfKeeping = [
      best.ofBest >= 0.95 && !(isNamedOnly && best.ofClause >= 0.6),
      totalWeight(found) >= totalWeight(terms) / 4,
      this.#shareOfAPart(statement, best) >= HALF,
      numbers.some(number => found.has(number)),
    ]
    const signsOfLoss = [
      numbers.some(number => !this.#clauses.has(number)),
      (statement.match(HARD_NAME) ?? []).some(name => [...termsOf(name).keys()].some(term => !this.#clauses.has(term))),
      best.clause.isProgress,
      isNamedOnly || totalWeight(found) < 1.7,
    ]
    const balance = signsOfKeeping.filter(Boolean).length - signsOfLoss.filter(Boolean).length
    return balance > 0 ? 'hinted' : balance === 0 && signsOfKeeping[0] ? 'doubtful' : 'missing'
  }

  #shareOfAPart(statement: string, { clause }: Match): number {
    return statement
      .split(CLAUSE_END)
      .map(part => this.#weighed(termsOf(part)))
      .filter(part => totalWeight(part) >= 2)
      .reduce((most, part) => Math.max(most, sharedWeight(part, clause.around) / totalWeight(part)), 0)
  }

  #hasChinese(terms: Terms): boolean {
    return [...terms.keys()].some(term => /[\u4e00-\u9fff]/.test(term) && this.#clauses.has(term))
  }

  /** A term that runs through the whole conversation, such as the hero's name, says little about any one statement. */
  #weighed(terms: Terms): Terms {
    return new Map(
      [...terms].map(([term, weight]) => [
        term,
        weight / (1 + Math.log((this.#spread.get(term) ?? 1) + Math.max(0, (this.#drafted.get(term) ?? 0) - 1))),
      ]),
    )
  }

  /** The sentences that have one of the three rarest of the terms that any has. */
  #holders(terms: Terms): Sentence[] {
    const lists = [...terms.keys()].map(term => this.#sentences.get(term) ?? []).filter(list => list.length > 0)
    const rarest = lists.sort((a, b) => a.length - b.length).slice(0, 3)
    const total = totalWeight(terms)
    return [...new Set(rarest.flatMap(list => list.slice(0, REACH)))].filter(
      sentence => sharedWeight(terms, sentence.terms) >= total * SHARE_IN_A_MESSAGE,
    )
  }

  #shared(terms: Terms): Map<Clause, number> {
    const shared = new Map<Clause, number>()
    for (const term of terms.keys()) {
      for (const clause of this.#clauses.get(term)?.slice(0, REACH) ?? [])
        if (!shared.has(clause)) shared.set(clause, sharedWeight(clause.terms, terms))
    }
    return shared
  }

  /** The closest first. */
  #matches(terms: Terms): Match[] {
    const closeness = ({ shared, ofBest, ofClause }: Match): number => shared * ofBest * (1 + ofClause)
    return [...this.#shared(terms)]
      .map(([clause, shared]) => ({
        clause,
        shared,
        ofClause: shared / totalWeight(clause.terms),
        ofBest: Math.min(1, shared / clause.bestMatch),
      }))
      .sort((a, b) => closeness(b) - closeness(a))
  }
}

const numbersIn = (terms: Terms): string[] => [...terms.keys()].filter(term => term.startsWith('#'))

/** The sentence holds the statement word for word, and the rest of it does not deny it. */
function says(sentence: string, statement: string): boolean {
  const denials = (text: string): number => fold(text).split(NEGATION).length
  return holds(essenceOf(sentence), essenceOf(statement)) && denials(sentence) === denials(statement)
}

/** The summary names whom or what the statement is about, in the words that open it, but nothing that is said of them. */
function onlySubject(statement: string, found: Terms): boolean {
  const firstClause = statement.split(CLAUSE_END)[0] as string
  const subject = termsOf(statement.slice(0, Math.min(firstClause.length * 0.6, statement.length * 0.4)))
  return sharedWeight(found, subject) >= totalWeight(found) - 0.1
}
