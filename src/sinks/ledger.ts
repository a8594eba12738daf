import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { unlessMissing } from '../core/base/errors.js'
import type { SessionEvent } from '../core/contract/events/session.js'
import type { LedgerWindow } from '../core/contract/ledger.js'
import type { EventStore } from '../core/contract/services.js'
import { enter } from '../core/state/ledger/windows.js'
import { appendPrivately, sessionFileName } from '../files/private-files.js'
import { asLines, type DerivedSink, readRecords, replaceRecords } from './derived-file.js'

interface Progress {
  readonly version: number
  readonly windows: readonly LedgerWindow[]
}

const SNAPSHOT_AFTER = new Set<SessionEvent['type']>([
  'request-sent',
  'usage-reported',
  'compacted',
  'premises-checked',
  'recalled',
  'result-rewritten',
])

/** Folds events in, and gives a line for each that ends a step, and for each window that closes. */
function advance(
  session: string,
  from: readonly LedgerWindow[],
  events: readonly SessionEvent[],
): { windows: readonly LedgerWindow[]; lines: object[] } {
  let windows = from
  const lines: object[] = []
  for (const event of events) {
    const changedFrom = Math.max(0, windows.length - 1)
    windows = enter(windows, event, session)
    if (SNAPSHOT_AFTER.has(event.type)) lines.push(...windows.slice(changedFrom).map(window => ({ v: 1, ...window })))
  }
  return { windows, lines }
}

/** Writes `<folder>/<session>.jsonl`. It folds what is in the store, so totals carry on across restarts and processes. */
export function ledgerSink(folder: string, store: EventStore): DerivedSink {
  const progress = new LRUCache<string, Progress>({ max: 512 })
  const pathOf = (session: string): string => join(folder, sessionFileName(session))
  return {
    name: 'ledger',
    async write(session: string, fresh: readonly SessionEvent[]): Promise<void> {
      if (!fresh.some(event => SNAPSHOT_AFTER.has(event.type))) return
      const known = progress.get(session)
      const { events, version } = await store.read(session, known?.version ?? 0)
      // Whoever stored the events from before this process wrote their lines too.
      const written = known
        ? 0
        : Math.max(
            0,
            events.findIndex(event => JSON.stringify(event) === JSON.stringify(fresh[0])),
          )
      const start = known?.windows ?? advance(session, [], events.slice(0, written)).windows
      const { windows, lines } = advance(session, start, events.slice(written))
      if (lines.length > 0) appendPrivately(pathOf(session), asLines(lines))
      progress.set(session, { version, windows })
    },
    async rebuild(session: string): Promise<void> {
      replaceRecords(pathOf(session), advance(session, [], (await store.read(session, 0)).events).lines)
    },
  }
}

/** The windows that Density wrote, by session: the last line of each. */
export function densityWindows(folder: string): Map<string, LedgerWindow[]> {
  const latest = new Map<string, LedgerWindow>()
  for (const name of (unlessMissing(() => readdirSync(folder)) ?? []).filter(file => file.endsWith('.jsonl'))) {
    for (const record of readRecords(join(folder, name))) {
      if (record.v !== undefined || typeof record.sessionId !== 'string') continue
      // Density reopens a window under the same id after a restart, from zero.
      latest.set(
        JSON.stringify([record.sessionId, record.windowId, record.openedAt]),
        record as unknown as LedgerWindow,
      )
    }
  }
  const sessions = new Map<string, LedgerWindow[]>()
  for (const window of latest.values()) {
    sessions.set(window.sessionId, [
      ...(sessions.get(window.sessionId) ?? []),
      { ...window, at: new Date(window.at).getTime() || 0 },
    ])
  }
  return sessions
}
