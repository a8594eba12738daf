import type { SessionEvent } from '../contract/events/session.js'
import { isEventType } from './event-schema.js'
import { isEvent } from './event-validator.js'

/** An event of a type or a version that this release does not know. It is no damage: it is kept, and passed over. */
export function isLaterEvent(record: unknown): boolean {
  const { v, at, type } = (record ?? {}) as Record<string, unknown>
  const hasEnvelope = typeof v === 'number' && v >= 1 && typeof at === 'number' && typeof type === 'string'
  return hasEnvelope && (v > 1 || !isEventType(type))
}

/** The records that are events of this release, and how many are damaged. */
export function checkedEvents(records: readonly unknown[]): { events: SessionEvent[]; damaged: number } {
  const events = records.filter(record => isEvent(record))
  const later = events.length === records.length ? 0 : records.filter(isLaterEvent).length
  return { events, damaged: records.length - events.length - later }
}

/** @throws Error for an event that a reader would take for damage. What rests on it must not go out. */
export function demandReadable(event: SessionEvent): void {
  const { type } = event
  if (isEvent(event)) return
  const [{ instancePath = '', message = '' } = {}] = isEvent.errors ?? []
  throw new Error(`an event "${type}" would not be readable: ${instancePath} ${message}`)
}
