import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import pg from 'pg'
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest'
import { startPostgres } from '../../scripts/postgres-server.mjs'
import { openPostgres } from '../../src/stores/postgres/index.js'
import { MIGRATIONS, migrate } from '../../src/stores/postgres/migrations.js'
import { cli } from '../support/cli.js'
import { markerIn, testGuard } from '../support/guard.js'
import { CHAT_REPLY, startProxy } from '../support/proxy.js'
import { scratch } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { isStub, results, shell, step, user } from '../support/sessions.js'
import { archiveContract, eventStoreContract, failure } from '../support/store-contract.js'
import { recordsJson, serviceLog, times } from '../support/texts.js'

let postgres
beforeAll(async () => {
  postgres = await startPostgres()
}, 120_000)
afterAll(() => postgres?.remove())

function open(url) {
  const storage = openPostgres(url)
  onTestFinished(storage.release)
  return storage
}

async function clientOf(url) {
  const client = new pg.Client(url)
  await client.connect()
  onTestFinished(() => client.end())
  return client
}

describe('the event store', () =>
  eventStoreContract(() => {
    const url = postgres.createDatabase()
    return () => open(url).store
  }))
describe('the archive', () => archiveContract(() => open(postgres.createDatabase()).archive))

test('a later migration keeps what is stored, a failed one changes nothing, and an older release refuses the result', async () => {
  const url = postgres.createDatabase()
  await open(url).store.append('s', 0, [failure('kept')])
  const [first, second] = [await clientOf(url), await clientOf(url)]
  const next = [...MIGRATIONS, 'ALTER TABLE density_events ADD note text']
  await expect(migrate(first, [...next, 'nonsense'])).rejects.toThrow('syntax')
  await first.query('ROLLBACK')
  expect((await open(url).store.read('s', 0)).events).toEqual([failure('kept')])
  await migrate(second, next)
  expect((await second.query('SELECT session, note FROM density_events')).rows).toEqual([{ session: 's', note: null }])
  for (const { store } of times(2, () => open(url)))
    await expect(store.read('s', 0)).rejects.toThrow('upgrade density-guard')
})

test('a damaged row is reported, and a damaged text is mended when it is put again', async () => {
  const url = postgres.createDatabase()
  const { store, archive } = open(url)
  const id = await archive.put('whole')
  await store.append('s', await store.append('s', 0, [failure('a')]), [failure('b')])
  await (await clientOf(url)).query(
    "UPDATE density_events SET events = '[{' WHERE version = 1; UPDATE density_archive SET body = 'torn'",
  )
  expect([await store.read('s', 0), await archive.get(id)]).toEqual([
    { events: [failure('b')], version: 2, damaged: 1 },
    { status: 'damaged' },
  ])
  expect([await archive.put('whole'), await archive.get(id)]).toEqual([id, { status: 'found', text: 'whole' }])
})

async function fleet(url = postgres.createDatabase()) {
  const { url: upstream, received } = await scriptedServer(() => CHAT_REPLY)
  const homes = times(2, () => scratch())
  const start = home =>
    startProxy(upstream, {
      env: { DENSITY_STORE: url, DENSITY_HOME: home },
      cwd: scratch({ 'strategies.yml': 'prices: none' }),
    })
  return { proxies: await Promise.all(homes.map(start)), received, homes, url }
}

const logStep = n => step('bash', { command: `logs ${n}` }, serviceLog(100 + n), `log${n}`)
const STEPS = times(14, n => (n % 2 ? logStep(n) : shell(`job${n}`)))
const historyTo = n => [user('The database port must always be 5433.'), ...STEPS.slice(0, n + 1).flat()]

