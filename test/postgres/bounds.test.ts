import pg from 'pg'
import { afterAll, beforeAll } from 'vitest'
import { startPostgres } from '../../scripts/postgres-server.mjs'
import { boundsContract } from '../support/bounds-contract.js'

let postgres
beforeAll(async () => {
  postgres = await startPostgres()
}, 120_000)
afterAll(() => postgres?.remove())

boundsContract(() => {
  const store = postgres.createDatabase()
  const backdate = async time => {
    const client = new pg.Client(store)
    await client.connect()
    await client.query('UPDATE density_archive SET used_at = $1', [time]).finally(() => client.end())
  }
  return { store, backdate }
})
