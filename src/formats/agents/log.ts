// pi and OpenCode keep every message in their log, and a compaction only says from where on the model still sees it.
import type { Route } from '../../core/contract/route.js'
import type { Wire } from '../wire.js'

export interface Logged {
  readonly id: unknown
  /** What it adds to the model's history. */
  readonly messages: readonly Wire[]
  readonly at: unknown
  /** The model that wrote it. */
  readonly route?: Route
  /** No compaction hides it. */
  readonly stays?: boolean
  /** It is a summary, which stands for all before the entry `keepsFrom`, or else before itself. */
  readonly compaction?: { readonly summary: string; readonly keepsFrom: unknown }
}

export interface LoggedCompaction {
  readonly summary: string
  readonly hidden: readonly Logged[]
  /** What follows the summary. */
  readonly kept: readonly Logged[]
}

export const messagesOf = (entries: readonly Logged[]): Wire[] => entries.flatMap(({ messages }) => messages)

/** What each compaction did, by its entry, and what the model sees at the end. */
export function follow(log: readonly Logged[]): { compactions: Map<Logged, LoggedCompaction>; shown: Logged[] } {
  const places = new Map<unknown, number>()
  const compactions = new Map<Logged, LoggedCompaction>()
  let shown: [place: number, entry: Logged][] = []
  const entriesOf = (some: typeof shown): Logged[] => some.map(([, entry]) => entry)
  for (const [place, entry] of log.entries()) {
    if (entry.id !== undefined) places.set(entry.id, place)
    if (entry.stays) continue
    if (!entry.compaction) {
      shown.push([place, entry])
      continue
    }
    const from = places.get(entry.compaction.keepsFrom) ?? place
    const isKept = ([at, { compaction }]: (typeof shown)[number]): boolean => at >= from && !compaction
    const [hidden, kept] = [shown.filter(each => !isKept(each)), shown.filter(isKept)]
    compactions.set(entry, { summary: entry.compaction.summary, hidden: entriesOf(hidden), kept: entriesOf(kept) })
    shown = [[place, entry], ...kept]
  }
  return { compactions, shown: entriesOf(shown) }
}