test('two proxies send the same bytes, in turn and at the same instant, keep nothing, and either recalls', async () => {
  const { proxies, received, homes } = await fleet()
  const both = async (history, n) => {
    const send = proxy => proxy.chat(history, { session: 's' })
    if (n % 3 > 0) await Promise.all(proxies.map(send))
    else for (const proxy of n % 2 ? proxies : proxies.toReversed()) await send(proxy)
    expect(received.at(-1).raw).toBe(received.at(-2).raw)
  }
  for (const n of STEPS.keys()) await both(historyTo(n), n)
  const sent = results(received.at(-1).body.messages)
  expect([isStub(sent[0]), sent.at(-1)]).toEqual([true, expect.stringContaining('[统计]')])
  for (const proxy of proxies) {
    const { recall } = await proxy.mcp()
    expect((await recall({ marker: markerIn(sent[0]), lines: '9' })).text).toContain('job0 says that row 8')
    expect((await (await proxy.mcp('key-b')).recall({ marker: markerIn(sent[0]) })).isError).toBe(true)
  }
  await both([user('Summary: the jobs ran.')], 1)
  expect(received.at(-1).body.messages.map(({ content }) => content.includes('5433'))).toEqual([false, true])
  expect(homes.flatMap(home => readdirSync(home))).toEqual([])
})

/** A way to the database that can be made to swallow all that is sent. */
async function cable(url) {
  const [target, sockets, state] = [new URL(url), new Set(), { cut: false }]
  const server = createServer(near => {
    const far = connect(Number(target.port), target.hostname)
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from)
      from
        .on('data', data => state.cut || to.write(data))
        .on('error', () => to.destroy())
        .on('close', () => to.destroy())
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => [...sockets].map(socket => socket.destroy()) && void server.close())
  return Object.assign(state, { url: url.replace(target.port, server.address().port) })
}

test.each(['stops', 'hangs'])(
  'while the database %s, requests go through with their known bytes, and afterwards both proxies agree',
  async how => {
    const line = await cable(postgres.createDatabase())
    const { proxies, received } = await fleet(line.url)
    const sent = async (proxy, n) =>
      (await proxy.chat(historyTo(n), { session: 's' })).status === 200 && results(received.at(-1).body.messages)
    const storeOf = async proxy => JSON.parse((await proxy.raw('/density/health')).text).store
    const before = await sent(proxies[0], 9)
    if (how === 'stops') postgres.stop()
    else line.cut = true
    const during = await sent(proxies[0], 11)
    expect(during).toEqual([...before, ...results(historyTo(11)).slice(10)])
    expect(await storeOf(proxies[0])).toBe('down')
    expect(await (await proxies[0].mcp()).recall({ marker: markerIn(before[0]) })).toEqual({
      isError: true,
      text: expect.stringContaining('just now'),
    })

    if (how === 'stops') postgres.start()
    else line.cut = false
    await vi.waitUntil(async () => (await storeOf(proxies[0])) === 'up', { timeout: 60_000 })
    const after = await sent(proxies[0], 13)
    // The log that went out whole in the outage is what the new one points to.
    const pointing = expect.stringContaining('[= 111 lines: as in the previous bash `logs 11`')
    expect(after.slice(9)).toEqual([...during.slice(9), results(historyTo(13))[12], pointing])
    expect(await sent(proxies[1], 13)).toEqual(after)
  },
)

