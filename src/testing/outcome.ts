import { AssertionError } from 'node:assert'
import { shorten } from '../core/base/text.js'
import { estimateTokens } from '../core/base/tokens/estimate.js'

/** What the model would read. Each check throws an `AssertionError` that shows it, or returns the outcome for the next. */
export interface Outcome {
  /** The result or the request as it goes out; after a compaction, the lost premises, one to a line. */
  readonly text: string
  /** Each of these is in the text. */
  thenShows(...parts: (string | RegExp)[]): Outcome
  /** Each of these was in the input, and is not in the text. */
  thenHides(...parts: (string | RegExp)[]): Outcome
  /** At least this share of the estimated tokens is saved, from 0 to 1. */
  thenSaves(share: number): Outcome
  /** Nothing was rewritten, or after a compaction, reported. */
  thenDoesNothing(): Outcome
}

const SHOWN_CHARS = 2000

/** `idle` says why nothing was done, if nothing was. */
export function outcomeOf(input: string, text: string, idle: string | undefined): Outcome {
  const demand = (holds: boolean, expected: string): Outcome => {
    if (holds) return outcome
    const why = idle ? `Nothing was done: ${idle}.` : `The model would read:\n${shorten(text, SHOWN_CHARS)}`
    throw new AssertionError({ message: `${expected}. ${why}` })
  }
  const has = (whole: string, part: string | RegExp): boolean =>
    typeof part === 'string' ? whole.includes(part) : whole.search(part) !== -1
  const quoted = (part: string | RegExp): string => (typeof part === 'string' ? JSON.stringify(part) : String(part))
  const outcome: Outcome = {
    text,
    thenShows(...parts): Outcome {
      for (const part of parts) demand(has(text, part), `Expected to find ${quoted(part)}`)
      return outcome
    },
    thenHides(...parts): Outcome {
      for (const part of parts) {
        demand(has(input, part), `${quoted(part)} cannot be hidden, since it is not in the input`)
        demand(!has(text, part), `Expected ${quoted(part)} to be gone`)
      }
      return outcome
    },
    thenSaves(share): Outcome {
      const saved = 1 - estimateTokens(text) / Math.max(1, estimateTokens(input))
      return demand(saved >= share, `Expected a saving of ${share} or more, not ${saved.toFixed(2)}`)
    },
    thenDoesNothing: () => demand(idle !== undefined, 'Expected nothing to be done'),
  }
  return outcome
}
