import { digestOf } from '../base/text.js'
import { perItem } from '../contract/item.js'
import type { Passage } from '../contract/strategies/anchors.js'
import type { Known } from '../conversation/known.js'
import { isBlanked } from '../state/withheld.js'
import { answersIn } from './answers.js'
import { bindingRemarks, readingOf } from './documents.js'
import { callsTemplate, holdsHostSummary, ownWords, splitPlan, withoutNotices } from './own-words.js'
import { sentencesOf } from './sentences.js'

/** A passage, with what only the core needs to know of it. */
export interface Heard {
  readonly passage: Passage
  /** The index of its item. One item may give several passages. */
  readonly index: number
  /** For an answer given through a tool, what was asked. */
  readonly question?: string | undefined
  readonly isBinding?: boolean
}

export const summaryDigest = (text: string): string => digestOf(text.trim()).slice(0, 16)

/** Every prune is guarded, and most of a history is as it was at the last one. */
const spoken = new WeakMap<Known, Pick<Passage, 'text' | 'sentences'>>()

function wordsOf(known: Known): Pick<Passage, 'text' | 'sentences'> {
  const { role, text: whole } = known.item
  const earlier = spoken.get(known)
  if (earlier) return earlier
  const text = role === 'user' ? ownWords(whole) : withoutNotices(whole)
  const words = { text, sentences: sentencesOf(text) }
  spoken.set(known, words)
  return words
}

const remarksIn = perItem((known: Known) => bindingRemarks(wordsOf(known).text))

function summarySentences(message: string, mayHavePrompt: boolean): string[] {
  const prompt = new Set(mayHavePrompt ? sentencesOf(ownWords(message)) : [])
  return sentencesOf(withoutNotices(message)).filter(sentence => !prompt.has(sentence))
}

/** Works out whose words each item holds. `isSummary` knows the summaries that this session has seen. */
export function hear(
  items: readonly Known[],
  isHidden: (index: number) => boolean,
  isSummary: (known: Known) => boolean,
): Heard[] {
  let request = ''
  let remarks: string[] | undefined
  const allRemarks = (): string[] => {
    remarks ??= items.flatMap(known => (known.item.role === 'user' ? remarksIn(known) : []))
    return remarks
  }
  return items.flatMap((known, index): Heard[] => {
    const { item } = known
    const hidden = isHidden(index)
    const as = (voice: Passage['voice'], text: string, sentences: readonly string[], source?: string): Heard => ({
      index,
      passage: Object.freeze({ voice, text, source, hidden, item, sentences: Object.freeze(sentences) }),
    })
    const aside = (): Heard => as('reference', item.text, [])

    if (item.isOurs || isBlanked(item)) return [aside()]
    if (item.role === 'tool') {
      const answers = answersIn(known)
      if (answers.length > 0)
        return answers.map(({ text, question }) => ({ ...as('user', text, sentencesOf(text)), question }))
      if (!hidden) return [aside()]
      const { text, source, sentences, isBinding } = readingOf(known, request, allRemarks)
      return [{ ...as(sentences.length > 0 ? 'document' : 'reference', text, sentences, source), isBinding }]
    }
    const isHosts = holdsHostSummary(item.text)
    const isWholeSummary = !isHosts && isSummary(known)
    const summary = isHosts || isWholeSummary ? [as('summary', item.text, summarySentences(item.text, isHosts))] : []
    const before = items[index - 1]?.item
    const isTemplate = item.role === 'user' && before !== undefined && callsTemplate(before.text)
    if (item.role === 'system' || isTemplate || isWholeSummary || (isHosts && item.role === 'assistant'))
      return summary.length > 0 ? summary : [aside()]
    const { text, sentences } = wordsOf(known)
    if (item.role === 'user' && text === '') return summary.length > 0 ? summary : [aside()]
    if (item.role === 'user') request = text
    const { plan, added } = splitPlan(item.role === 'user' ? text : '')
    if (plan !== undefined)
      return [...summary, as('assistant', plan, sentencesOf(plan)), as('user', added, sentencesOf(added))]
    return [...summary, as(item.role, text, sentences)]
  })
}
