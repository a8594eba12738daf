import { addTo } from '../base/groups.js'
import { sharedWeight, type Terms, totalWeight } from '../content/words/terms.js'
import type { Line } from './book.js'

export interface Said {
  readonly line: Line
  /** After `fold`. */
  readonly text: string
  readonly terms: Terms
}

export interface Match {
  readonly other: Said
  readonly shared: number
}

/** A term is looked up in so many of the latest lines that have it, which keeps the time in step with the input. */
const REACH = 24
/** A word in no more lines than this names one thing. */
const RARE = 3
/** Two Chinese characters weigh this much with their pair. */
const CHINESE_WORD = 2.1

/** Single characters and short numbers meet by chance. */
const isWord = (term: string): boolean => term.length > (term.startsWith('#') ? 2 : 1)

/** Which lines speak of the same things. Lines are added in the order in which they were said. */
export class Topics {
  private readonly holders = new Map<string, Said[]>()
  private readonly spread = new Map<string, number>()

  constructor(all: readonly Said[]) {
    for (const { terms } of all) for (const term of terms.keys()) this.spread.set(term, this.linesWith(term) + 1)
  }

  add(said: Said): void {
    for (const term of said.terms.keys()) addTo(this.holders, term, said)
  }

  /** The lines added so far that share a word with these terms, the closest first. A term that many lines have counts for less. */
  sharing(terms: Terms): Match[] {
    const worth = new Map(
      [...terms].map(([term, weight]) => [term, weight / Math.max(1, Math.log(this.linesWith(term)))]),
    )
    const others = new Set(
      [...terms.keys()].filter(isWord).flatMap(term => this.holders.get(term)?.slice(-REACH) ?? []),
    )
    return [...others]
      .map(other => ({ other, shared: sharedWeight(worth, other.terms) }))
      .sort((a, b) => b.shared - a.shared || b.other.line.weight - a.other.line.weight)
      .slice(0, REACH)
  }

  /** How much of `terms` is rare words that `other` has too, from 0 to about 1. */
  rareShare(terms: Terms, other: Said): number {
    let shared = 0
    for (const [term, weight] of terms) {
      const lines = this.linesWith(term)
      if (!isWord(term) || !other.terms.has(term) || lines > RARE) continue
      shared += (/^[\u3400-\u9fff]/.test(term) ? CHINESE_WORD : weight) / Math.max(1, Math.log2(lines))
    }
    return shared && shared / totalWeight(terms)
  }

  private linesWith(term: string): number {
    return this.spread.get(term) ?? 0
  }
}
