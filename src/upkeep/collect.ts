import type { Bounds } from '../core/contract/bounds.js'
import type { HeldText } from '../core/contract/storage.js'
import type { SessionEntry } from './inventory.js'

export const MIB: number = 1024 * 1024
const HOUR_MS = 3_600_000

export interface Quota {
  readonly now: number
  readonly maxAgeMs: number
  readonly maxBytes: number
  /** What was used within this time is live, and stays whatever the quota. */
  readonly liveMs: number
  /** Whether events count towards the size, beside texts. */
  readonly countsLogs: boolean
}

export function quotaOf({ maxArchiveDays = Infinity, maxArchiveMb = Infinity, liveHours }: Bounds, now: number): Quota {
  const [maxAgeMs, liveMs] = [maxArchiveDays * 24 * HOUR_MS, liveHours * HOUR_MS]
  return { now, maxAgeMs, maxBytes: maxArchiveMb * MIB, liveMs, countsLogs: false }
}

/** The sessions that were used lately or hold an anchor list, and all that are linked to them, however distantly. */
export function liveAmong(sessions: readonly SessionEntry[], { now, liveMs }: Quota): Set<SessionEntry> {
  const byId = new Map(sessions.map(session => [session.id, session]))
  const live = new Set(sessions.filter(({ lastAt, isList }) => isList || now - lastAt < liveMs))
  for (const { relatives } of live) for (const id of relatives) if (byId.has(id)) live.add(byId.get(id) as SessionEntry)
  return live
}

export interface Collection {
  readonly sessions: readonly string[]
  readonly texts: readonly HeldText[]
  readonly bytesFreed: number
  readonly bytesLeft: number
  readonly liveSessions: number
}

/** Whole sessions go, oldest first, each with the texts that no session which stays cites. */
export function planCollection(
  sessions: readonly SessionEntry[],
  texts: readonly HeldText[],
  quota: Quota,
): Collection {
  const { now, maxAgeMs, maxBytes, liveMs, countsLogs } = quota
  const live = liveAmong(sessions, quota)
  const held = new Map(texts.map(text => [text.id, text]))
  const citations = new Map<string, number>()
  for (const { cites } of sessions) for (const id of cites) citations.set(id, (citations.get(id) ?? 0) + 1)
  const total = [...(countsLogs ? sessions : []), ...texts].reduce((sum, { bytes }) => sum + bytes, 0)
  const going = { sessions: [] as string[], texts: [] as HeldText[], bytesFreed: 0 }
  // A text is stored before the event that cites it, so a recent one may be about to be cited.
  const dropText = (text: HeldText | undefined): void => {
    if (!text || now - text.usedAt < liveMs) return
    going.texts.push(text)
    going.bytesFreed += text.bytes
  }
  const dropSession = ({ id, bytes, cites }: SessionEntry): void => {
    going.sessions.push(id)
    if (countsLogs) going.bytesFreed += bytes
    for (const cited of cites) {
      citations.set(cited, (citations.get(cited) as number) - 1)
      if (citations.get(cited) === 0) dropText(held.get(cited))
    }
  }
  const candidates = [
    ...sessions
      .filter(session => !live.has(session))
      .map(session => ({ at: session.lastAt, drop: () => dropSession(session) })),
    ...texts.filter(({ id }) => !citations.has(id)).map(text => ({ at: text.usedAt, drop: () => dropText(text) })),
  ]
  for (const { at, drop } of candidates.sort((a, b) => a.at - b.at))
    if (now - at > maxAgeMs || total - going.bytesFreed > maxBytes) drop()
  return { ...going, bytesLeft: total - going.bytesFreed, liveSessions: live.size }
}
