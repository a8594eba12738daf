import type { Candidate, Passage, Strategy } from '../../core/kit.js'
import { defineStrategy, fold, sharedWeight, termsOf, totalWeight } from '../../core/kit.js'
import * as cue from './cues.js'
import { weighSentences } from './weigh.js'

const ACCEPTED = 2
const LONG_ANSWER = 8
/** An answer of this many characters is one proposal, and may be accepted as a whole. */
const SHORT_ANSWER = 300

/** Rules, prohibitions, decisions and facts in plain sentences, weighed by who said them and how. */
export const statements: Strategy = defineStrategy({
  name: 'statements',
  phase: 'anchors',
  priority: 170,
  policy: 'strict',
  extract({ passages }): Candidate[] {
    return passages.flatMap((passage, index) => {
      if (!passage.hidden || passage.voice === 'reference') return []
      // In a message of the user's, the assistant's words are a plan that was approved as a whole.
      if (passage.voice === 'assistant' && passage.item.role !== 'user')
        return accepted(passages, index).map(text => ({ passage: index, text, weight: ACCEPTED }))
      return weighSentences(passages, index).map((weight, nth) => ({
        passage: index,
        text: passage.sentences[nth] as string,
        weight,
      }))
    })
  },
})

/** The user's answer, if this is the assistant's last word before it. */
function replyTo(passages: readonly Passage[], index: number): Passage | undefined {
  const next = passages[index + 1]
  return next?.voice === 'user' ? next : undefined
}

function askedForAdvice(passages: readonly Passage[], index: number): boolean {
  for (let at = index - 1; at >= 0; at--)
    if (passages[at]?.voice === 'user') return cue.ASKS_ADVICE.test(fold((passages[at] as Passage).text.slice(-400)))
  return false
}

function accepted(passages: readonly Passage[], index: number): string[] {
  const [{ sentences, text: whole }, reply] = [passages[index] as Passage, replyTo(passages, index)]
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
  // To a short answer to the user's question, a bare "OK" is a decision, however the answer was worded.
  const isBare = answer.length === 1 && cue.BARE_ACCEPTANCE.test(answer[0] as string)
  if (proposals.length === 0 && isBare && whole.length <= SHORT_ANSWER && askedForAdvice(passages, index))
    return sentences.filter(sentence => !cue.QUESTION.test(fold(sentence))).slice(-2)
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
