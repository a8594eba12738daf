import type { Edit, HistoryEntry, SpanEdit, StubEdit } from '../contract/strategies/history.js'
import { indexesOf } from '../contract/strategies/history.js'
import type { CheckedPlan } from './history.js'
import { checkPlan, placesOf } from './history.js'
import { demand } from './rejection.js'

/** Where an edit is dropped, those of the `earlier` plan that it would have replaced stand. */
export function checkRefined(
  refined: readonly Edit[],
  earlier: readonly Edit[],
  entries: readonly HistoryEntry[],
  tools: ReadonlySet<string> | undefined,
): CheckedPlan {
  const [given, planned] = [new Set(earlier), new Set(earlier.flatMap(placesOf))]
  const checkTools = (edit: Edit): void => {
    const isOwn = (place: number | string): boolean =>
      planned.has(place) || !tools || !isOutside(tools, entries[Number.parseInt(`${place}`, 10)] as HistoryEntry)
    demand(
      placesOf(edit).every(isOwn),
      'it edits a tool that the policy keeps from it',
      'Skip the entries that are "locked"',
    )
  }
  const inOrder = refined.toSorted((a, b) => Number(given.has(b)) - Number(given.has(a)))
  const { kept, dropped } = checkPlan(inOrder, entries, checkTools)
  if (dropped.size === 0) return { kept: [...new Set(refined)], dropped }
  const wasMeant = (edit: Edit): boolean => [...dropped.keys()].some(bad => covers(bad, edit))
  return {
    kept: checkPlan([...kept, ...earlier.filter(edit => dropped.has(edit) || wasMeant(edit))], entries).kept,
    dropped,
  }
}

/** `bad` may be anything at all, so its places are not listed. */
function covers(bad: Edit, edit: Edit): boolean {
  const {
    index,
    from = index,
    to = (index ?? 0) + 1,
  } = { ...bad } as Partial<Pick<StubEdit, 'index'> & Pick<SpanEdit, 'from' | 'to'>>
  return from !== undefined && (edit.form === 'stub' ? [edit.index] : indexesOf(edit)).some(at => at >= from && at < to)
}

/** Names an edit by its form, its place and its tool, and by no text of the conversation. */
export function describeEdit(edit: Edit, entries: readonly HistoryEntry[]): string {
  const number = (value: unknown): string => (typeof value === 'number' ? `${value}` : '?')
  switch (edit?.form) {
    case 'stub': {
      const tool = entries[edit.index]?.call?.tool
      return `the stub of ${edit.argument === undefined ? '' : 'an argument of '}entry ${number(edit.index)}${tool ? ` (${tool})` : ''}`
    }
    case 'removal':
    case 'card':
      return `the ${edit.form} from entry ${number(edit.from)} to ${number(edit.to)}`
    case 'summary':
      return 'the summary'
    default:
      return 'an edit'
  }
}

export function isOutside(tools: ReadonlySet<string>, { call }: HistoryEntry): boolean {
  return call !== undefined && !tools.has(call.tool)
}
