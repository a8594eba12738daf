import { textsCitedBy } from '../core/contract/events/cited.js'
import type { SessionEvent } from '../core/contract/events/session.js'
import type { Storage } from '../core/contract/storage.js'
import { checkedEvents, isLaterEvent } from '../core/state/event-check.js'

/** A session's log with what this release cannot read in it: events of a later release, and damage. */
export interface WholeLog {
  readonly events: readonly SessionEvent[]
  /** Those and the later ones, in order. */
  readonly undamaged: readonly unknown[]
  readonly damaged: number
  /** The texts that unreadable records may cite, grouped as they may have been made from each other. */
  readonly unread: readonly (readonly string[])[]
  /** The strings in those records, any of which may be the id of a session that they link to. */
  readonly names: readonly string[]
  readonly lastAt: number
  /** Of all records, as JSON. */
  readonly bytes: number
}

const LIKE_AN_ID = /(?<![0-9a-z])[0-9a-f]{8,64}(?![0-9a-z])/g
/** A damaged line is a whole commit. Texts that are erased together must not reach from one of its events into the next. */
const BETWEEN_EVENTS = /(?<=\}),(?=\{"(?:v|type)":)/
const STRING = /"(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[0-9a-f]{4}){1,500}"/gu
const TIME = /(?<="at":)\d+/g

export async function wholeLog({ store, archive }: Storage, session: string): Promise<WholeLog> {
  const records = await store.records(session)
  const { events, damaged } = checkedEvents(records)
  const known = new Set<unknown>(events)
  const others = records
    .filter(record => !known.has(record))
    .map(record => (typeof record === 'string' ? record : JSON.stringify(record)))
  // Which fields cite a text is not known, so any id counts that the archive has heard of.
  const unread: string[][] = []
  for (const text of others.flatMap(record => record.split(BETWEEN_EVENTS))) {
    const ids: string[] = []
    for (const id of new Set(text.match(LIKE_AN_ID))) if ((await archive.get(id)).status !== 'missing') ids.push(id)
    unread.push(...(text.includes('"candidates-noted"') ? ids.map(id => [id]) : [ids]))
  }
  const times = [...events.map(({ at }) => at), ...others.flatMap(text => text.match(TIME) ?? []).map(Number)]
  return {
    events,
    undamaged: records.filter(record => known.has(record) || isLaterEvent(record)),
    damaged,
    unread,
    names: [...new Set(others.flatMap(text => text.match(STRING) ?? []))].map(name => JSON.parse(name) as string),
    lastAt: times.reduce((last, at) => Math.max(last, at), 0),
    bytes: Buffer.byteLength(JSON.stringify(records)),
  }
}

export function textsCitedIn({ events, unread }: WholeLog): Set<string> {
  return new Set([...events.flatMap(textsCitedBy), ...unread.flat()])
}
