import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { startPostgres } from '../../scripts/postgres-server.mjs'
import { Database } from '../../src/stores/postgres/database.js'
import { cli } from '../support/cli.js'
import { serviceLog } from '../support/texts.js'

let postgres
beforeAll(async () => {
  postgres = await startPostgres()
}, 120_000)
afterAll(() => postgres?.remove())

/** How the server sees the connection, or why there is none. */
function connectionTo(url) {
  const database = new Database(url)
  onTestFinished(() => database.close())
  return database.query('SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()').then(
    ([{ ssl }]) => (ssl ? 'encrypted' : 'plain'),
    ({ message }) => message,
  )
}

describe('on a server without TLS', () => {
  test.each([
    ['allow', /^plain/],
    ['prefer', /^plain/],
    ['require', /does not support SSL/],
    ['verify-full', /does not support SSL/],
  ])('sslmode=%s: %s', async (mode, outcome) => {
    const url = postgres.createDatabase()
    expect(await connectionTo(`${url}?sslmode=${mode}`)).toMatch(outcome)
    vi.stubEnv('PGSSLMODE', mode)
    onTestFinished(() => void vi.unstubAllEnvs())
    expect(await connectionTo(url)).toMatch(outcome)
  })

  test('the driver prints no warning', () => {
    const args = ['compress', '--store', `${postgres.createDatabase()}?sslmode=prefer`]
    const { out, err } = cli(args, { input: serviceLog() })
    expect([out, err]).toEqual([expect.stringContaining('#density-'), expect.not.stringMatching(/warning/i)])
  })
})

describe('on a server with a certificate of its own, for another name', () => {
  const urls = {}
  let certificate
  beforeAll(() => {
    for (const rule of ['host', 'hostssl', 'hostnossl']) urls[rule] = postgres.createDatabase()
    const rules = Object.entries(urls).map(([rule, url]) => `${rule} ${url.split('/').at(-1)} all 127.0.0.1/32 trust\n`)
    certificate = postgres.restartWithTls(rules.join(''))
  })

  test.each([
    ['host', 'disable', /^plain/],
    ['host', 'allow', /^plain/],
    ['hostssl', 'allow', /^encrypted/],
    ['host', 'prefer', /^encrypted/],
    ['hostnossl', 'prefer', /^plain/],
    ['host', 'require', /^encrypted/],
    ['hostnossl', 'require', /pg_hba/],
    ['host', 'verify-ca', /self.signed/],
    ['host', 'verify-ca&sslrootcert=OWN', /^encrypted/],
    ['host', 'verify-full', /self.signed/],
    ['host', 'verify-full&sslrootcert=OWN', /does not match/],
    ['host', 'require&uselibpqcompat=false', /self.signed/],
  ])('under a %s rule, sslmode=%s: %s', async (rule, mode, outcome) => {
    expect(await connectionTo(`${urls[rule]}?sslmode=${mode.replace('OWN', certificate)}`)).toMatch(outcome)
  })
})
