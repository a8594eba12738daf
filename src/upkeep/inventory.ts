import { rmSync } from 'node:fs'
import { join } from 'node:path'
import type { Assembly } from '../compose.js'
import type { Storage } from '../core/contract/storage.js'
import { stampsOf } from '../core/session/engine.js'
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
  /** The sessions whose markers it may recall, and whatever else in an unreadable record may name one. */
  readonly relatives: readonly string[]
  /** It holds a credential's anchor list. */
  readonly isList: boolean
  readonly damaged: number
  /** How many of its events a later release wrote. */
  readonly later: number
}

export function inventoryOf(storage: Storage): Promise<SessionEntry[]> {
  return new Inventory(storage).current()
}

/** The sessions, for upkeep that runs beside hosts. One that changes after the first look is in use, whatever its times say. */
export class Inventory {
  readonly #storage: Storage
  /** One that is removed stays here, since a relative that wakes still keeps its texts. */
  readonly #known = new Map<string, { readonly stamp: string; readonly entry: SessionEntry }>()
  #hasLooked = false

  constructor(storage: Storage) {
    this.#storage = storage
  }

  /** Reads only the logs that have changed. */
  async current(): Promise<SessionEntry[]> {
    for (const [id, stamp] of await stampsOf(this.#storage.store)) {
      if (this.#known.get(id)?.stamp === stamp) continue
      const entry = await entryOf(this.#storage, id)
      this.#known.set(id, { stamp, entry: this.#hasLooked ? { ...entry, lastAt: Infinity } : entry })
    }
    this.#hasLooked = true
    return [...this.#known.values()].map(({ entry }) => entry)
  }

  async hasChanged(id: string): Promise<boolean> {
    return (await stampsOf(this.#storage.store, id)).get(id) !== this.#known.get(id)?.stamp
  }
}

async function entryOf(storage: Storage, id: string): Promise<SessionEntry> {
  const log = await wholeLog(storage, id)
  const { events, undamaged, damaged, names, lastAt, bytes } = log
  return {
    id,
    lastAt,
    bytes,
    cites: textsCitedIn(log),
    relatives: [...events.flatMap(event => (event.type === 'session-linked' ? event.session : [])), ...names],
    isList: events.some(({ type }) => type === 'anchors-listed'),
    damaged,
    later: undamaged.length - events.length,
  }
}

/** Its ledger, its metrics and its mirror. */
export function removeDerivedFiles({ home, runtime: { policy } }: Assembly, session: string): void {
  const ledgers = [policy.ledgerDir, metricsFolder(home)].map(folder => join(folder, sessionFileName(session)))
  for (const path of [...ledgers, ...Object.values(mirrorFiles(policy.mirrorDir, session))])
    rmSync(path, { force: true })
}
