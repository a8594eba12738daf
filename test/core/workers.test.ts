import { spawnSync } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { expect, test, vi } from 'vitest'
import { abridged, digestOf } from '../../src/core/base/text.js'
import { estimateTokens } from '../../src/core/base/tokens/estimate.js'
import { MemoryArchive } from '../../src/sinks/archive/memory-archive.js'
import { markerIn, testGuard } from '../support/guard.js'
import { scratch } from '../support/scratch.js'
import { answer, chores, coldRequest, isStub, results, step, user } from '../support/sessions.js'
import { linesOf, recordsJson, serviceLog, sourceCode, taggedRead, times, unifiedDiff } from '../support/texts.js'

const LOG = serviceLog(3000, { 1500: 'ERROR disk full at /var/spool/jobs' })
const isAlive = pid => {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}

/** A guard with a strategy from a module, which notes each process that it runs in. */
async function guardWith(body, settings = {}) {
  const folder = scratch()
  const [module, noted] = [join(folder, 'mine.mjs'), join(folder, 'pids')]
  writeFileSync(
    module,
    `import { appendFileSync } from 'node:fs'
     if (process.argv[1].endsWith('worker.mjs')) process.on('SIGTERM', () => {})
     export default { name: 'mine', phase: 'entry', priority: 999, async propose({ text }) {
       appendFileSync(${JSON.stringify(noted)}, process.pid + ' ')
       if (text.includes('disk full')) { ${body} }
     } }`,
  )
  const guard = await testGuard({ settings: { strategies: { mine: { module } }, ...settings } })
  const failures = []
  guard.on('failure', ({ part, message }) => failures.push(`${part}: ${message}`))
  return { guard, failures, pids: () => readFileSync(noted, 'utf8').trim().split(' ').map(Number) }
}

test('a large result is worked on in another process, a small one in ours, and closing ends the worker', async () => {
  const { guard, pids } = await guardWith('')
  await guard.session().compress({ text: serviceLog() })
  expect((await guard.session().compress({ text: LOG })).decision.strategy).toBe('log-stats')
  const [small, large] = pids()
  expect([small === process.pid, large === process.pid]).toEqual([true, false])
  await guard.close()
  expect(isAlive(large)).toBe(false)
})

test('no more workers run than the policy allows', async () => {
  const { guard, pids } = await guardWith('', { workers: 2 })
  const all = await Promise.all(times(6, nth => guard.session(`s${nth}`).compress({ text: LOG })))
  expect(all.map(({ decision }) => decision.strategy)).toEqual(times(6, () => 'log-stats'))
  expect(new Set(pids()).size).toBe(2)
})

test.each([
  ['a log', { text: LOG }],
  ['JSON', { text: recordsJson(2000) }],
  ['a diff', { text: unifiedDiff(600) }],
  ['a file', { tool: 'read', text: taggedRead('a.js', sourceCode(800)) }],
  ['a log and a diff', { text: `${LOG}\n${unifiedDiff()}`, tool: 'bash', args: { command: './run; git diff' } }],
])('a worker gives the bytes that the calling thread would for %s', async (_, result) => {
  const [apart, here] = await Promise.all(
    [4, 0].map(async workers =>
      (await testGuard({ settings: { workers } })).session().compress({ ...result, callId: '1' }),
    ),
  )
  expect(apart.decision.type).toBe('result-rewritten')
  expect(apart).toEqual(here)
})

test.each([
  [
    'never ends',
    'await 0; for (;;);',
    { deadlineMs: 1500 },
    'overran: it took more than 1500 ms, and its worker was stopped',
  ],
  [
    'takes all memory',
    'const all = []; for (;;) all.push(1.5)',
    { workerMemoryMb: 64, deadlineMs: 60_000 },
    'more than the 64 MiB',
  ],
  ['ends its process', 'process.exit(3)', {}, 'its worker ended unexpectedly'],
])(
  'past a strategy that %s the original goes out, the failure is shown, and work goes on',
  async (_, body, settings, cause) => {
    const { guard, failures, pids } = await guardWith(body, settings)
    expect((await guard.session().compress({ text: LOG })).text).toBe(LOG)
    expect(failures).toEqual([expect.stringMatching(`^strategy mine: .*${cause}.*mine.mjs`)])
    await vi.waitFor(() => expect(isAlive(pids()[0])).toBe(false), 20_000)
    expect((await guard.session().compress({ text: recordsJson(2000) })).decision.strategy).toBe('json-csv')
  },
)

