import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { cli } from '../support/cli.js'
import { testGuard } from '../support/guard.js'
import { filesBelow } from '../support/scratch.js'
import { answer, chores, code, shell, step, user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const home = () => process.env.DENSITY_HOME
const written = step('edit', { file_path: 'a.js', old_string: code('a'), new_string: 'b' }, 'Done.')
const WORK = [user('Go.'), ...shell('a'), ...written, ...chores(12), answer('Done.'), user('More.')]
const HISTORY = [...WORK, ...step('bash', { command: 'logs' }, serviceLog())]
const FAULTS = {
  missing: () => rmSync(join(home(), 'archive'), { recursive: true }),
  damaged: () => filesBelow(join(home(), 'archive')).map(path => writeFileSync(path, 'torn')),
}

describe.each([
  ['missing', 'stubs', { prices: 'none' }, 3],
  ['damaged', 'stubs', { prices: 'none' }, 3],
  ['missing', 'a card', { prices: 'none', surface: true }, 2],
])('%s originals, behind a rewrite and %s', (fault, _, settings, least) => {
  /** A running host whose archive has just been spoilt. */
  async function afterLoss() {
    const guard = await testGuard({ home: home(), settings })
    const send = async () => JSON.stringify((await guard.session('s').prepare(HISTORY, { format: 'chat' })).messages)
    const sent = await send()
    const markers = [...new Set(sent.match(/#density-[0-9a-f]+/g))]
    expect(markers.length).toBeGreaterThanOrEqual(least)
    const originalsIn = other => Promise.all(markers.map(other.original))
    const originals = await originalsIn(guard)
    FAULTS[fault]()
    return { guard, send, sent, markers, originals, originalsIn }
  }

  test('come back at a recall in the process that holds their history', async () => {
    const { guard, markers, originals, originalsIn } = await afterLoss()
    for (const marker of markers) expect((await guard.session('s').recall({ marker })).isError).toBe(false)
    expect(await originalsIn(await testGuard({ home: home() }))).toEqual(originals)
  })

  test.each([
    ['a recall', (other, marker) => other.session('s').recall({ marker })],
    ['a search', other => other.session('s').recall({ marker: 'all', query: 'row 7' })],
    ["a subagent's recall", (other, marker) => other.session('sub', { parent: 's' }).recall({ marker })],
    ['the command', async (_, marker) => ({ text: cli(['recall', marker]).err })],
  ])('all come back with the next request, which keeps its bytes, once %s elsewhere has missed one', async (_, ask) => {
    const { send, sent, markers, originals, originalsIn } = await afterLoss()
    const other = await testGuard({ home: home() })
    expect((await ask(other, markers[0])).text).toMatch(/missing|damaged/)
    await other.close()
    expect(await send()).toBe(sent)
    expect(await originalsIn(await testGuard({ home: home() }))).toEqual(originals)
  })
})

test('a text that was erased does not come back with those that were lost', async () => {
  const guard = await testGuard({ home: home(), settings: { prices: 'none' } })
  const send = async () => JSON.stringify((await guard.session('s').prepare(HISTORY, { format: 'chat' })).messages)
  const [erased, lost] = (await send()).match(/#density-[0-9a-f]+/g)
  cli(['forget', erased])
  rmSync(filesBelow(home()).find(path => path.endsWith(`${lost.slice(-8)}.txt`)))
  expect(cli(['recall', lost]).status).toBe(2)
  await send()
  expect([cli(['recall', lost]).status, cli(['recall', erased]).err]).toEqual([
    0,
    expect.stringContaining('was erased'),
  ])
})