describe('while another program holds a lock', () => {
  /** Gives the function that ends the lock, and one that counts our statements which wait for it. */
  async function locked(url, sql) {
    const [holder, watcher] = [await clientOf(url), await clientOf(url)]
    await holder.query(`BEGIN; ${sql}`)
    const waiters = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'
      AND clock_timestamp() - query_start > $1 * interval '1 second'`
    const waiting = async (seconds = 0) => (await watcher.query(waiters, [seconds])).rowCount
    const outwaited = () => vi.waitUntil(() => waiting(5), { timeout: 60_000, interval: 200 })
    return { unlock: () => holder.query('COMMIT'), waiting, outwaited }
  }

  async function filled(url = postgres.createDatabase()) {
    const storage = open(url)
    await storage.store.append('s', 0, [failure('kept')])
    return { ...storage, url, id: await storage.archive.put('text') }
  }

  test('queries that time out end on the server too, and fail no other', async () => {
    const { url, store, archive, id } = await filled()
    const { unlock, waiting } = await locked(url, 'LOCK density_events')
    await expect(store.read('s', 0)).rejects.toThrow('statement timeout')
    expect([await waiting(), await archive.get(id)]).toEqual([0, { status: 'found', text: 'text' }])
    const reads = await Promise.allSettled(times(40, () => store.read('s', 0)))
    expect(new Set(reads.map(({ status }) => status))).toEqual(new Set(['rejected']))
    expect(await waiting()).toBe(0)
    await unlock()
    expect((await store.read('s', 0)).events).toEqual([failure('kept')])
  })

  test('what reads the whole store may take longer than a request, on one connection, and requests keep their limit', async () => {
    const { url, store, archive, id } = await filled()
    const { unlock, waiting, outwaited } = await locked(url, 'LOCK density_events, density_archive')
    const all = Promise.all([store.sessions(), store.stamps(), store.records('s'), archive.list()])
    await outwaited()
    expect(await waiting()).toBe(1)
    await unlock()
    expect(await all).toMatchObject([['s'], { size: 1 }, [failure('kept')], [{ id }]])
    await locked(url, 'LOCK density_events')
    await expect(store.read('s', 0)).rejects.toThrow('statement timeout')
  })

  test('a migration goes on for longer than a request waits for it', async () => {
    const url = postgres.createDatabase()
    const { unlock, outwaited } = await locked(url, 'SELECT pg_advisory_xact_lock(7343001)')
    const { store } = open(url)
    await expect(store.read('s', 0)).rejects.toThrow('migrated')
    await outwaited()
    await unlock()
    expect(await store.append('s', 0, [failure('first')])).toBe(1)
  })

  test('a request waits for the archive twice, and not once for each of its texts', async () => {
    const url = postgres.createDatabase()
    const history = [user('Go.'), ...times(3, n => step('bash', {}, recordsJson(30 + n))).flat()]
    const first = await testGuard({ home: scratch(), settings: { store: url } })
    const sent = await first.session('s').prepare(history, { format: 'chat' })
    expect(results(sent.messages).map(markerIn)).toHaveLength(3)
    const { archive } = open(url)
    const get = vi.spyOn(archive, 'get')
    await locked(url, 'LOCK density_archive')
    const second = await testGuard({ home: scratch(), settings: { store: url }, services: { archive } })
    expect((await second.session('s').prepare(history, { format: 'chat' })).messages).toEqual(history)
    expect(get).toHaveBeenCalledTimes(2)
  })
})

test('a long query fails when the database hangs', async () => {
  const line = await cable(postgres.createDatabase())
  const { store } = open(line.url)
  expect(await store.sessions()).toEqual([])
  line.cut = true
  await expect(store.sessions()).rejects.toThrow(/PostgreSQL: .*(?:timeout|took more)/)
})

test('export and import move a session from files to PostgreSQL and back, whole', () => {
  const [url, back] = [postgres.createDatabase(), scratch()]
  const marker = markerIn(cli(['compress'], { input: serviceLog() }).out)
  const bundle = cli(['export']).out
  expect(cli(['import', '--store', url], { input: bundle }).status).toBe(0)
  expect(cli(['recall', marker, '--all', '--store', url], { env: { DENSITY_HOME: back } }).out).toBe(serviceLog())
  cli(['import'], { input: cli(['export', '--store', url]).out, env: { DENSITY_HOME: back } })
  expect(cli(['export'], { env: { DENSITY_HOME: back } }).out).toBe(bundle)
})

test('forget erases from the database and from the files of before, and gc empties the database', async () => {
  const url = postgres.createDatabase()
  const [old, marker] = [[], ['--store', url]].map((store, n) =>
    markerIn(cli(['compress', ...store], { input: serviceLog(100 + n, { 9: 'ERROR hunter2' }) }).out),
  )
  cli(['compress', '--store', url], { input: serviceLog() })
  expect(cli(['forget', '--pattern', 'hunter2', '--store', url]).out).toContain('Erased 4 text(s)')
  expect([cli(['recall', old]).err, cli(['recall', marker, '--store', url]).err]).toEqual(
    times(2, () => expect.stringContaining('was erased')),
  )
  expect(cli(['compress', '--store', url], { input: serviceLog(101, { 9: 'ERROR hunter2' }) }).err).toContain(
    '(erased)',
  )
  const client = await clientOf(url)
  const bodies = async () =>
    (await client.query('SELECT body FROM density_archive WHERE body IS NOT NULL')).rows.map(({ body }) =>
      String(body).includes('hunter2'),
    )
  expect(await bodies()).toEqual([false, false])
  expect(cli(['gc', '--store', url, '--max-age', '0', '--live', '0']).out).toContain('Removed 3 session(s), 2 text(s)')
  expect(await bodies()).toEqual([])
})
