import { spawnSync } from 'node:child_process'
import { resolve } from 'node:path'
import { expect, test } from 'vitest'
import { SHAPES } from '../../bench/shapes.mjs'
import { Memos } from '../../src/core/request/memos.js'
import { cli } from '../support/cli.js'
import { markerIn } from '../support/guard.js'
import { scratch } from '../support/scratch.js'
import { answer, chores, results, step, testSession, user } from '../support/sessions.js'

const MIB = 2
/** With room for what a process needs for any result, on each version of Node. */
const HEAP_MIB = 30 + 20 * MIB
const HOST = `import { createGuard } from ${JSON.stringify(resolve('dist/lib/index.js'))}
  import { readFileSync } from 'node:fs'
  const settings = { extends: 'recommended', workers: 0, deadlineMs: 100_000 }
  const guard = await createGuard({ storage: 'memory', configFile: false, settings })
  const { decision } = await guard.session().compress({ text: readFileSync('result', 'utf8') })
  console.log(decision.strategy ?? decision.reason)`

test.each([
  ['distinct messages of many words', 'log-stats'],
  ['JSON Lines', 'json-csv'],
  ['a log with blank lines', 'too-dense'],
  ['short errors', 'too-dense'],
  ['nested lists', 'too-dense'],
  ['JSON with distinct keys', 'too-dense'],
])('a host with no workers and little memory lives through %s', (shape, outcome) => {
  const cwd = scratch({ result: SHAPES[shape](MIB * 2 ** 20) })
  const args = [`--max-old-space-size=${HEAP_MIB}`, '--input-type=module', '-e', HOST]
  expect(spawnSync(process.execPath, args, { cwd, encoding: 'utf8' }).stdout).toBe(`${outcome}\n`)
})

test('`compress` prints a result that is too dense as it is, and says why', () => {
  const input = '\n'.repeat(300_000)
  const { status, out, err } = cli(['compress'], { input })
  expect([status, out === input]).toEqual([0, true])
  expect(err).toContain('too many lines or values for its size')
})

test('sessions are forgotten, oldest first, once their histories have grown too long together', () => {
  const [memos, a, b] = [new Memos(100), {}, {}]
  const history = chars => [{ role: 'user', text: 'x'.repeat(chars) }]
  memos.keep('a', a, history(40))
  memos.keep('b', b, history(40))
  expect([...memos.keys()]).toEqual(['b', 'a'])
  memos.keep('b', b, history(500))
  expect([...memos.keys()]).toEqual(['b'])
})

test('an original that is too dense to search says so, and is read by pages', async () => {
  const session = await testSession({ prices: 'none' })
  const history = [
    user('Go.'),
    ...step('bash', { command: 'dump' }, `${'a\n'.repeat(300_000)}the end`),
    ...chores(8),
    answer('Done.'),
  ]
  const marker = markerIn(results((await session.prepare(history, { format: 'chat' })).messages)[0])
  expect((await session.recall({ marker, mode: 'tail' })).text).toMatch(/300001 lines.*\na\nthe end\n/s)
  expect(await session.recall({ marker, query: 'end' })).toEqual({
    isError: true,
    text: expect.stringContaining('too many to search'),
  })
  expect((await session.recall({ marker: 'all', query: 'the end' })).text).toContain(
    '1 more with too many lines to search',
  )
})
