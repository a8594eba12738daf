import { rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Assembly } from '../compose.js'
import type { Storage } from '../core/contract/storage.js'
import { sessionFileName } from '../files/private-files.js'
import { mirrorFiles } from '../sinks/mirror.js'
import { metricsFolder } from '../storage.js'
import { textsCitedIn, wholeLog } from './whole-log.js'

/** What upkeep needs to know of a session, which is far less than its events. */
export interface SessionEntry {
  readonly id: string
  readonly lastAt: number
  /** Of its events as JSON. */
  readonly bytes: number
  readonly cites: ReadonlySet<string>
  /** The sessions whose markers it may recall. */
  readonly relatives: readonly string[]
  /** It holds a credential's anchor list. */
  readonly isList: boolean
  readonly damaged: number
  /** How many of its events a later release wrote. */
  readonly later: number
}

export async function inventoryOf(storage: Storage): Promise<SessionEntry[]> {
  const entries: SessionEntry[] = []
  for (const id of await storage.store.sessions()) {
    const log = await wholeLog(storage, id)
    const { events, undamaged, damaged, lastAt, bytes } = log
    entries.push({
      id,
      lastAt,
      bytes,
      cites: textsCitedIn(log),
      relatives: events.flatMap(event => (event.type === 'session-linked' ? event.session : [])),
      isList: events.some(({ type }) => type === 'anchors-listed'),
      damaged,
      later: undamaged.length - events.length,
    })
  }
  return entries
}

/** Its ledger, its metrics and its mirror. */
export function removeDerivedFiles({ home, runtime: { policy } }: Assembly, session: string): void {
  const ledgers = [policy.ledgerDir, metricsFolder(home)].map(folder => join(folder, sessionFileName(session)))
  for (const path of [...ledgers, ...Object.values(mirrorFiles(policy.mirrorDir, session))])
    rmSync(path, { force: true })
}
