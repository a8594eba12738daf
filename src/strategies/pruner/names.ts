import type { HistoryEntry, Item, ShownArgument } from '../../core/kit.js'
import { addTo, perItem, stringsOf, stubbableArguments, withoutColours } from '../../core/kit.js'
import { factsOf } from '../result-facts.js'
import type { Timeline } from './timeline.js'

/** A longer word is a digest or encoded data, which no stub should carry, and a part of it would mislead. */
const LONGEST_NAME = 100
/** Git's own bookkeeping in a diff. */
const GIT_HEADER = /^(?:index [0-9a-f]+\.\.[0-9a-f]+|(?:new file|deleted file|old|new) mode \d{6}).*$/gm
/** Not the rest of a word whose start is a class, as in `[Ii]nputError`, or was cut off. */
const WORD = /(?<![\w\]…])\w[\w.-]{4,}\w/g
const ESCAPE = /\\(?:[nrtb]|u[0-9a-f]{4}(?:\[[\d;]*m)?|x[0-9a-f]{2}(?:\[[\d;]*m)?)/gi
const DISTINCTIVE = /[\d_.]|[a-z][A-Z]|^[A-Z]{6}$/
/** Measurements, times and file modes, which no call has to spell. */
const FIGURE = /^(?:\d+\.\d+[A-Za-z]{0,3}|\d+(?:[nuµm]?s|[kKMG]i?B)|\d{4}-\d\d-\d\dT\d\d|1[026]0[067][0-7]{2})$/

/** Identifiers, paths' parts, versions and codes: what a later call may have to spell exactly. */
function namesOf(text: string): string[] {
  const plain = withoutColours(text).replace(GIT_HEADER, '')
  // In a Windows path a backslash starts no escape.
  const words = (/\b[A-Z]:\\/.test(plain) ? plain : plain.replace(ESCAPE, ' ')).match(WORD) ?? []
  return [...new Set(words)].filter(word => word.length <= LONGEST_NAME && DISTINCTIVE.test(word) && !FIGURE.test(word))
}

/** Of a result, or of any other item without the arguments that a stub may replace. */
export const namesIn: (entry: HistoryEntry) => readonly string[] = perItem(entry => {
  const { role, text, calls = [] } = entry.item
  if (role === 'tool') return namesOf(factsOf(entry).lines.join('\n'))
  const lasting = calls.flatMap(call => {
    const long = stubbableArguments(call)
    return stringsOf(call.args).filter(({ field }) => !long.some(each => each.field === field))
  })
  return namesOf([text, ...lasting.map(each => each.text)].join('\n'))
})

const ofArguments = new WeakMap<Item, Map<string, readonly string[]>>()

export function namesInArgument({ item }: HistoryEntry, { field, text }: ShownArgument): readonly string[] {
  const known = ofArguments.get(item) ?? new Map<string, readonly string[]>()
  ofArguments.set(item, known)
  if (!known.has(field)) known.set(field, namesOf(text))
  return known.get(field) as readonly string[]
}

interface NameIndex {
  /** For each name, the entries whose originals hold it. */
  readonly holders: Map<string, number[]>
  /** For each word, the entries whose stubs hold it. */
  readonly inStubs: Map<string, number[]>
  /** By index, the stub that `inStubs` has taken in. */
  readonly stubs: (string | undefined)[]
}

const indexes = new WeakMap<Timeline, NameIndex>()

/** Where names stand. It is extended from batch to batch, and made anew only if a stub was taken back or replaced. */
export function nameIndexOf(entries: readonly HistoryEntry[], timeline: Timeline): NameIndex {
  const earlier = indexes.get(timeline)
  const holds = earlier?.stubs.every((stub, place) => stub === undefined || stub === entries[place]?.stub)
  const index: NameIndex = earlier && holds ? earlier : { holders: new Map(), inStubs: new Map(), stubs: [] }
  indexes.set(timeline, index)
  for (let place = 0; place < entries.length; place++) {
    const entry = entries[place] as HistoryEntry
    if (place === index.stubs.length) for (const name of namesIn(entry)) addTo(index.holders, name, place)
    if (entry.stub !== index.stubs[place])
      for (const word of entry.stub?.split(/[^\w.-]+/) ?? []) addTo(index.inStubs, word, place)
    index.stubs[place] = entry.stub
  }
  return index
}