test('a worker that was killed while idle is replaced without a failure', async () => {
  const { guard, failures, pids } = await guardWith('')
  await guard.session().compress({ text: LOG })
  process.kill(pids()[0], 'SIGKILL')
  await vi.waitFor(() => expect(isAlive(pids()[0])).toBe(false), 20_000)
  expect((await guard.session().compress({ text: LOG })).decision.strategy).toBe('log-stats')
  expect(pids()[1]).not.toBe(process.pid)
  expect(failures).toEqual([])
})

test.each([
  ['small', serviceLog()],
  ['large', LOG],
])('a strategy given in code that never ends is stopped on a %s result', async (_, text) => {
  const endless = {
    name: 'endless',
    phase: 'entry',
    priority: 999,
    propose() {
      for (;;);
    },
  }
  const guard = await testGuard({ strategies: [endless], settings: { deadlineMs: 2000 } })
  const { decision } = await guard.session().compress({ text })
  expect(decision).toMatchObject({ strategy: 'log-stats', attempts: [{ strategy: 'endless', verdict: 'overran' }] })
})

test('where no process may be started, the work is done all the same, and that is said once', () => {
  const folder = scratch({ 'in.log': LOG })
  const program = `import { createGuard } from ${JSON.stringify(resolve('dist/lib/index.js'))}
    import { readFileSync } from 'node:fs'
    const guard = await createGuard({ storage: 'memory', configFile: false, settings: { extends: 'recommended' } })
    guard.on('failure', ({ part, message }) => console.log(part, message))
    for (const id of 'ab') console.log((await guard.session(id).compress({ text: readFileSync('in.log', 'utf8') })).decision.strategy)
    await guard.close()`
  const sandbox = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission'
  const args = [sandbox, '--allow-fs-read=*', '--input-type=module', '-e', program]
  const { stdout } = spawnSync(process.execPath, args, { cwd: folder, encoding: 'utf8' })
  expect(stdout).toMatch(/^workers none can be started \(.+\).* "workers: 0"\nlog-stats\nlog-stats\n$/)
})

test("a worker's rewrite names the longer id where the short one is taken", async () => {
  const archive = new MemoryArchive()
  const longer = { get: id => archive.get(id), put: text => archive.put(text, digestOf(text).slice(0, 12)) }
  const session = (await testGuard({ services: { archive: longer } })).session()
  expect(markerIn((await session.compress({ text: LOG })).text)).toBe(`#density-${digestOf(LOG).slice(0, 12)}`)
})

test('a large result that comes again, whole or nearly, becomes pointers', async () => {
  const file = linesOf(4000, n => `export const limit${n} = readLimit('limit-${n}')`)
  const read = text => step('read', { path: 'a.js' }, text)
  const [, again, edited] = results(
    await coldRequest([user('Go.'), ...read(file), ...read(file), ...read(file.replace('limit2000 ', 'bound '))]),
  )
  expect(again).toContain('[identical to the result of')
  expect(edited).toMatch(/\[= 2000 lines.*\nexport const bound = .*\n\[= 1999 lines/)
})

test('the stub of a large result has the errors of its start and its last line', async () => {
  const output = `Error: no space in /srv/data\n${linesOf(20_000, n => `copied part ${n}`)}\nall copies ended`
  const history = [user('Go.'), ...step('bash', { command: 'copy' }, output), ...chores(8), answer('Done.')]
  const [stub] = results(await coldRequest(history))
  expect(isStub(stub)).toBe(true)
  expect(stub).toMatch(/no space in \/srv\/data[\s\S]*all copies ended/)
})

test.each(['\n', ' ', ','])('abridging cuts no word of a text that is parted by %j', sign => {
  const words = times(40_000, n => `w${100_000 + n}`)
  const kept = abridged(words.join(sign)).split(/[\n ,]/)
  expect(kept.length).toBeLessThan(17_000)
  expect([kept[0], kept.at(-1), new Set(kept.map(word => word.length))]).toEqual([words[0], words.at(-1), new Set([7])])
})

test('the tokens of a huge text are within 2% of those of its parts', () => {
  const parts = times(12, n => [serviceLog(2000), recordsJson(1500), '这是一段中文说明。'.repeat(9000)][n % 3])
  const sum = parts.reduce((total, part) => total + estimateTokens(part), 0)
  expect(Math.abs(estimateTokens(parts.join('')) / sum - 1)).toBeLessThan(0.02)
})

test('a slow pattern leaves the thread to others while it runs, and is refused', async () => {
  const session = (await testGuard()).session()
  const marker = markerIn((await session.compress({ text: serviceLog(120, { 60: `INFO ${'a'.repeat(60)}!` }) })).text)
  let turns = 0
  const ticking = setInterval(() => turns++, 1)
  const { text } = await session.recall({ marker, pattern: '(a+)+$' })
  clearInterval(ticking)
  expect(text).toContain('The pattern takes too long')
  expect(turns).toBeGreaterThan(5)
})
