import type { Compaction } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import { RESUME_NOTICE, TRIMMED_BY_GPTME } from './messages.js'

const NATIVE_SUMMARY = '[Conversation compacted via'

/** gptme announces no manual compaction, so every kind is known by what it leaves in the history. */
export function summaryIn(items: readonly Item[]): Item | undefined {
  return items.findLast(
    ({ role, text }, index) =>
      role === 'assistant' &&
      (text.startsWith(NATIVE_SUMMARY) ||
        (items[index - 1]?.role === 'system' && items[index - 1]?.text.startsWith(RESUME_NOTICE))),
  )
}

/** Whether gptme's rule-based compaction ran between two histories. An undo or an edit leaves no such notice. */
export function wasTrimmed(before: readonly Item[], now: readonly Item[]): boolean {
  const trimmed = (items: readonly Item[]): number => items.filter(({ text }) => TRIMMED_BY_GPTME.test(text)).length
  return trimmed(now) > trimmed(before)
}

export function compactionBetween(
  before: readonly Item[],
  now: readonly Item[],
  summary: Item | undefined,
): Pick<Compaction, 'hidden' | 'kept' | 'summary'> {
  const identity = ({ role, text, calls }: Item): string => JSON.stringify([role, text, calls])
  const stays = new Set(now.map(identity))
  return {
    hidden: before.filter(item => !stays.has(identity(item))),
    kept: now.filter(item => item !== summary),
    summary: summary?.text ?? '',
  }
}
