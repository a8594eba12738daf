import { rootsIn, textsCitedBy } from '../../core/contract/events/cited.js'
import type { SessionEvent } from '../../core/contract/events/session.js'
import type { LogSlice } from '../../core/contract/services.js'
import type { ManagedStore } from '../../core/contract/storage.js'
import { checkedEvents } from '../../core/state/event-check.js'
import type { Database } from './database.js'

/** A column of text takes no NUL and no half of a character, so an odd id is kept as a JSON string. */
const stored = (session: string): string =>
  /^"|\0/.test(session) || !session.isWellFormed() ? JSON.stringify(session) : session
const sessionOf = ({ session }: { session: string }): string =>
  session.startsWith('"') ? JSON.parse(session) : session

/** Roots share the index of the texts that a row cites, under names that no text has. */
const asCited = (root: string): string => `root:${root}`

/** A row for each append. The primary key lets only one of two rivals have a version. */
export class PostgresStore implements ManagedStore {
  readonly #database: Database

  constructor(database: Database) {
    this.#database = database
  }

  async read(session: string, after: number): Promise<LogSlice> {
    // The row at `after` comes too, without its events, to show that the log still reaches that far.
    const rows = await this.#database.query<{ version: number; events: string | null }>(
      `SELECT version, CASE WHEN version > $2 THEN events END AS events
       FROM density_events WHERE session = $1 AND version >= $2 ORDER BY version`,
      [stored(session), after],
    )
    if (rows.length === 0 && after > 0) return { ...(await this.read(session, 0)), events: [] }
    const records = rows.flatMap(({ events }) => (events === null ? [] : parsed(events)))
    return { ...checkedEvents(records), version: rows.at(-1)?.version ?? 0 }
  }

  async records(session: string): Promise<unknown[]> {
    const sql = 'SELECT events FROM density_events WHERE session = $1 ORDER BY version'
    const rows = await this.#database.longQuery<{ events: string }>(sql, [stored(session)])
    return rows.flatMap(({ events }) => parsed(events))
  }

  async append(session: string, expected: number, events: readonly SessionEvent[]): Promise<number | 'conflict'> {
    const added = await this.#database.query(
      `INSERT INTO density_events (session, version, events, cites) SELECT $1, $2::integer + 1, $3, $4
       WHERE $2 = 0 OR EXISTS (SELECT FROM density_events WHERE session = $1 AND version = $2)
       ON CONFLICT DO NOTHING RETURNING version`,
      [
        stored(session),
        expected,
        JSON.stringify(events),
        [...events.flatMap(textsCitedBy), ...rootsIn(events).map(asCited)],
      ],
    )
    return added.length > 0 ? expected + 1 : 'conflict'
  }

  async sessions(): Promise<string[]> {
    const sql = 'SELECT session FROM density_events GROUP BY session ORDER BY max(stored_at) DESC'
    return (await this.#database.longQuery<{ session: string }>(sql)).map(sessionOf)
  }

  async stamps(only?: string): Promise<Map<string, string>> {
    const rows = await this.#database[only === undefined ? 'longQuery' : 'query']<{ session: string; stamp: string }>(
      `SELECT session, max(version) || ' ' || max(stored_at) AS stamp FROM density_events
       ${only === undefined ? '' : 'WHERE session = $1'} GROUP BY session ORDER BY max(stored_at) DESC`,
      only === undefined ? [] : [stored(only)],
    )
    return new Map(rows.map(row => [sessionOf(row), row.stamp]))
  }

  async remove(session: string): Promise<void> {
    await this.#database.longQuery('DELETE FROM density_events WHERE session = $1', [stored(session)])
  }

  async citing(id: string): Promise<string[]> {
    const sql = `SELECT session FROM density_events WHERE cites <> '{}' AND cites @> ARRAY[$1] GROUP BY session ORDER BY max(stored_at) DESC`
    return (await this.#database.query<{ session: string }>(sql, [id])).map(sessionOf)
  }

  async rooted(root: string): Promise<string[]> {
    const sql = `SELECT session FROM density_events
       WHERE session IN (SELECT session FROM density_events WHERE cites <> '{}' AND cites @> ARRAY[$1])
       GROUP BY session ORDER BY max(stored_at) DESC`
    return (await this.#database.query<{ session: string }>(sql, [asCited(root)])).map(sessionOf)
  }
}

/** What is no list of events comes back as one record, which the check then counts as damaged. */
function parsed(text: string): unknown[] {
  try {
    return [JSON.parse(text)].flat()
  } catch {
    return [text]
  }
}
