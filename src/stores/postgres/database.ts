import pg from 'pg'
import { withDeadline } from '../../core/base/deadline.js'
import { messageOf } from '../../core/base/errors.js'
import { PlainError } from '../../core/base/unquoted.js'
import { migrate } from './migrations.js'
import { isWrongWay, waysTo } from './tls.js'

const CONNECTIONS = 10
/** For all that a request waits for. The server ends the statement, or it would go on after we had left. */
const TIMEOUT_MS = 3000
/** For a migration, and for what reads or removes much. */
const LONG_TIMEOUT_MS = 600_000
/** A server that has not even reported its timeout by then is away. */
const SILENCE_MS = TIMEOUT_MS + 1000
/** Once the database has failed to answer, requests do not wait for it; one probe in the background does, this often. */
const PROBE_MS = 500

/** The server is there, and has not got to the query in time. */
class Busy extends Error {}

type Work<T> = (client: pg.PoolClient) => Promise<T>

/** A pool that connects and migrates at its first use, so that a host starts while the database is away. */
export class Database {
  readonly #pool: pg.Pool
  readonly #ways: readonly string[]
  #ready: Promise<void> | undefined
  #isReady = false
  #outage: { readonly cause: string; probedAt: number } | undefined
  /** Long work runs in turn, so that it takes one connection from the requests. */
  #queue: Promise<unknown> = Promise.resolve()
  #abandon: (() => void) | undefined

  constructor(url: string) {
    const ways = waysTo(url, process.env)
    this.#ways = ways
    this.#pool = new pg.Pool({
      connectionString: ways[0],
      application_name: 'density-guard',
      max: CONNECTIONS,
      connectionTimeoutMillis: TIMEOUT_MS,
      keepAlive: true,
      // Agents pause between steps, and each new connection is a new process of the server.
      idleTimeoutMillis: 120_000,
      allowExitOnIdle: true,
      // PgBouncer would refuse it as a parameter of the connection.
      onConnect: client => {
        // A connection that breaks is dropped from the pool, and the next query meets the cause itself.
        client.on('error', () => undefined)
        return withDeadline(client.query(`SET statement_timeout = ${TIMEOUT_MS}`), SILENCE_MS, 'its answer')
      },
    })
    this.#pool.on('error', () => undefined)
  }

  query<Row extends pg.QueryResultRow>(text: string, values: readonly unknown[] = []): Promise<Row[]> {
    return this.#whenUp(async () => {
      if (!this.#isReady) await this.#soonMigrated()
      return (await this.#briefly(client => client.query<Row>(text, [...values]))).rows
    })
  }

  /** For a query whose time grows with the store. */
  longQuery<Row extends pg.QueryResultRow>(text: string, values: readonly unknown[] = []): Promise<Row[]> {
    return this.#whenUp(async () => {
      await this.#migrated()
      return (await this.#atLength(client => client.query<Row>(text, [...values]))).rows
    })
  }

  /** It waits for no connection that hangs, and for no long work. */
  async close(): Promise<void> {
    const ended = this.#pool.end()
    this.#abandon?.()
    if (!this.#outage) await ended
  }

  async #whenUp<T>(work: () => Promise<T>): Promise<T> {
    if (this.#outage) {
      this.#probe(this.#outage)
      throw new PlainError(this.#outage.cause)
    }
    try {
      return await work()
    } catch (error) {
      const cause = `PostgreSQL: ${messageOf(error) || (error as NodeJS.ErrnoException).code}`
      if (isSilence(error)) this.#outage ??= { cause, probedAt: performance.now() }
      throw new PlainError(cause)
    }
  }

  #migrated(): Promise<void> {
    this.#ready ??= this.#atLength(migrate).then(
      () => {
        this.#isReady = true
      },
      (error: unknown) => {
        this.#ready = undefined
        throw error
      },
    )
    return this.#ready
  }

  /** A long migration goes on without the request. */
  async #soonMigrated(): Promise<void> {
    const late = new Busy('its tables are still being checked or migrated')
    const migrated = this.#migrated().then(
      () => undefined,
      (error: unknown) => ({ error }),
    )
    const failed = await withDeadline(migrated, SILENCE_MS, 'it').catch(() => ({ error: late }))
    if (failed) throw failed.error
  }

  #briefly<T>(work: Work<T>): Promise<T> {
    return this.#withClient(client => withDeadline(work(client), SILENCE_MS, 'its answer'))
  }

  #atLength<T>(work: Work<T>): Promise<T> {
    const long: Work<T> = async client => {
      await client.query(`SET statement_timeout = ${LONG_TIMEOUT_MS}`)
      const result = await work(client)
      await client.query(`SET statement_timeout = ${TIMEOUT_MS}`)
      return result
    }
    const result = this.#queue.then(() =>
      this.#outage
        ? Promise.reject(new Busy('it has stopped answering'))
        : this.#withClient(client => this.#whileAnswering(long(client))),
    )
    this.#queue = result.catch(() => undefined)
    return result
  }

  /** Long work looks the same as a server that has gone, so another connection asks now and then. */
  #whileAnswering<T>(work: Promise<T>): Promise<T> {
    let timer: NodeJS.Timeout | undefined
    return withDeadline(
      new Promise<T>((resolve, reject) => {
        this.#abandon = (): void => reject(new Busy('the store was closed'))
        timer = setInterval(() => this.#ping().catch(error => isSilence(error) && reject(error)), TIMEOUT_MS)
        work.then(resolve, reject)
        if (this.#pool.ending) this.#abandon()
      }),
      LONG_TIMEOUT_MS + SILENCE_MS,
      'its answer',
    ).finally(() => {
      clearInterval(timer)
      this.#abandon = undefined
    })
  }

  /** After a failure the connection is dropped, which also rolls back. */
  async #withClient<T>(work: Work<T>): Promise<T> {
    const client = await this.#connect()
    try {
      const result = await work(client)
      client.release()
      return result
    } catch (error) {
      client.release(true)
      throw error
    }
  }

  async #connect(): Promise<pg.PoolClient> {
    const { options } = this.#pool
    const way = options.connectionString
    return this.#pool
      .connect()
      .catch((error: unknown) => {
        const other = this.#ways.find(url => url !== way)
        if (other === undefined || !isWrongWay(error)) throw error
        options.connectionString = other
        return this.#pool.connect()
      })
      .catch((error: unknown) => {
        const isQueued = messageOf(error) === 'timeout exceeded when trying to connect'
        throw isQueued ? new Busy(`all ${CONNECTIONS} connections were busy for ${TIMEOUT_MS} ms`) : error
      })
  }

  #ping(): Promise<unknown> {
    return this.#briefly(client => client.query('SELECT 1'))
  }

  #probe(outage: { probedAt: number }): void {
    if (performance.now() - outage.probedAt < PROBE_MS) return
    outage.probedAt = Infinity
    this.#ping().then(
      () => {
        this.#outage = undefined
      },
      () => {
        outage.probedAt = performance.now()
      },
    )
  }
}

const isSilence = (error: unknown): boolean => !(error instanceof pg.DatabaseError || error instanceof Busy)
