import type { Candidate, Passage, Strategy } from '../../core/kit.js'
import { defineStrategy, fold, sharedWeight, termsOf, totalWeight, withDigits } from '../../core/kit.js'
import * as cue from './cues.js'
import { weighSentences } from './weigh.js'

const ACCEPTED = 1.5
const LONG_ANSWER = 8
const NO_PREMISE = -3
/** How many statements back a withdrawal reaches. Without a bound, a long paste takes time by its square. */
const REACH = 2000

/** Rules, prohibitions, decisions and facts in plain sentences, weighed by who said them and how. */
export const statements: Strategy = defineStrategy({
  name: 'statements',
  phase: 'anchors',
  priority: 170,
  policy: 'strict',
  extract({ passages }): Candidate[] {
    const stated = passages.flatMap((passage, index) => {
      if (!passage.hidden || passage.voice === 'reference') return []
      if (passage.voice === 'assistant')
        return accepted(passage, replyTo(passages, index)).map(text => ({ passage: index, text, weight: ACCEPTED }))
      return weighSentences(passages, index).map((weight, nth) => ({
        passage: index,
        text: passage.sentences[nth] as string,
        weight,
      }))
    })
    const withdrawn = stated.length === 0 ? new Set() : withdrawnAmong(stated, passages)
    return stated.map(candidate => (withdrawn.has(candidate) ? { ...candidate, weight: NO_PREMISE } : candidate))
  },
})

/** The user's answer, if this is the assistant's last word before it. */
function replyTo(passages: readonly Passage[], index: number): Passage | undefined {
  const next = passages[index + 1]
  return next?.voice === 'user' ? next : undefined
}

function accepted({ sentences }: Passage, reply: Passage | undefined): string[] {
  const answer = reply?.sentences.slice(0, 3).map(fold) ?? []
  if (!answer.some(sentence => cue.ACCEPTANCE.test(sentence) && !cue.QUESTION.test(sentence))) return []
  const refusals = answer
    .flatMap(sentence => sentence.split(','))
    .filter(clause => cue.REFUSAL.test(clause))
    .map(termsOf)
  const proposals = sentences.flatMap((sentence, index) => {
    const text = fold(sentence)
    // In a long answer, such as a review, a "yes" is to its closing words.
    if (sentences.length > LONG_ANSWER && index < sentences.length - 3 && !cue.FIRM_PROPOSAL.test(text)) return []
    if (
      /^[“"「]|[”"」]$/.test(sentence) ||
      !cue.PROPOSAL.test(text) ||
      cue.PASTED.test(text) ||
      /^(?:shall|should|would you|want me|要我|需要我)/.test(text)
    )
      return []
    // "Here is a thought." only announces the proposal.
    const next = sentences[index + 1]
    return next && (totalWeight(termsOf(sentence)) < 8 || cue.FIRM_PROPOSAL.test(fold(next))) ? [next] : [sentence]
  })
  const standing = [...new Set(proposals)].filter(
    proposal =>
      !refusals.some(
        refusal => sharedWeight(refusal, termsOf(proposal)) >= Math.min(1.5, totalWeight(refusal)) && refusal.size > 0,
      ),
  )
  const named = (proposal: string): number => sharedWeight(termsOf(proposal), termsOf(answer.join(' ')))
  const isFirm = (proposal: string): number => Number(cue.FIRM_PROPOSAL.test(fold(proposal)))
  return standing.sort((a, b) => isFirm(b) - isFirm(a) || named(b) - named(a) || b.length - a.length).slice(0, 1)
}

/** For each time that the user takes something back or gives it another number, the earlier sentence that it is about. */
function withdrawnAmong(stated: readonly Candidate[], passages: readonly Passage[]): Set<Candidate> {
  const withdrawn = new Set<Candidate>()
  // A sentence that a passage repeats counts from where it was first said.
  const places = passages.map(
    ({ hidden, sentences }) => new Map(hidden ? sentences.map((text, nth) => [text, nth] as const).reverse() : []),
  )
  const standing = stated
    .filter(({ weight }) => weight > NO_PREMISE)
    .map(candidate => ({
      candidate,
      terms: termsOf(candidate.text),
      nth: places[candidate.passage]?.get(candidate.text) ?? 0,
    }))
    .sort((a, b) => a.candidate.passage - b.candidate.passage || a.nth - b.nth)
  let said = 0
  for (const [index, { voice, sentences }] of passages.entries()) {
    for (const [nth, sentence] of voice === 'user' ? sentences.entries() : []) {
      const text = fold(sentence)
      const isCorrection =
        /改成|改为|改到|变成|\b(?:actually|now|instead|make (?:it|that))\b/.test(text) &&
        cue.NUMBER.test(withDigits(text))
      if (!cue.WITHDRAWAL.test(text) && !isCorrection) continue
      const own = termsOf(sentence)
      const about = totalWeight(own) < 4 ? termsOf(`${sentences[nth - 1] ?? ''} ${sentence}`) : own
      for (let next = standing[said]; next && (next.candidate.passage - index || next.nth - nth) < 0; )
        next = standing[++said]
      const earlier = standing.slice(Math.max(0, said - REACH), said)
      const matches = earlier.map(({ candidate, terms }) => ({ candidate, shared: sharedWeight(about, terms) }))
      const best = matches.reduce((most, { shared }) => Math.max(most, shared), isCorrection ? 3 : 1.5)
      for (const { candidate, shared } of matches) if (shared >= best) withdrawn.add(candidate)
    }
  }
  return withdrawn
}
