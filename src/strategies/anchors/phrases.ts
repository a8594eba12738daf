import type { AnchorInput, Candidate } from '../../core/premises/strategy.js'
import { fold } from '../../core/premises/terms.js'

/** A pattern, and the weight of what it finds. The first group, if there is one, is the anchor. */
export type PhraseRule = readonly [pattern: RegExp, weight: number, isPhrase?: (anchor: string) => boolean]

/** What an anchor gains for each other message of the user that has it. */
const RETURN = { weight: 0.2, most: 0.4 }

/** Anchors in what the user said and in documents. The assistant's drafts are full of them, and none is a premise. */
export function phrasesIn({ passages }: AnchorInput, rules: readonly PhraseRule[]): Candidate[] {
  let fromUser: string[] | undefined
  const returns = (anchor: string): number => {
    fromUser ??= passages.map(({ voice, text }) => (voice === 'user' ? fold(text) : ''))
    const folded = fold(anchor)
    return fromUser.filter(text => text.includes(folded)).length
  }
  return passages.flatMap(({ voice, hidden, sentences }, passage) => {
    if (!hidden || (voice !== 'user' && voice !== 'document')) return []
    return sentences.flatMap(sentence =>
      rules.flatMap(([pattern, weight, isPhrase]) => {
        const anchors = Array.from(sentence.matchAll(pattern), match => match[1] ?? match[0]).filter(
          anchor => isPhrase?.(anchor) ?? true,
        )
        const bonus = (anchor: string): number =>
          Math.min(RETURN.most, RETURN.weight * Math.max(0, returns(anchor) - (voice === 'user' ? 1 : 0)))
        return anchors.slice(0, 3).map(anchor => ({ passage, text: sentence, weight: weight + bonus(anchor) }))
      }),
    )
  })
}
