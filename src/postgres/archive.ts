import { candidateIds } from '../core/marker.js'
import type { Archive, Archived } from '../core/services.js'
import { digestOf } from '../core/text.js'
import type { Database } from './database.js'

/** Texts as bytes, by their digest, so that each is kept once and damage shows when it is read. */
export class PostgresArchive implements Archive {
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
    }
    throw new Error('another text with the same SHA-256 is in the archive')
  }

  async get(id: string): Promise<Archived> {
    const sql = 'SELECT body FROM density_archive WHERE id = $1'
    const [row] = /^[0-9a-f]+$/.test(id) ? await this.#database.query<{ body: Buffer }>(sql, [id]) : []
    if (!row) return { status: 'missing' }
    const text = row.body.toString()
    return digestOf(text).startsWith(id) ? { status: 'found', text } : { status: 'damaged' }
  }
}
