import { addTo } from '../base/groups.js'
import { sharedWeight, type Terms, termsOf, totalWeight } from '../content/words/terms.js'
import type { LostPremise } from '../contract/strategies/anchors.js'
import type { Clause } from './changes.js'
import { changeIn } from './changes.js'
import { sentencesOf } from './passages.js'

/**
 * A summary rewords freely, so little of a kept premise may be left. But each of its clauses came from somewhere, and
 * tells of the statement that explains it best. These are the log-odds that each sign adds to the premise being lost,
 * fitted by logistic regression on model-labelled cases.
 */
const LOSS_ODDS = {
  any: 0.13,
  shared: -0.17,
  explainsBest: -1.54,
  shareOfClause: 0.93,
  shareOfPremise: -1.95,
  shareOfAPart: -0.95,
  numberFound: -0.76,
  numberGone: 1.6,
  onlySubject: 0.39,
  nameGone: 1.59,
  nothingShared: 0.84,
  inProgressReport: 1.55,
}
type Signs = Record<keyof typeof LOSS_ODDS, number | boolean>

/** How a premise fared. */
export interface Fate {
  readonly change: LostPremise['change']
  /** How likely it is to be lost, from 0 to 1. */
  readonly likelihood: number
}

/** A sentence of the summary that holds this share of a premise has that premise. */
const PLAIN_SHARE = 0.5
const CLAUSE_END = /[，；：（）()]|[,;:] /
/** Names that a summary copies if it keeps them at all. */
const HARD_NAME = /\b(?:[A-Z]{2,}\d*|[A-Z]\d{2,}|\w+[_/]\w+)\b/g
const NEARLY_BEST = 0.75
/** A summary also reports work, and shares words with premises there by chance. */
const PROGRESS = /已完成|已产出|进[度展]|下一步|接下来|待办|之后用户|\b(?:next|done|progress|drafted|to-?do)\b/i
/** In the messages that stay, chance matches are many, so only a close one counts. */
const SHARE_IN_A_MESSAGE = 0.75

/** Tells whether a premise is still there, in the summary or in the messages that stay. */
export class Remains {
  readonly #clauses = new Map<string, Clause[]>()
  readonly #messages: readonly string[]
  readonly #spread = new Map<string, number>()
  readonly #drafted = new Map<string, number>()
  #messageTerms: Terms[] | undefined

