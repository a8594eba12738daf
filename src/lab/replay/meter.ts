import { billOf, type Prices } from '../../core/base/cost.js'
import type { TokenCounter } from '../../core/base/tokens/counter.js'
import { MESSAGE_TOKENS } from '../../core/base/tokens/counter.js'

/** Adds up the requests of one session, under a prefix cache that matches whole messages. */
export class Meter {
  tokens = 0
  bill = 0
  /** The texts of the last request, the tokens before each, and where each of its groups starts. */
  readonly #parts: string[] = []
  readonly #sums = [0]
  readonly #starts = [0]
  readonly #counter: TokenCounter

  constructor(counter: TokenCounter) {
    this.#counter = counter
  }

  /** A request is the first `kept` groups of texts of the last one, and then `groups`. Returns its size. */
  add(kept: number, groups: readonly (readonly string[])[], prices: Prices, isCold: boolean): number {
    const [parts, sums, starts] = [this.#parts, this.#sums, this.#starts]
    starts.length = kept + 1
    let place = starts[kept] as number
    let shared = place
    for (const group of groups) {
      for (const part of group) {
        if (shared === place && parts[place] === part) shared++
        else sums[place + 1] = (sums[place] as number) + MESSAGE_TOKENS + this.#counter.count(part)
        parts[place++] = part
      }
      starts.push(place)
    }
    parts.length = place
    const size = sums[place] as number
    this.tokens += size
    this.bill += billOf(size, isCold ? size : size - (sums[shared] as number), prices)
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
