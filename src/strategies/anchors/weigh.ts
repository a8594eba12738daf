import type { Passage, Terms } from '../../core/kit.js'
import { fold, sharedWeight, termsOf, totalWeight, withDigits } from '../../core/kit.js'
import * as cue from './cues.js'

/** What each sign adds to a sentence's weight, fitted by logistic regression on model-labelled conversations. */
const WEIGHTS = {
  any: 0.6,
  inDocument: 0.04,
  edgeOfDocument: -0.8,
  rule: 0.49,
  firmRule: 0.8,
  flag: 0.19,
  general: 0.6,
  state: 0.52,
  number: 0.33,
  request: -0.74,
  afterRequest: -0.06,
  revision: -0.54,
  smallTalk: -0.75,
  verdict: 0.23,
  hedge: -0.21,
  announcement: -0.24,
  aboutSpeaker: -0.31,
  opensWithSpeaker: -0.02,
  toListener: -0.36,
  past: -0.37,
  casual: -0.36,
  thin: -0.5,
  short: -0.74,
  echoedAfter: -0.86,
  echoesBefore: 0.25,
  opensReply: -0.47,
  inLastMessage: -0.34,
}

type Signs = Record<keyof typeof WEIGHTS, boolean | number>

const LONG_TEXT = 1500
/** Fixed, since labelled cases have too few of them: a long text holds much that is no premise, and so does a summary. */
const FIXED = { longText: -0.9, summary: -0.6, noStatement: -3 }

/** The weight of each sentence of a passage by the user, a document or an earlier summary. */
export function weighSentences(passages: readonly Passage[], index: number): number[] {
  const { sentences, text, voice } = passages[index] as Passage
  const fixed = (text.length > LONG_TEXT ? FIXED.longText : 0) + (voice === 'summary' ? FIXED.summary : 0)
  return signsOf(passages, index).map((signs, nth) => {
    const sentence = sentences[nth] as string
    // Summaries quote the user's old requests, which were carried out long ago.
    if (isNoStatement(sentence) || (voice === 'summary' && /^["“]|["”]$/.test(sentence))) return FIXED.noStatement
    const fitted = Object.entries(WEIGHTS).reduce(
      (sum, [name, weight]) => sum + weight * Number(signs[name as keyof Signs]),
      0,
    )
    // "The port must be 5433" is a premise however short it is, and wherever in a message it stands.
    const isPlainRule = signs.firmRule && signs.number && !signs.request && !signs.hedge && !signs.past
    return fixed + (isPlainRule ? Math.max(1, fitted) : fitted)
  })
}

function isNoStatement(sentence: string): boolean {
  const text = fold(sentence)
  const isHeading = /:\**$/.test(text) || !/[\u4e00-\u9fff]| \S+ /.test(text)
  const isQuotation = /^(?:[^:]{0,8}:)?[“"]/.test(text) && !/[”"]./.test(text)
  return isHeading || isQuotation || [cue.QUESTION, cue.PASTED, cue.WITHDRAWAL].some(pattern => pattern.test(text))
}

function signsOf(passages: readonly Passage[], index: number): Signs[] {
  const { sentences, voice, text: whole } = passages[index] as Passage
  const isUser = voice === 'user'
  const [before, after] = [-1, 1].map(step => (isUser ? assistantTerms(passages, index, step) : new Map())) as [
    Terms,
    Terms,
  ]
  const isLast = isUser && passages.findLastIndex(passage => passage.voice === 'user') === index
  const lines = whole.split('\n').filter(line => line.trim() !== '' && !line.startsWith('#'))
  const folded = sentences.map(fold)
  return sentences.map((sentence, nth): Signs => {
    const text = folded[nth] as string
    const terms = termsOf(sentence)
    const substance = totalWeight(terms)
    const has = (pattern: RegExp): boolean => pattern.test(text)
    return {
      any: true,
      inDocument: !isUser,
      edgeOfDocument: !isUser && lines.length > 2 && [lines[0], lines.at(-1)].some(line => line?.includes(sentence)),
      rule: has(cue.RULE),
      firmRule: has(cue.FIRM_RULE),
      flag: has(cue.FLAG),
      general: has(cue.GENERAL),
      state: has(cue.STATE),
      number: cue.NUMBER.test(withDigits(text)),
      request: has(cue.REQUEST),
      afterRequest:
        isUser &&
        nth > 0 &&
        (cue.REQUEST.test(folded[nth - 1] as string) || cue.QUESTION.test(folded[nth - 1] as string)),
      revision: has(cue.REVISION),
      smallTalk: has(cue.SMALL_TALK),
      verdict: has(cue.VERDICT),
      hedge: has(cue.HEDGE),
      announcement: has(cue.ANNOUNCEMENT),
      aboutSpeaker: has(/我(?!们)|\b(?:i|me|my)\b/),
      opensWithSpeaker: has(/^.{0,2}我(?![们爸妈])|^(?:\w+,? )?(?:i|my)\b/),
      toListener: has(/你|您|\byour?\b/),
      past: has(cue.PAST),
      casual: has(/[吧啊呢哈啦呗嘛咯哦](?:[,。!]|$)|了[。!]?$|!/),
      thin: substance < 4,
      short: substance < 7.5,
      echoedAfter: substance && sharedWeight(terms, after) / substance,
      echoesBefore: substance && sharedWeight(terms, before) / substance,
      opensReply: isUser && nth === 0,
      inLastMessage: isLast,
    }
  })
}

/** What the assistant wrote next to a message. A sentence that it echoes was a task, or a remark on its draft. */
function assistantTerms(passages: readonly Passage[], index: number, step: number): Terms {
  const texts: string[] = []
  for (let at = index + step; passages[at] && passages[at]?.voice !== 'user' && texts.length < 4; at += step) {
    if (passages[at]?.voice === 'assistant') texts.push((passages[at] as Passage).text.slice(0, 2000))
  }
  return termsOf(texts.join('\n'))
}
