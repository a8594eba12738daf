import { fold, sharedWeight, termsOf } from '../content/words/terms.js'
import { CONFIRMATION } from '../content/words/turns.js'
import type { Line } from './book.js'
import type { Heard } from './passages.js'

/** An answer that reports more changes than this is a list of its work. */
const MOST_CONFIRMATIONS = 3

/**
 * "Use pnpm" does not name what it replaces, but the answer often does: "Switched from npm to pnpm". Gives each such
 * sentence in the answer to the message at `index`, with the id of the one of its `lines` that it is closest to.
 */
export function confirmed(lines: readonly Line[], heard: readonly Heard[], index: number): [number, string][] {
  const sentences: string[] = []
  for (let at = index + 1; at < heard.length && sentences.length < MOST_CONFIRMATIONS; at++) {
    const { passage } = heard[at] as Heard
    if (passage.voice === 'user') break
    if (passage.voice === 'assistant')
      for (const sentence of passage.sentences) if (CONFIRMATION.test(fold(sentence))) sentences.push(sentence)
  }
  const said = sentences.length === 0 ? [] : lines.map(({ id, text }) => ({ id, terms: termsOf(text) }))
  return sentences.slice(0, MOST_CONFIRMATIONS).flatMap((sentence): [number, string][] => {
    const answer = termsOf(sentence)
    const [closest] = said
      .map(({ id, terms }) => ({ id, shared: sharedWeight(terms, answer) }))
      .sort((a, b) => b.shared - a.shared)
    return closest && (closest.shared > 0 || said.length === 1) ? [[closest.id, sentence]] : []
  })
}
