import type { AnchorInput, Candidate } from '../../core/kit.js'
import { fold, tally } from '../../core/kit.js'

/** A pattern, and the weight of what it finds. The first group, if there is one, is the anchor. */
export type PhraseRule = readonly [pattern: RegExp, weight: number, isPhrase?: (anchor: string) => boolean]

/** What an anchor gains for each other message of the user that has it. */
const RETURN = { weight: 0.2, most: 0.4 }

/** Anchors in what the user said and in documents. The assistant's drafts are full of them, and none is a premise. */
export function phrasesIn({ passages }: AnchorInput, rules: readonly PhraseRule[]): Candidate[] {
  const found = passages.flatMap(({ voice, hidden, sentences }, passage) => {
    if (!hidden || (voice !== 'user' && voice !== 'document')) return []
    return sentences.flatMap(sentence =>
      rules.flatMap(([pattern, weight, isPhrase]) => {
        const anchors = Array.from(sentence.matchAll(pattern), match => match[1] ?? match[0]).filter(
          anchor => isPhrase?.(anchor) ?? true,
        )
        return anchors.slice(0, 3).map(anchor => ({ passage, sentence, voice, weight, anchor: fold(anchor) }))
      }),
    )
  })
  if (found.length === 0) return []
  const holders = holdersOf(
    new Set(found.map(({ anchor }) => anchor)),
    passages.flatMap(({ voice, text }) => (voice === 'user' ? fold(text) : [])),
  )
  return found.map(({ passage, sentence, voice, weight, anchor }) => {
    const returns = Math.max(0, (holders.get(anchor) ?? 0) - (voice === 'user' ? 1 : 0))
    return { passage, text: sentence, weight: weight + Math.min(RETURN.most, RETURN.weight * returns) }
  })
}

interface Trie {
  readonly next: Map<number, Trie>
  anchor?: string
}

/** How many of the texts hold each anchor. The texts are read once for all anchors, since both grow with a paste. */
function holdersOf(anchors: ReadonlySet<string>, texts: readonly string[]): Map<string, number> {
  const root: Trie = { next: new Map() }
  for (const anchor of anchors) {
    let node = root
    for (let at = 0; at < anchor.length; at++) {
      const child = node.next.get(anchor.charCodeAt(at)) ?? { next: new Map() }
      node.next.set(anchor.charCodeAt(at), child)
      node = child
    }
    node.anchor = anchor
  }
  const anchorsIn = (text: string): string[] => {
    const held = new Set<string>()
    for (let from = 0; from < text.length; from++)
      for (let at = from, node: Trie | undefined = root; node; node = node.next.get(text.charCodeAt(at++)))
        if (node.anchor !== undefined) held.add(node.anchor)
    return [...held]
  }
  return tally(texts.flatMap(anchorsIn))
}
