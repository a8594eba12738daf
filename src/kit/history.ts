import type { ContentKind } from '../core/content/classify.js'
import { documentOf } from '../core/contract/item.js'
import type { HistoryEntry, HistoryInput } from '../core/contract/strategies/history.js'
import { indexesOf } from '../core/contract/strategies/history.js'
import { canStub } from '../strategies/pruner/survey.js'
import { standingOf } from '../strategies/standing.js'

/** A part of a result that is one kind of content, such as the file that a command printed before it ran the tests. */
export interface Segment {
  /** Its first line, counted from 0 inside the host's wrapping, as in a stub's `lines`. */
  readonly from: number
  /** The line after its last. */
  readonly to: number
  /** Its lines, without line-number gutters. */
  readonly lines: readonly string[]
  /** What it is. */
  readonly content: ContentKind
  /** It may show a file that people edit. */
  readonly editable: boolean
}

/** The parts of a result, in order, as the built-in strategies see them. Other entries have none. */
export function segmentsOf(entry: HistoryEntry): Segment[] {
  if (entry.item.role !== 'tool') return []
  const document = documentOf(entry)
  return document
    .segments()
    .map(({ from, to, content, editable }) => ({ from, to, lines: document.lines.slice(from, to), content, editable }))
}

/**
 * Whether a stub may take the place of the entry at `index` on its own. That is so for a result in sight that the model
 * has answered, that nothing points at and the plan does not touch, and that is neither locked nor a skill, a plan or a
 * to-do list.
 */
export function mayPrune({ entries, plan }: HistoryInput, index: number): boolean {
  if (!entries || typeof index !== 'number')
    throw new TypeError('mayPrune takes the whole input, and the index of an entry')
  const entry = entries[index]
  return (
    entry?.item.role === 'tool' &&
    canStub(entry) &&
    !entry.locked &&
    entry.pointers.length === 0 &&
    !standingOf(entry) &&
    index < entries.findLastIndex(({ item }) => item.role === 'assistant') &&
    !plan.some(edit => indexesOf(edit).includes(index))
  )
}
