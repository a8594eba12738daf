import { addTo } from '../base/groups.js'
import type { EventBody } from '../contract/events/session.js'

/** The part of a session's state that says what it carries over compactions. Texts are named by their archive ids. */
export interface Carried {
  /** The book of sentences. */
  words: string | undefined
  /** The book has missed a compaction. */
  hasGap: boolean
  /** The notice does not say what the book does. */
  isStale: boolean
  /** The notices that hold, and those that were replaced. */
  readonly notices: Set<string>
  readonly replaced: Set<string>
  /** For each notice that holds, the keys of the items that it has stood after, oldest first. */
  readonly places: Map<string, string[]>
  /** Digests of the anchors in the notices that hold. */
  readonly anchors: Set<string>
}

export function nothingCarried(): Carried {
  return {
    words: undefined,
    hasGap: false,
    isStale: false,
    notices: new Set(),
    replaced: new Set(),
    places: new Map(),
    anchors: new Set(),
  }
}

export function evolveCarried(carried: Carried, event: EventBody): void {
  switch (event.type) {
    // If the guard looked, its events follow and undo this.
    case 'compacted':
      carried.hasGap = carried.isStale = carried.words !== undefined
      retire(carried, [...carried.notices])
      carried.anchors.clear()
      break
    case 'words-carried':
      carried.words = event.words
      carried.hasGap = false
      carried.isStale ||= event.isStale === true
      break
    case 'notice-written':
      retire(carried, event.replaces)
      if (event.isWhole) carried.anchors.clear()
      if (event.isWhole) carried.isStale = false
      for (const anchor of event.anchors) carried.anchors.add(anchor)
      if (event.text === undefined) break
      carried.notices.add(event.text)
      carried.replaced.delete(event.text)
      break
    case 'warning-placed':
      if (event.after !== undefined && carried.notices.has(event.text)) addTo(carried.places, event.text, event.after)
      break
    case 'texts-erased':
      if (!event.ids.some(id => carried.notices.has(id))) break
      retire(carried, event.ids)
      carried.isStale = carried.words !== undefined
      carried.anchors.clear()
      break
    default:
  }
}

function retire({ notices, replaced, places }: Carried, ids: readonly string[]): void {
  for (const id of ids) {
    if (notices.delete(id)) replaced.add(id)
    places.delete(id)
  }
}