  /** `statements` are the sentences that compete to explain the summary. `drafts` show which names run through it all. */
  constructor(summary: string, messages: readonly string[], statements: readonly string[], drafts: readonly string[]) {
    this.#messages = messages
    const said = statements.map(termsOf)
    for (const term of said.flatMap(terms => [...terms.keys()]))
      this.#spread.set(term, (this.#spread.get(term) ?? 0) + 1)
    for (const term of drafts.flatMap(draft => [...termsOf(draft).keys()]))
      this.#drafted.set(term, (this.#drafted.get(term) ?? 0) + 1)
    for (const sentence of sentencesOf(summary.replaceAll('```', ''))) {
      const around = termsOf(sentence)
      for (const text of sentence.split(CLAUSE_END)) {
        const clause = {
          text,
          terms: this.#weighed(termsOf(text)),
          around,
          isProgress: PROGRESS.test(sentence),
          bestMatch: 0,
        }
        for (const term of clause.terms.keys()) addTo(this.#clauses, term, clause)
      }
    }
    for (const terms of said)
      for (const [clause, shared] of this.#matches(terms)) clause.bestMatch = Math.max(clause.bestMatch, shared)
  }

  /** `strictly` accepts only a close rewording as having kept the premise. */
  fateOf(premise: string, strictly = false): Fate {
    const { terms, plain, explained, signs } = this.#examine(premise)
    const odds = Object.entries(LOSS_ODDS).reduce(
      (sum, [name, weight]) => sum + weight * Number(signs[name as keyof Signs]),
      0,
    )
    const missing = plain.length > 0 ? 0 : strictly ? 1 : logistic(odds)
    const clauses = [...new Set([...(missing < 0.5 || Number(signs.shareOfAPart) >= 0.8 ? explained : []), ...plain])]
    const change = clauses.length > 0 ? changeIn(premise, clauses, term => this.#spread.has(term)) : undefined
    const likelihood = change ? Math.max(1 - missing, Number(signs.shareOfAPart)) : missing
    return { change: change ?? 'missing', likelihood: likelihood > 0.1 && this.#isInMessages(terms) ? 0 : likelihood }
  }

  #examine(premise: string): { terms: Terms; plain: Clause[]; explained: Clause[]; signs: Signs } {
    const terms = this.#weighed(termsOf(premise))
    const total = totalWeight(terms)
    const matches = [...this.#matches(terms)].map(([clause, shared]) => {
      const ofClause = shared / totalWeight(clause.terms)
      return { clause, shared, ofClause, ofBest: Math.min(1, shared / clause.bestMatch) }
    })
    matches.sort((a, b) => b.shared * b.ofBest * (1 + b.ofClause) - a.shared * a.ofBest * (1 + a.ofClause))
    const [best] = matches
    const around = best?.clause.around ?? new Map<string, number>()
    const found = new Map([...terms].filter(([term]) => around.has(term)))
    const numbers = [...terms.keys()].filter(term => term.startsWith('#'))
    const parts = premise
      .split(CLAUSE_END)
      .map(part => this.#weighed(termsOf(part)))
      .filter(part => totalWeight(part) >= 2)
    const isNamedOnly = found.size > 0 && onlySubject(premise, found)
    const signs: Signs = {
      any: true,
      shared: Math.log1p(totalWeight(found)),
      explainsBest: (best?.ofBest ?? 0) >= 0.95 && !(isNamedOnly && (best?.ofClause ?? 0) >= 0.6),
      shareOfClause: best?.ofClause ?? 0,
      shareOfPremise: total && totalWeight(found) / total,
      shareOfAPart: parts.reduce((most, part) => Math.max(most, sharedWeight(part, around) / totalWeight(part)), 0),
      numberFound: numbers.some(number => found.has(number)),
      numberGone: numbers.some(number => !this.#clauses.has(number)),
      onlySubject: isNamedOnly,
      nameGone: (premise.match(HARD_NAME) ?? []).some(name =>
        [...termsOf(name).keys()].some(term => !this.#clauses.has(term)),
      ),
      nothingShared: [...found.values()].every(weight => weight <= 0.8) && totalWeight(found) < 1.7,
      inProgressReport: best?.clause.isProgress ?? false,
    }
    const isPlain = ({ clause, shared }: (typeof matches)[number]): boolean =>
      shared >= Math.min(1, total / 2) && sharedWeight(terms, clause.around) >= total * PLAIN_SHARE
    const explained = matches.filter(
      match => match === best || (match.ofBest >= NEARLY_BEST && match.ofClause >= 0.3 && match.shared >= 1.4),
    )
    return {
      terms,
      signs,
      plain: matches.filter(isPlain).map(({ clause }) => clause),
      explained: explained.map(({ clause }) => clause),
    }
  }

  /** A term that runs through the whole conversation, such as the hero's name, says little about any one premise. */
  #weighed(terms: Terms): Terms {
    return new Map(
      [...terms].map(([term, weight]) => [
        term,
        weight / (1 + Math.log((this.#spread.get(term) ?? 1) + Math.max(0, (this.#drafted.get(term) ?? 0) - 1))),
      ]),
    )
  }

  #matches(terms: Terms): Map<Clause, number> {
    const shared = new Map<Clause, number>()
    for (const term of terms.keys()) {
      for (const clause of this.#clauses.get(term) ?? [])
        shared.set(clause, (shared.get(clause) ?? 0) + (clause.terms.get(term) as number))
    }
    return shared
  }

  #isInMessages(terms: Terms): boolean {
    const total = totalWeight(terms)
    this.#messageTerms ??= this.#messages.flatMap(sentencesOf).map(termsOf)
    const numbers = [...terms.keys()].filter(term => term.startsWith('#'))
    return this.#messageTerms.some(
      other => sharedWeight(terms, other) >= total * SHARE_IN_A_MESSAGE && numbers.every(number => other.has(number)),
    )
  }
}

/** The summary names whom or what the premise is about, in the words that open it, but nothing that is said of them. */
function onlySubject(premise: string, found: Terms): boolean {
  const firstClause = premise.split(CLAUSE_END)[0] as string
  const subject = termsOf(premise.slice(0, Math.min(firstClause.length * 0.6, premise.length * 0.4)))
  return sharedWeight(found, subject) >= totalWeight(found) - 0.1
}

export function logistic(odds: number): number {
  return 1 / (1 + Math.exp(-odds))
}
