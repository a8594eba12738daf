import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { textsCitedBy } from '../core/contract/events/cited.js'
import type { EventStore } from '../core/contract/services.js'
import type { Engine } from '../core/engine.js'
import { sessionFileName } from '../files/private-files.js'
import { mirrorFiles } from '../sinks/mirror.js'
import { metricsFolder } from '../storage.js'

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
}

export async function inventoryOf(store: EventStore): Promise<SessionEntry[]> {
  const entries: SessionEntry[] = []
  for (const id of await store.sessions()) {
    const { events, damaged } = await store.read(id, 0)
    entries.push({
      id,
      lastAt: events.reduce((last, { at }) => Math.max(last, at), 0),
      bytes: Buffer.byteLength(JSON.stringify(events)),
      cites: new Set(events.flatMap(textsCitedBy)),
      relatives: events.flatMap(event => (event.type === 'session-linked' ? event.session : [])),
      isList: events.some(({ type }) => type === 'anchors-listed'),
      damaged,
    })
  }
  return entries
}

/** Its ledger, its metrics and its mirror. */
export function removeDerivedFiles({ home, runtime: { policy } }: Engine, session: string): void {
  const ledgers = [policy.ledgerDir, metricsFolder(home)].map(folder => join(folder, sessionFileName(session)))
  for (const path of [...ledgers, ...Object.values(mirrorFiles(policy.mirrorDir, session))])
    rmSync(path, { force: true })
}
