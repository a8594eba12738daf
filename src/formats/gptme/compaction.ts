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

const identity = ({ role, text, calls }: Item): string => JSON.stringify([role, text, calls])

/**
 * Whether gptme dropped old steps to get over an overflow, which leaves no summary and no notice. An undo takes the
 * end off a history, and an edit puts something in the place of what it takes.
 */
export function wasCut(before: readonly Item[], now: readonly Item[]): boolean {
  const spoken = (items: readonly Item[]): string[] =>
    items.flatMap(item => (item.role === 'user' || item.role === 'assistant' ? identity(item) : []))
  const [earlier, later] = [spoken(before), spoken(now)]
  const end = later.lastIndexOf(earlier.at(-1) ?? '')
  if (end === -1 || end >= earlier.length - 1) return false
  // A message may be said twice, so a history that was only cut short can end as the longer one did.
  if (later.every((said, index) => said === earlier[index])) return false
  const known = new Set(earlier)
  return later.slice(0, end).every(said => known.has(said))
}

export function compactionBetween(
  before: readonly Item[],
  now: readonly Item[],
  summary: Item | undefined,
): Pick<Compaction, 'hidden' | 'kept' | 'head' | 'summary'> {
  const stays = new Set(now.map(identity))
  const first = before.findIndex(item => !stays.has(identity(item)) && item.role !== 'system')
  const start = new Set(before.slice(0, Math.max(0, first)).map(identity))
  const kept = now.filter(item => item !== summary)
  const head = kept.findIndex(item => !start.has(identity(item)) && item.role !== 'system')
  return {
    hidden: before.filter(item => !stays.has(identity(item))),
    kept,
    head: head === -1 ? kept.length : head,
    summary: summary?.text ?? '',
  }
}
