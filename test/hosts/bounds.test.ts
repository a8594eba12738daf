import { mkdirSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { MemoryStore } from '../../src/stores/memory-store.js'
import { boundsContract, DAY, home, pastSessions, setPolicy, sweeps, sweepsEnded } from '../support/bounds-contract.js'
import { cli } from '../support/cli.js'
import { testGuard } from '../support/guard.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { chores, output, step, user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const FILES = {
  store: 'files',
  backdate: time => filesBelow(join(home(), 'archive')).map(path => utimesSync(path, time, time)),
}
const aboutArchive = () =>
  JSON.parse(cli(['doctor', '--json']).out)
    .findings.filter(({ part }) => part === 'archive')
    .map(({ status, text }) => `${status}: ${text}`)

boundsContract(() => FILES)

test('nothing is swept without bounds, nor by those of a workspace that is not trusted', async () => {
  const { held } = await pastSessions(FILES, { recent: [20, 100] })
  const cwd = scratch({ 'strategies.yml': 'maxArchiveDays: 2\nmaxArchiveMb: 0.001\nliveHours: 1' })
  cli(['compress'], { input: 'ok' })
  expect(cli(['compress'], { input: 'ok', cwd }).err).toContain('"maxArchiveMb" is ignored')
  cli(['gc'], { cwd })
  expect([sweeps(), await held()]).toEqual([[], ['recent']])
})

test('a running host takes up new bounds at once, and no process sweeps again within the hour', async () => {
  const { held } = await pastSessions(FILES, { old: [40, 100], young: [3, 101] })
  const session = (await testGuard({ home: home(), configFile: undefined, workspace: scratch() })).session()
  for (const [nth, [days, left]] of [
    [30, ['young']],
    [2, []],
  ].entries()) {
    setPolicy(`maxArchiveDays: ${days}`)
    await session.compress({ text: `step ${nth}` })
    await sweepsEnded(nth + 1)
    expect(await held()).toEqual(left)
  }
  const before = sweeps()
  cli(['compress'], { input: 'ok' })
  expect(sweeps()).toEqual(before)
})

test('a session that is resumed after a sweep, by a host that has its history, hands out no dead marker', async () => {
  const history = [
    user('Go.'),
    ...step('bash', { command: 'job' }, output('job')),
    ...chores(6),
    ...step('bash', {}, serviceLog()),
  ]
  const markersAt = async now => {
    const guard = await testGuard({
      home: home(),
      settings: { strategies: { pruner: { options: { timing: 'sliding' } } } },
      services: { clock: { now: () => now } },
    })
    const { messages } = await guard.session('s').prepare(history, { format: 'chat' })
    await guard.close()
    return JSON.stringify(messages).match(/density-[0-9a-f]{8}/g) ?? []
  }
  const recallable = markers => markers.filter(marker => cli(['recall', marker]).status === 0)
  const before = await markersAt(Date.now() - 40 * DAY)
  FILES.backdate(new Date(Date.now() - 40 * DAY))
  setPolicy('maxArchiveDays: 30')
  cli(['compress'], { input: 'ok' })
  await sweepsEnded(1)
  expect([before.length > 1, recallable(before)]).toEqual([true, []])
  const after = await markersAt(Date.now())
  expect([after.length > 0, recallable(after)]).toEqual([true, after])
})

test("bounds on an embedder's own store sweep nothing, and say so", async () => {
  const guard = await testGuard({
    home: home(),
    settings: { maxArchiveDays: 1 },
    services: { store: new MemoryStore() },
  })
  const failures = []
  guard.on('failure', ({ message }) => failures.push(message))
  for (const text of ['one', 'two']) await guard.session().compress({ text })
  await guard.close()
  expect([failures, sweeps()]).toEqual([[expect.stringContaining('only to the built-in store')], []])
})

test('a sweep that fails is named by doctor, and by the host that tries again', async () => {
  await pastSessions(FILES, { old: [40, 100] })
  const [text] = filesBelow(join(home(), 'archive'))
  mkdirSync(join(text, '../dropped'))
  setPolicy('maxArchiveDays: 30')
  cli(['compress'], { input: 'ok' })
  await sweepsEnded(1)
  expect(cli(['doctor'])).toMatchObject({ status: 1, out: expect.stringContaining('EISDIR') })
  const [record] = filesBelow(join(home(), 'sweeps'))
  writeFileSync(record, JSON.stringify({ ...sweeps()[0], startedAt: 0 }))
  expect(cli(['compress'], { input: 'ok' }).err).toContain('the last sweep failed: EISDIR')
  await sweepsEnded(1)
})

test("gc goes by the policy's bounds, and by its flags before those", async () => {
  await pastSessions(FILES, { old: [40, 100], young: [3, 101] })
  const going = (policy, ...flags) => {
    setPolicy(policy)
    return JSON.parse(cli(['gc', '--dry-run', '--json', ...flags]).out).sessions
  }
  expect([
    going(''),
    going('maxArchiveDays: 2'),
    going('maxArchiveMb: 10'),
    going('maxArchiveMb: 0.001\nliveHours: 100'),
    going('maxArchiveDays: 2', '--max-age', '10'),
  ]).toEqual([['old'], ['old', 'young'], [], ['old'], ['old']])
})

test('doctor gives the size and the bounds, and says when live texts keep the archive over them', async () => {
  await pastSessions(FILES, { old: [40, 100], live: [0, 101] })
  const bytes = filesBelow(join(home(), 'archive')).reduce((sum, path) => sum + statSync(path).size, 0)
  expect(aboutArchive()).toEqual([
    expect.stringContaining(`ok: ${(bytes / 1024).toFixed(1)} KiB in 4 text(s); no bounds`),
  ])
  setPolicy('maxArchiveDays: 30\nmaxArchiveMb: 0.001')
  expect(aboutArchive()).toEqual([
    expect.stringContaining('bounded to 30 day(s) and 0.001 MiB'),
    expect.stringMatching(/^note: .* in 2 text\(s\) are beyond the bounds/),
    expect.stringMatching(/^warning: live texts keep it over "maxArchiveMb"/),
  ])
  await sweepsEnded(1)
})

test.each(['maxArchiveDays: 0', 'maxArchiveMb: 1GB', 'maxArchiveMb: -1', 'liveHours: 0'])(
  '%s is refused with its line',
  line => {
    setPolicy(line)
    expect(cli(['gc'])).toMatchObject({
      status: 2,
      err: expect.stringMatching(`yml:1: "${line.split(':')[0]}" must be`),
    })
  },
)
