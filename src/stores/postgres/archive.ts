import { candidateIds } from '../../core/base/marker.js'
import { digestOf } from '../../core/base/text.js'
import type { Archived } from '../../core/contract/services.js'
import { ErasedError, type HeldText, type ManagedArchive } from '../../core/contract/storage.js'
import type { Database } from './database.js'

const USED_AT = 'floor(extract(epoch FROM used_at) * 1000)::float8'

const isId = (id: string): boolean => /^[0-9a-f]+$/.test(id)
/** A dropped text leaves an empty row under a name that no text has, which an earlier release passes over. */
const asDropped = (id: string): string => `dropped:${id}`

/** Texts as bytes, by their digest, so that each is kept once and damage shows when it is read. */
export class PostgresArchive implements ManagedArchive {
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  async put(text: string, wanted?: string): Promise<string> {
    const body = Buffer.from(text)
    for (const id of candidateIds(digestOf(text), wanted)) {
      // The row is taken if it is free, holds this text, or holds one that its name does not fit.
      const taken = await this.#database.query(
        `INSERT INTO density_archive AS held (id, body) VALUES ($1, $2)
         ON CONFLICT (id) DO UPDATE SET body = excluded.body, used_at = now()
         WHERE held.body = excluded.body OR NOT starts_with(encode(sha256(held.body), 'hex'), held.id) RETURNING id`,
        [id, body],
      )
      if (taken.length > 0) return id
      if ((await this.get(id)).status === 'erased') throw new ErasedError()
    }
    throw new Error('another text with the same SHA-256 is in the archive')
  }

  async get(id: string): Promise<Archived> {
    const body = await this.#bodyOf(id)
    if (body === null) return { status: 'erased' }
    if (!body) return { status: 'missing', ...((await this.#wasDropped(id)) && { dropped: true }) }
    const text = body.toString()
    return digestOf(text).startsWith(id) ? { status: 'found', text } : { status: 'damaged' }
  }

  async peek(id: string): Promise<string> {
    return (await this.#bodyOf(id))?.toString() ?? ''
  }

  list(): Promise<HeldText[]> {
    return this.#database.longQuery(
      `SELECT id, length(body) AS bytes, ${USED_AT} AS "usedAt" FROM density_archive WHERE body IS NOT NULL`,
    )
  }

  async erase(id: string): Promise<void> {
    await this.#database.query(
      'INSERT INTO density_archive (id) VALUES ($1) ON CONFLICT (id) DO UPDATE SET body = NULL',
      [id],
    )
  }

  async drop({ id, usedAt }: HeldText): Promise<boolean> {
    const gone = await this.#database.query(
      `WITH gone AS (DELETE FROM density_archive WHERE id = $1 AND body IS NOT NULL AND ${USED_AT} = $2 RETURNING id),
       noted AS (INSERT INTO density_archive (id) SELECT $3 FROM gone ON CONFLICT DO NOTHING) SELECT id FROM gone`,
      [id, usedAt, asDropped(id)],
    )
    return gone.length > 0
  }

  async #wasDropped(id: string): Promise<boolean> {
    const sql = 'SELECT FROM density_archive WHERE id = $1'
    return isId(id) && (await this.#database.query(sql, [asDropped(id)])).length > 0
  }

  /** Null for a text that was erased. */
  async #bodyOf(id: string): Promise<Buffer | null | undefined> {
    if (!isId(id)) return undefined
    return (
      await this.#database.query<{ body: Buffer | null }>('SELECT body FROM density_archive WHERE id = $1', [id])
    )[0]?.body
  }
}
