import type { Edit, HistoryEntry, Locale, SpanEdit, Strategy } from '../core/kit.js'
import { defineStrategy, indexesOf, pairingOf, say, splitLines, wholeNumber } from '../core/kit.js'
import { errorLinesOf, factsOf, opening } from './result-facts.js'
import { standingOf } from './standing.js'

const MOST_OF_EACH = 12
const LINE_CHARS = 200
/** The label, the marker and the message's frame. */
const FRAME_TOKENS = 50
const OPEN_ITEM =
  /\bTODO\b|^\W*\[ \]|\bstill (?:need|ha(?:s|ve) to|fail)|\bnot yet\b|\bleft to do\b|\bfollow-up\b|待办|尚未|还没|还需|待确认|遗留/i

type Turn = Pick<SpanEdit, 'from' | 'to'>

/** The work of a finished turn as a card, under the user's request, which stays as it is. */
export const turnCards: Strategy = defineStrategy({
  name: 'turn-cards',
  phase: 'history',
  priority: 150,
  enabled: false,
  needs: ['tokens'],
  options: {
    keepTurns: wholeNumber(0, 'The newest finished turns, which stay whole.'),
    minRatio: {
      type: 'number',
      minimum: 0,
      maximum: 1,
      default: 0.25,
      description: 'The least share of a turn that its card must save.',
    },
  },
  refine({ entries, plan, locale }, { options, services }): Edit[] | undefined {
    const cards: SpanEdit[] = []
    const carded = new Set<number>()
    // Newest first: a result may go only with the later pointers that stand for it.
    for (const { from, to } of finishedTurns(entries).reverse().slice(options.keepTurns)) {
      const span = entries.slice(from, to)
      const mayGo = ({ locked, status, pointers }: HistoryEntry): boolean =>
        !locked && status !== 'carded' && pointers.every(pointer => pointer < to || carded.has(pointer))
      const instructs = (entry: HistoryEntry): boolean =>
        entry.item.role === 'tool' && standingOf(entry) === 'instructions'
      if (!span.every(mayGo) || span.some(instructs) || !span.some(({ call }) => call)) continue
      if (span.some(({ item }) => item.hasAttachment)) continue
      const text = cardOf(span, locale)
      const before = span.reduce((sum, { tokens }) => sum + tokens, 0)
      if (services.tokens.count(text) + FRAME_TOKENS > before * (1 - options.minRatio)) continue
      cards.push({ form: 'card', from, to, text })
      for (let index = from; index < to; index++) carded.add(index)
    }
    const isOutside = (edit: Edit): boolean =>
      !(edit.form === 'summary' ? edit.indexes : edit.form === 'stub' ? [edit.index] : indexesOf(edit)).some(index =>
        carded.has(index),
      )
    return cards.length === 0 ? undefined : [...plan.filter(isOutside), ...cards.reverse()]
  },
})

/** The runs of calls and results in each turn that the assistant has closed, and after which the user spoke again. */
function finishedTurns(entries: readonly HistoryEntry[]): Turn[] {
  const lastRequest = entries.findLastIndex(({ item }) => item.role === 'user')
  const turns: Turn[] = []
  let from: number | undefined
  for (const [index, { item }] of entries.slice(0, lastRequest + 1).entries()) {
    if (item.role === 'assistant') from ??= index
    if (item.role === 'assistant' || item.role === 'tool') continue
    const closing = entries[index - 1]?.item
    if (from !== undefined && closing?.role === 'assistant' && !closing.calls?.length) turns.push({ from, to: index })
    from = undefined
  }
  const keepsPairs = pairingOf(entries)
  return turns.filter(turn => keepsPairs(turn.from, turn.to))
}

function cardOf(span: readonly HistoryEntry[], locale: Locale): string {
  const results = span.filter(({ item }) => item.role === 'tool')
  const facts = results.map(factsOf)
  const outcome = (span.at(-1) as HistoryEntry).item.text
  const changed = new Set(facts.flatMap(fact => fact.changed?.path ?? []))
  const remarks = span.slice(0, -1).flatMap(({ item }) => (item.role === 'assistant' ? splitLines(item.text) : []))
  const errorsOf = (entry: HistoryEntry): string[] =>
    entry.item.isError ? factsOf(entry).lines.slice(0, 1) : errorLinesOf(factsOf(entry)).slice(0, 2)
  const sections = [
    section(say(locale, 'Files changed', '改动的文件'), [...changed], 100),
    section(
      say(locale, 'Files read', '读过的文件'),
      facts.flatMap(fact => fact.viewed).filter(path => !changed.has(path)),
      40,
    ),
    section(
      say(locale, 'Commands', '命令'),
      facts.flatMap(fact => fact.command ?? []),
      MOST_OF_EACH,
    ),
    section(say(locale, 'Errors met', '遇到的错误'), results.flatMap(errorsOf), MOST_OF_EACH),
    section(
      say(locale, 'Noted as open on the way', '过程中提到的待办'),
      remarks.filter(line => OPEN_ITEM.test(line)),
      MOST_OF_EACH,
    ),
  ]
  return [...sections.flat(), `${say(locale, 'Outcome:', '结果：')}\n${outcome}`]
    .join('\n')
    .replaceAll('\0', '')
    .toWellFormed()
}

/** The last of each, since later commands and errors say more about where the turn ended. */
function section(title: string, items: readonly string[], most: number): string[] {
  const distinct = [...new Set(items.map(item => opening(item.replace(/\s+/g, ' ').trim(), LINE_CHARS)))]
  if (distinct.length === 0) return []
  return [`${title}:`, ...(distinct.length > most ? ['- …'] : []), ...distinct.slice(-most).map(item => `- ${item}`)]
}
