import type { Edit, HistoryEntry, StubEdit } from '../../core/kit.js'
import { isInSight } from '../../core/kit.js'
import { standingOf } from '../standing.js'
import { likelyStubTokens, previewOf } from './stubs.js'
import { canStub, isWorthIt } from './survey.js'

/** Stubs with a preview alone for all old results that are worth it, and for the old pointers to them. */
export function slidingStubs(entries: readonly HistoryEntry[], firstRecent: number, previewChars: number): StubEdit[] {
  const [free, leaving] = [new Set<number>(), new Set<number>()]
  for (let index = firstRecent - 1; index >= 0; index--) {
    const entry = entries[index] as HistoryEntry
    if (entry.item.role !== 'tool' || entry.locked || !canStub(entry) || standingOf(entry)) continue
    if (!entry.pointers.every(pointer => free.has(pointer))) continue
    free.add(index)
    if (
      entry.status === 'shown' &&
      isWorthIt(entry.tokens - likelyStubTokens(entry, previewChars, false), entry.tokens)
    )
      leaving.add(index)
  }
  for (const index of leaving) for (const pointer of (entries[index] as HistoryEntry).pointers) leaving.add(pointer)
  return [...leaving]
    .sort((a, b) => a - b)
    .map(index => ({ form: 'stub', index, preview: previewOf(entries[index] as HistoryEntry, previewChars) }))
}

/** Each assistant message whose results are all old, with those results. Newest first, so that pointers go before their targets. */
export function removals(entries: readonly HistoryEntry[], firstRecent: number, keepLast: number): Edit[] {
  const lastResultOf = new Map<number, number>()
  for (const [index, { call }] of entries.entries()) if (call) lastResultOf.set(call.index, index)
  const leaving = new Set<number>()
  const edits: Edit[] = []
  for (const [from, last] of [...lastResultOf].reverse()) {
    if (!isInSight(entries[from] as HistoryEntry) || entries[from]?.locked) continue
    if (entries.slice(from, last + 1).some(({ item }) => item.hasAttachment)) continue
    const results = Array.from({ length: last - from }, (_, offset) => from + 1 + offset)
    const mayGo = (index: number): boolean => {
      const { call, locked, pointers } = entries[index] as HistoryEntry
      return (
        index < firstRecent &&
        call?.index === from &&
        !locked &&
        !standingOf(entries[index] as HistoryEntry) &&
        pointers.every(pointer => pointer <= last || leaving.has(pointer))
      )
    }
    const isNeeded = entries[from]?.pointers.some(pointer => pointer > last && !leaving.has(pointer))
    if (isNeeded || !results.every(mayGo)) continue
    for (const index of results) leaving.add(index)
    edits.push({ form: 'removal', from, to: last + 1, keepLast })
  }
  return edits.reverse()
}
