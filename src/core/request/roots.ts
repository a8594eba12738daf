import type { Known } from '../conversation/known.js'

/** Where a history's answers stand, and the digests under which sessions that share it find each other. */
export interface Roots {
  /** Of all before the first answer. Unrelated conversations may share it. */
  readonly opening: string | undefined
  /** Of all up to what followed the first answer, which as a rule includes a call's random id. */
  readonly exchange: string | undefined
  /** How many items the requests had, at least, that got the first answer and the last. 0 without one. */
  readonly firstAsked: number
  readonly lastAsked: number
}

const isAnswer = ({ item }: Known): boolean => item.role === 'assistant'
const isInput = ({ item }: Known): boolean => item.role === 'user' || item.role === 'tool'

export function rootsOf(known: readonly Known[]): Roots {
  const [first, last] = [known.findIndex(isAnswer), known.findLastIndex(isAnswer)]
  const askedBefore = (end: number): number => known.findLastIndex((entry, at) => at < end && isInput(entry)) + 1
  return {
    opening: known[(first === -1 ? known.length : first) - 1]?.chain,
    exchange: first === -1 ? undefined : known.find((entry, at) => at > first && isInput(entry))?.chain,
    firstAsked: askedBefore(first),
    lastAsked: askedBefore(last),
  }
}
