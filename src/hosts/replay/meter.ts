import { billOf, type Prices } from '../../core/cost.js'
import { MESSAGE_TOKENS } from '../../core/history/conversation.js'
import type { TokenCounter } from '../../core/services.js'

/** Adds up the requests of one session, under a prefix cache that matches whole messages. */
export class Meter {
  tokens = 0
  bill = 0
  #previous: readonly string[] = []
  readonly #counter: TokenCounter

  constructor(counter: TokenCounter) {
    this.#counter = counter
  }

  /** `parts` are the texts of the tools and messages. Returns the request's size. */
  add(parts: readonly string[], prices: Prices, isCold: boolean): number {
    let [size, uncached, shared] = [0, 0, !isCold]
    for (const [index, part] of parts.entries()) {
      const tokens = MESSAGE_TOKENS + this.#counter.count(part)
      shared &&= part === this.#previous[index]
      size += tokens
      if (!shared) uncached += tokens
    }
    this.#previous = parts
    this.tokens += size
    this.bill += billOf(size, uncached, prices)
    return size
  }
}

/** Requests repeat the same texts, so each is counted once. */
export function remembering(counter: TokenCounter): TokenCounter {
  const counts = new Map<string, number>()
  return {
    count(text: string): number {
      const count = counts.get(text) ?? counter.count(text)
      counts.set(text, count)
      return count
    },
  }
}
