import pg from 'pg'
import { messageOf } from '../../core/base/errors.js'
import { migrate } from './migrations.js'

const CONNECTIONS = 10
const TIMEOUT_MS = 3000
/** Once the database has failed to answer, requests do not wait for it; one probe in the background does, this often. */
const PROBE_MS = 500

/** A pool that connects and migrates at its first use, so that a host starts while the database is away. */
export class Database {
  readonly #pool: pg.Pool
  #ready: Promise<void> | undefined
  #outage: { readonly cause: string; probedAt: number } | undefined

  constructor(url: string) {
    this.#pool = new pg.Pool({
      connectionString: url,
      application_name: 'density-guard',
      max: CONNECTIONS,
      connectionTimeoutMillis: TIMEOUT_MS,
      query_timeout: TIMEOUT_MS,
      keepAlive: true,
      allowExitOnIdle: true,
    })
    // A connection that breaks is dropped from the pool, and the next query meets the cause itself.
    this.#pool.on('error', () => undefined)
    this.#pool.on('connect', client => client.on('error', () => undefined))
  }

  async query<Row extends pg.QueryResultRow>(text: string, values: readonly unknown[] = []): Promise<Row[]> {
    if (this.#outage) {
      this.#probe(this.#outage)
      throw new Error(this.#outage.cause)
    }
    try {
      this.#ready ??= this.#migrate()
      await this.#ready
      return (await this.#pool.query<Row>(text, [...values])).rows
    } catch (error) {
      const cause = `PostgreSQL: ${messageOf(error) || (error as NodeJS.ErrnoException).code}`
      if (!(error instanceof pg.DatabaseError)) this.#outage ??= { cause, probedAt: performance.now() }
      throw new Error(cause)
    }
  }

  /** It waits for no connection that hangs. */
  async close(): Promise<void> {
    const ended = this.#pool.end()
    if (!this.#outage) await ended
  }

  async #migrate(): Promise<void> {
    let client: pg.PoolClient | undefined
    try {
      client = await this.#pool.connect()
      await migrate(client)
      client.release()
    } catch (error) {
      this.#ready = undefined
      client?.release(true)
      throw error
    }
  }

  #probe(outage: { probedAt: number }): void {
    if (performance.now() - outage.probedAt < PROBE_MS) return
    outage.probedAt = Infinity
    this.#pool.query('SELECT 1').then(
      () => {
        this.#outage = undefined
      },
      () => {
        outage.probedAt = performance.now()
      },
    )
  }
}
