import { existsSync, readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { LIMITS } from '../../src/core/base/limits.js'
import { cli } from '../support/cli.js'
import { markerIn, testGuard } from '../support/guard.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { answer, chores, isStub, output, results, step, user } from '../support/sessions.js'
import { recordsJson, serviceLog } from '../support/texts.js'

const SECRET = 'hunter2-swordfish'
const DAY = 86_400_000
const home = () => process.env.DENSITY_HOME
const holdersOf = text => filesBelow(home()).filter(path => readFileSync(path, 'utf8').includes(text))
const CHAT = { format: 'chat' }
const SECRET_LOG = serviceLog(120, { 60: `ERROR login failed with ${SECRET}` })

describe('gc', () => {
  /** Sessions by name, each with its age in days and the size of its log. Returns their markers. */
  async function stored(sessions) {
    const markers = {}
    for (const [id, [days, size, parent]] of Object.entries(sessions)) {
      const [now, before] = [Date.now() - days * DAY, new Set(filesBelow(home()))]
      const guard = await testGuard({ home: home(), services: { clock: { now: () => now } } })
      markers[id] = markerIn((await guard.session(id, parent && { parent }).compress({ text: serviceLog(size) })).text)
      await guard.close()
      for (const path of filesBelow(home()).filter(file => !before.has(file)))
        utimesSync(path, new Date(now), new Date(now))
    }
    return () => Object.keys(markers).filter(id => cli(['recall', markers[id]]).status === 0)
  }

  test('removes old sessions with all their files, but no text that a younger one cites; a dry run removes nothing', async () => {
    const recallable = await stored({ old: [40, 100], twin: [40, 101], young: [3, 101] })
    const before = filesBelow(home())
    expect(JSON.parse(cli(['gc', '--dry-run', '--json']).out)).toMatchObject({
      sessions: ['old', 'twin'],
      texts: { length: 2 },
    })
    expect(filesBelow(home())).toEqual(before)
    expect(cli(['gc']).out).toContain('Removed 2 session(s), 2 text(s)')
    expect([recallable(), filesBelow(home()).filter(path => /old|twin/.test(path.slice(home().length)))]).toEqual([
      ['twin', 'young'],
      [],
    ])
  })

  test('meets the size by the oldest first, and spares a live session and its parent whatever the quota', async () => {
    const recallable = await stored({
      parent: [9, 5000],
      first: [8, 5001],
      second: [7, 5002],
      live: [0, 5003, 'parent'],
    })
    cli(['gc', '--max-size', '1'])
    expect(recallable()).toEqual(['parent', 'second', 'live'])
    expect(cli(['gc', '--max-size', '0', '--max-age', '0']).out).toContain('more than the quota')
    expect(recallable()).toEqual(['parent', 'live'])
  })
})

describe('forget', () => {
  const history = [user('Look.'), ...step('bash', {}, SECRET_LOG), ...step('bash', { command: 'other' }, recordsJson())]

  test.each([
    ['a marker', marker => [marker]],
    ['a pattern', () => ['--pattern', 'HUNTER\\d']],
    ['a session', () => ['--session', 's']],
  ])(
    'of %s leaves the text in no file, a recall says so, and a host that still has it does not store it again',
    async (what, argsFor) => {
      const guard = await testGuard({ home: home(), settings: { mirror: true, surface: true } })
      const session = guard.session('s')
      const [secret, other] = results((await session.prepare(history, CHAT)).messages).map(markerIn)
      const later = [...history, answer('Done.'), user('The port must be 5433.')]
      await session.prepare(later, CHAT)
      await session.compacted({ ...CHAT, hidden: later, summary: 'Work went on.' })
      const holders = holdersOf(SECRET)
      expect(holders.length).toBeGreaterThan(5)
      cli(['forget', ...argsFor(secret), '--dry-run'])
      expect(holdersOf(SECRET)).toEqual(holders)

      expect(cli(['forget', ...argsFor(secret)]).status).toBe(0)
      expect(holdersOf(SECRET)).toEqual([])
      expect(await session.recall({ marker: secret })).toEqual({
        isError: true,
        text: expect.stringContaining('was erased'),
      })
      expect(cli(['recall', other]).status).toBe(what === 'a session' ? 2 : 0)
      for (const id of ['s', 'new'])
        expect(results((await guard.session(id).prepare(history, CHAT)).messages)[0]).toBe(SECRET_LOG)
      expect(holdersOf(SECRET)).toEqual([])
    },
  )

  test('of a stubbed result takes its summary too, and the result is not pruned again in any session', async () => {
    const model = { complete: async () => ({ text: `It printed ${SECRET}.`, finished: true }) }
    const settings = { prices: 'none', strategies: { summarizer: { enabled: true } } }
    const guard = await testGuard({ home: home(), settings, services: { model } })
    const long = [user('Go.'), ...step('bash', { command: 'env' }, `${output('job')}\n${SECRET}`), ...chores(5)]
    const first = async id => results((await guard.session(id).prepare(long, CHAT)).messages)[0]
    cli(['forget', markerIn(await first('s'))])
    expect([await first('s'), await first('new'), await first('new')].some(isStub)).toBe(false)
    expect(holdersOf(SECRET)).toEqual([])
  })

  test('of a session keeps, and names, a text that another session cites', async () => {
    const guard = await testGuard({ home: home() })
    const [{ text }] = await Promise.all(['a', 'b'].map(id => guard.session(id).compress({ text: SECRET_LOG })))
    await guard.close()
    expect(cli(['forget', '--session', 'a']).out).toMatch(`stay until you forget each: ${markerIn(text)}`)
    expect([cli(['recall', markerIn(text)]).status, cli(['stats', 'a']).status]).toEqual([0, 2])
  })

  test('reaches what Density archived, a corrupt text and a draft that a crash left', () => {
    const draft = 'archive/v1/ab/abcdef01.txt.3f2b8c1e-0000-4000-8000-000000000000.tmp'
    const files = {
      'archive/old/1a2b3c4d.txt': SECRET,
      'archive/old/1a2b3c4d.json': '{}',
      'archive/v1/00/00000000.txt': SECRET,
      [draft]: SECRET,
    }
    process.env.DENSITY_HOME = scratch(files)
    cli(['forget', '--pattern', SECRET])
    expect([holdersOf(SECRET), cli(['recall', 'density-1a2b3c4d']).err]).toEqual([
      [],
      expect.stringContaining('was erased'),
    ])
  })

  test.each([
    [[], 'give one of'],
    [['../x'], 'a marker looks like'],
    [['density-00000000'], 'no store has'],
    [['--session', 'nobody'], 'no session'],
    [['--pattern', 'a|'], 'would erase everything'],
    [['--pattern', '(.*)*x$'], 'takes too long'],
  ])('%j is refused, and erases nothing', (args, cause) => {
    const marker = markerIn(cli(['compress'], { input: SECRET_LOG }).out)
    expect(cli(['forget', ...args])).toMatchObject({ status: 2, err: expect.stringContaining(cause) })
    expect(cli(['recall', marker]).status).toBe(0)
  })
})

test('a rule keeps a tool’s output out of every file, through pruning, cards, the mirror and a compaction', async () => {
  const settings = { rules: [{ tools: ['vault'], archive: false }], mirror: true, surface: true, prices: 'none' }
  const session = (await testGuard({ home: home(), settings })).session()
  const history = [
    user('The port must be 5433.'),
    ...step('vault_read', {}, SECRET_LOG),
    ...step('bash', { command: 'report' }, output('job')),
    ...chores(5),
    answer('Done.'),
    user('More.'),
  ]
  const [kept, pruned] = results((await session.prepare(history, CHAT)).messages)
  const { warning } = await session.compacted({ ...CHAT, hidden: history, summary: 'Work went on.' })
  expect([kept, isStub(pruned), warning, holdersOf(SECRET)]).toEqual([
    SECRET_LOG,
    true,
    expect.stringContaining('5433'),
    [],
  ])
})

test.each([
  ['line', () => 'a b'.repeat(LIMITS.lineChars / 3 + 1), 'a line longer than'],
  ['nesting', () => '[{"a":'.repeat(50_000), 'nested deeper than'],
  ['size', () => 'a line\n'.repeat(LIMITS.resultChars / 7 + 1), 'larger than the limit'],
])('past the limit on %s a host passes the text through and a command refuses', async (_, make, cause) => {
  const [text, file] = [make(), join(scratch(), 'result')]
  const { text: sent, decision } = await (await testGuard({ settings: { policy: 'aggressive' } }))
    .session()
    .compress({ text })
  expect([sent === text, decision.reason]).toEqual([true, 'too-large'])
  writeFileSync(file, text)
  expect(cli(['compress', file])).toMatchObject({ status: 2, out: '', err: expect.stringContaining(cause) })
  expect(existsSync(join(home(), 'archive'))).toBe(false)
})
