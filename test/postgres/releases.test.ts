import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import pg from 'pg'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { startPostgres } from '../../scripts/postgres-server.mjs'
import { expectToOpenWhole, RELEASES } from '../support/releases.js'

const dumpOf = ({ folder }) => join(folder, 'postgres.sql')
const DUMPED = RELEASES.filter(release => existsSync(dumpOf(release)))

let postgres
beforeAll(async () => {
  postgres = await startPostgres()
}, 120_000)
afterAll(() => postgres?.remove())

test('a release has left a database to open', () => {
  expect(DUMPED.length).toBeGreaterThan(0)
})

test.each(DUMPED)(
  'the database of $name opens whole: the same ledgers, the same bytes, and every marker',
  async release => {
    const url = postgres.createDatabase()
    const client = new pg.Client(url)
    await client.connect()
    await client.query(readFileSync(dumpOf(release), 'utf8')).finally(() => client.end())
    await expectToOpenWhole(release, url)
  },
)
