import type { HistoryEntry } from '../../core/kit.js'
import { addTo, fullText, perItem, withoutColours } from '../../core/kit.js'
import { factsOf } from '../result-facts.js'
import type { Timeline } from './timeline.js'

const LONGEST_NAME = 100

/** Identifiers, paths' parts, versions and codes: what a later call may have to spell exactly. */
export const namesIn: (entry: HistoryEntry) => readonly string[] = perItem(entry => {
  const text = withoutColours(entry.item.role === 'tool' ? factsOf(entry).lines.join('\n') : fullText(entry.item))
  const words = (text.match(/\w[\w.-]{4,}\w/g) ?? []).flatMap(word =>
    word.length <= LONGEST_NAME ? word : endOf(word),
  )
  return [...new Set(words.filter(word => /[\d_.]|[a-z][A-Z]|^[A-Z]{6}$/.test(word)))]
})

function endOf(word: string): string[] {
  return word.slice(-LONGEST_NAME).match(/\w.{5,}/) ?? []
}

interface NameIndex {
  /** For each name, the entries whose originals hold it. */
  readonly holders: Map<string, number[]>
  readonly inStubs: Set<string>
  /** By index, the stub that `inStubs` has taken in. */
  readonly stubs: (string | undefined)[]
}

const indexes = new WeakMap<Timeline, NameIndex>()

/** Where names stand. It is extended from batch to batch, and made anew only if a stub was taken back. */
export function nameIndexOf(entries: readonly HistoryEntry[], timeline: Timeline): NameIndex {
  const earlier = indexes.get(timeline)
  const holds = earlier?.stubs.every((stub, place) => stub === undefined || stub === entries[place]?.stub)
  const index: NameIndex = earlier && holds ? earlier : { holders: new Map(), inStubs: new Set(), stubs: [] }
  indexes.set(timeline, index)
  for (let place = 0; place < entries.length; place++) {
    const entry = entries[place] as HistoryEntry
    if (place === index.stubs.length) for (const name of namesIn(entry)) addTo(index.holders, name, place)
    if (entry.stub !== index.stubs[place])
      for (const word of entry.stub?.split(/[^\w.-]+/) ?? []) index.inStubs.add(word)
    index.stubs[place] = entry.stub
  }
  return index
}
