import { execSync } from 'node:child_process'
import { cpSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { request as send } from 'node:http'
import { delimiter, join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { textPage } from '../../src/panel/text-page.js'
import { dollars, share } from '../../src/panel/ui/figures.js'
import { BIN, cli, ROOT } from '../support/cli.js'
import {
  CORRECTION,
  compactedSession,
  dashboard,
  homeGuard,
  named,
  passed,
  ROUTES,
  RULES,
  record,
  request,
} from '../support/panel.js'
import { scratch } from '../support/scratch.js'
import { requestsOf, step, user } from '../support/sessions.js'
import { serviceLog, times } from '../support/texts.js'

async function listed({ get }, query = {}) {
  for (;;) {
    const list = await get('sessions', query)
    if (!list.pending) return list
  }
}

test('every route refuses a foreign Host, a foreign Origin and any method but GET', async () => {
  const { url } = await dashboard()
  const tries = [
    { headers: { host: 'evil.example' } },
    { headers: { origin: 'http://evil.example' } },
    { headers: { 'sec-fetch-site': 'cross-site' } },
    { method: 'POST' },
    { headers: { origin: url } },
  ]
  for (const route of ROUTES) {
    const statusOf = options =>
      new Promise(resolve => send(url + route, options, reply => resolve(reply.resume().statusCode)).end())
    expect([route, ...(await Promise.all(tries.map(statusOf)))]).toEqual([route, 403, 403, 403, 405, 200])
  }
})

test('a query that makes no sense gets an error that names its fault', async () => {
  const { get } = await dashboard()
  const answers = [
    await get('sessions', { page: '0' }),
    await get('text', { decision: 'x', side: 'y' }),
    await get('text'),
  ]
  expect(answers.map(({ error }) => /"\w+"/.exec(error)[0])).toEqual(['"page"', '"side"', '"decision"'])
})

test('the list has every session, those of compress too, while the snapshot keeps its eight', async () => {
  for (const nth of times(60, i => i))
    await record(
      `s${nth}`,
      [named(`/srv/Shop${nth % 2}`), request(1000, 400)],
      Date.UTC(2026, 2, 1 + (nth % 3), 12, 0, nth),
    )
  await record(
    'helper',
    [{ type: 'session-linked', relation: 'parent', session: 's59' }, request(10, 10)],
    Date.UTC(2026, 2, 1, 12),
  )
  cli(['compress'], { input: serviceLog() })
  const panel = await dashboard()
  const rows = []
  for (const page of [1, 2, 3]) rows.push(...(await listed(panel, { page })).rows)
  expect([new Set(rows.map(({ id }) => id)).size, rows[0].origin.host]).toEqual([62, 'compress'])
  expect(rows.slice(1, 3)).toMatchObject([
    { id: 's59', depth: 0 },
    { id: 'helper', depth: 1 },
  ])
  const found = await listed(panel, { q: 'GPTME shop1' })
  expect([found.found, found.total.tokens, found.days.map(({ tokens }) => tokens)]).toEqual([
    30,
    18_000,
    [6000, 6000, 6000],
  ])
  const { sessions, ...rest } = await panel.get('snapshot')
  expect([sessions.length, Object.keys(rest).join(' ')]).toEqual([
    8,
    'ok v now mode write measuring surface mirrorDir problems',
  ])
})

test("the panel's saving is the ledger's, and a measured one stays out of the totals", async () => {
  const { session } = await compactedSession(await homeGuard(), 'real')
  const trial = (await homeGuard({ mode: 'shadow' })).session('trial')
  await requestsOf(trial, [user('Go.'), ...step('bash', {}, serviceLog())])
  const [{ saved }, list] = [await session.snapshot(), await listed(await dashboard())]
  expect(list).toMatchObject({
    total: { tokens: saved.net, baseline: saved.baseline },
    wouldSave: (await trial.snapshot()).saved.wouldSave,
  })
  expect(list.total.bill / list.total.baselineBill).toBeCloseTo(saved.billRatio, 2)
  expect(list.total.models).toMatchObject([{ listPrice: 2, prices: [{ cached: 0.05, uncached: 1.25 }] }])
})

test('a session shows the mode that it ran under, whatever that of the dashboard', async () => {
  const modes = ['shadow', 'safe', 'balanced']
  for (const mode of modes) await requestsOf((await homeGuard({ mode })).session(mode), [user('Go.')])
  for (const own of ['shadow', 'safe']) {
    const { get } = await dashboard(0, '--set', `mode=${own}`)
    for (const mode of modes)
      expect((await get('session', { sessionId: mode })).session.view).toMatchObject({
        mode,
        measuring: mode === 'shadow',
      })
  }
})

test("the provider's count stands for the context only while it is true", async () => {
  const usage = (input, more) => ({ type: 'usage-reported', input, cacheRead: 0, cacheWrite: 0, output: 0, ...more })
  const { get } = await dashboard()
  for (const [events, totalTokens, reported] of [
    [[request(100, 100), usage(900, { context: 300 })], 300, true],
    [[request(120, 120)], 300, true],
    [[request(130, 130)], 130, false],
    [[usage(5000, { request: 'earlier' })], 130, false],
    [[usage(400), { type: 'compacted', left: 20 }], 20, false],
    [[usage(400), { type: 'compacted' }, request(30, 30)], 30, false],
  ]) {
    await record('s', events)
    expect((await get('session', { sessionId: 's' })).session.view).toMatchObject({ totalTokens, reported })
  }
})

test('a cache break is listed with its cause, and growth or another conversation is none', async () => {
  const timed = { prices: { cached: 0.1, uncached: 1, cacheSeconds: 300 } }
  const entered = id => ({ type: 'conversation-entered', id })
  await record('s', [request(1000, 1000), request(1200, 1200, { sentUncached: 200 }), entered(1), request(50, 50)], 0)
  await record('s', [entered(0), request(1300, 1300, { sentUncached: 900 }), { type: 'compacted' }, request(90, 90)], 0)
  await record('s', [{ ...request(100, 100), ...timed }], 301_000)
  const { decisions } = await (await dashboard()).get('timeline', { sessionId: 's' })
  const breaks = decisions.filter(({ outcome }) => outcome === 'cache-break')
  expect(breaks.map(({ step, cause }) => `${step} ${cause}`)).toEqual(['6 expired', '5 compacted', '4 changed'])
})

test("it remembers the anchors of the session's folder, and each word with its compaction and its replacement", async () => {
  const folder = scratch({ '.dsh-meow/anchors.md': '- the door is red\n' })
  writeFileSync(join(process.env.DSH_HOME, 'anchors.md'), '- answer in English\n')
  const { session, goOn } = await compactedSession(await homeGuard(), 's')
  const { requests } = await session.snapshot()
  await goOn()
  await session.compacted({ format: 'chat', hidden: [user('Tabs must never be used.')], summary: 'More was done.' })
  await record('s', [named(folder)])
  const { lists, lines } = await (await dashboard()).get('memory', { sessionId: 's' })
  expect(lists.map(({ entries }) => entries)).toEqual([['answer in English'], ['the door is red']])
  const [old, correction] = [RULES[1], CORRECTION].map(text => lines.find(line => line.text === text))
  expect([old.replacedBy, correction.replacedBy]).toEqual([[correction.id], []])
  expect([old.before.step, lines.at(-1).before.step]).toEqual([requests + 1, requests + 2])
})

test('a log that grew past its old length after forget is not mixed with the old one', async () => {
  await record('s', [passed('old')])
  const panel = await dashboard()
  const tools = async () => (await panel.get('timeline', { sessionId: 's' })).decisions.map(({ subject }) => subject)
  expect(await tools()).toEqual(['old'])
  cli(['forget', '--session', 's'])
  for (const tool of ['a', 'b']) await record('s', [passed(tool)])
  expect(await tools()).toEqual(['b', 'a'])
})

test("the recall command runs in a shell as it is copied, without the dashboard's settings", async () => {
  const [bin, log] = [scratch(), serviceLog()]
  process.env.DENSITY_HOME = join(scratch(), `it's #1: "a $HOME"`)
  mkdirSync(process.env.DENSITY_HOME)
  cli(['compress', '--session', 's'], { input: log })
  const { get } = await dashboard()
  const [{ id }] = (await get('timeline', { sessionId: 's' })).decisions
  const { command } = await get('text', { sessionId: 's', decision: id })
  symlinkSync(BIN, join(bin, 'density-guard'))
  const env = { PATH: bin + delimiter + process.env.PATH, HOME: scratch() }
  expect(execSync(command, { cwd: bin, env, encoding: 'utf8' })).toBe(log)
})

test('the recall command names a database without its password', () => {
  const store = 'postgres://me:secret@db/agents?password=secret'
  expect(textPage('abcdabcd', { status: 'found', text: 'x' }, 1, { store })).toMatchObject({
    command: 'density-guard recall density-abcdabcd --all --store postgres://me@db/agents',
    needsPassword: true,
  })
})

test('the pages of a text, joined, are that text, and each knows its first line', () => {
  const run = fc.tuple(fc.constantFrom('a', '😀', '\n', 'line\r\n'), fc.constantFrom(1, 499, 500, 25_000, 50_001))
  const property = fc.property(fc.array(run, { maxLength: 4 }), runs => {
    const text = runs.map(([piece, count]) => piece.repeat(piece.includes('\n') ? count % 1100 : count)).join('')
    const pageAt = page => textPage('abcdabcd', { status: 'found', text }, page, { store: 'files', archiveDir: '' })
    let joined = ''
    for (const page of times(pageAt(1).pages, i => pageAt(i + 1))) {
      expect([page.firstLine, page.text.isWellFormed()]).toEqual([joined.split('\n').length, true])
      joined += page.text
    }
    return joined === text
  })
  fc.assert(property)
})

test('a share is 100% only for all, and 0% only for nothing', () => {
  const shares = [1, 0.996, 0.99999, 1.0001, 0.004, 0.00001, 0, -0.47, -0.00001, 0.29, 0 / 0].map(share)
  expect(shares.join(' ')).toBe('100% 99.6% 99.9% 100.1% 0.4% 0.1% 0% −47% −0.1% 29% –')
  expect([12.3, -0.0042, -0].map(dollars)).toEqual(['$12.30', '−$0.0042', '$0.00'])
})

test('every session that the first release stored is listed, and the texts of its rewrites open or say that they were erased', async () => {
  const home = join(ROOT, 'test/fixtures/release-77d8097/home')
  cpSync(join(home, 'events'), join(process.env.DENSITY_HOME, 'events'), { recursive: true })
  cpSync(join(home, 'archive'), join(process.env.DENSITY_HOME, 'archive'), { recursive: true })
  const panel = await dashboard()
  const { rows, problems } = await listed(panel)
  // One log holds a credential's anchors, and is no session.
  expect([rows.length, problems]).toEqual([readdirSync(join(home, 'events')).length - 1, []])
  const statuses = new Set()
  for (const { id: sessionId } of rows) {
    expect((await panel.get('session', { sessionId })).session.row.id).toBe(sessionId)
    expect(await panel.get('memory', { sessionId })).toHaveProperty('lines')
    for (const { id, outcome } of (await panel.get('timeline', { sessionId })).decisions)
      if (outcome === 'rewritten') statuses.add((await panel.get('text', { sessionId, decision: id })).status)
  }
  expect([...statuses].sort()).toEqual(['erased', 'found'])
})
