import { statSync } from 'node:fs'
import { join } from 'node:path'
import { Readable } from 'node:stream'
import { expect, test } from 'vitest'
import { linesOf } from '../../src/files/lines.js'
import { cli } from '../support/cli.js'
import { markerIn, testGuard } from '../support/guard.js'
import { scratch } from '../support/scratch.js'
import { serviceLog } from '../support/texts.js'

const inHome = (home, args, input) => cli(args, { input, env: { DENSITY_HOME: home } })

async function homeWith(...sizes) {
  const home = scratch()
  const guard = await testGuard({ home, services: { clock: { now: () => 1 } } })
  const texts = []
  for (const size of sizes)
    texts.push((await guard.session('会话/1').compress({ text: serviceLog(size), callId: `${size}` })).text)
  await guard.close()
  return { home, marker: markerIn(texts.at(-1)), bundle: inHome(home, ['export']).out }
}

test('an import brings markers and ledgers, can be run again, and adds only what a session lacks', async () => {
  const [early, late, target] = [await homeWith(100), await homeWith(100, 101), scratch()]
  for (const bundle of [early.bundle, `\ufeff${late.bundle.replaceAll('\n', '\r\n')}`, late.bundle, early.bundle])
    expect(inHome(target, ['import'], bundle)).toMatchObject({ status: 0, err: 'imported 1 session(s)\n' })
  expect(inHome(target, ['recall', late.marker, '--all']).out).toBe(serviceLog(101))
  expect(inHome(target, ['export']).out).toBe(late.bundle)
})

test('a session that has gone another way in the target is named and left as it is', async () => {
  const [source, target] = [await homeWith(100), await homeWith(105)]
  expect(inHome(target.home, ['import'], source.bundle)).toMatchObject({
    status: 1,
    err: expect.stringContaining('other events'),
  })
  expect(inHome(target.home, ['export']).out).toBe(target.bundle)
})

test.each([
  ['cut at a line', bundle => bundle.replace(/.*\n$/, ''), /cut short/],
  ['cut within a line', bundle => bundle.slice(0, 500), /line 2: it is cut short/],
  ['altered', bundle => bundle.replace('/items/7 ', '/items/8 '), /line 2: the text \w+ was altered/],
  ['of a later release', bundle => bundle.replace('"v":1', '"v":2'), /version 2/],
  ['something else', () => '{"messages": []}', /line 1: this is not/],
  ['empty', () => '', /empty/],
])('an export that is %s is refused with its cause', async (_, spoil, cause) => {
  expect(cli(['import'], { input: spoil((await homeWith(100)).bundle) })).toMatchObject({
    status: 2,
    err: expect.stringMatching(cause),
  })
})

test('an export to a file is for its owner alone, and replaces nothing', async () => {
  const [{ home }, out] = [await homeWith(100), join(scratch(), 'all.jsonl')]
  expect([0, 1].map(() => inHome(home, ['export', '--out', out]).status)).toEqual([0, 2])
  expect(statSync(out).mode & 0o777).toBe(0o600)
})

test('a store’s password is not shown, and an untrusted workspace cannot name a store', () => {
  const shown = cli(['strategies'], { env: { DENSITY_STORE: 'postgres://me:p@ss:w@127.0.0.1/db?password=hush' } }).out
  expect(shown).toContain('postgres://me:***@127.0.0.1/db?password=***')
  const cwd = scratch({ 'strategies.yml': 'store: postgres://127.0.0.1:1/db' })
  expect(cli(['compress'], { cwd, input: serviceLog() }).err).toMatch(/"store" is ignored.*\nlog-stats: /)
})

test('a line ends only at a line feed, wherever the chunks are cut', async () => {
  const bytes = Buffer.from('a\u2028中\n\nlast')
  const lines = []
  for await (const line of linesOf(
    Readable.from(
      [...bytes].map(byte => Buffer.of(byte)),
      { objectMode: false },
    ),
  ))
    lines.push(line)
  expect(lines).toEqual(['a\u2028中', '', 'last'])
})
