// What a process keeps to save time must change no answer.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { jsonOf } from '../../src/core/content/json/parse.js'
import { minify, sameValues } from '../../src/core/content/json/value.js'
import { Conversation } from '../../src/core/conversation/conversation.js'
import { FileStore } from '../../src/stores/file-store.js'
import { testGuard } from '../support/guard.js'
import { scratch } from '../support/scratch.js'
import { answer, chores, user } from '../support/sessions.js'
import { times } from '../support/texts.js'

test('a reader who is a few appends behind does not read the log from its start', async () => {
  const folder = scratch()
  const store = new FileStore(folder)
  for (let version = 0; version < 5; version++)
    await store.append('s', version, [{ v: 1, at: version, type: 'failed', part: 'a', message: 'b' }])
  const path = join(folder, 's.jsonl')
  writeFileSync(path, `!${readFileSync(path, 'utf8').slice(1)}`)
  expect(await store.read('s', 3)).toMatchObject({ damaged: 0, version: 5, events: [{ at: 3 }, { at: 4 }] })
  expect((await store.read('s', 0)).damaged).toBe(1)
})

test('the lines of a result that had left are found once it is back', () => {
  const line = 'a line that is long enough to look up'
  const conversation = new Conversation({ count: () => 1 })
  conversation.index(times(3, nth => ({ role: 'tool', callId: `c${nth}`, text: `${nth}\n${line}` })))
  const holders = hasLeft => {
    const lines = conversation.lines(3)
    lines.note(hasLeft)
    return [...lines.placesOf(line)].map(({ text, row }) => `${text.index}:${row}`)
  }
  expect(holders(({ index }) => index === 1)).toEqual(['2:1', '0:1'])
  expect(holders(() => false)).toEqual(['2:1', '1:1', '0:1'])
})

test("reading a retried history ahead asks no strategy of the user's", async () => {
  const [home, asked] = [scratch(), []]
  const history = [user('Go.'), ...chores(8), answer('Done.')]
  for (const turn of ['first', 'retry']) {
    const mine = { name: 'mine', phase: 'history', priority: 1, refine: () => void asked.push(turn) }
    await (await testGuard({ home, strategies: [mine] })).session('s').prepare(history, { format: 'chat' })
    await sleep(50)
  }
  expect(asked).toEqual(['first'])
})

const parsed = text => jsonOf({ text })?.value
const wide = names => `{${names.map(name => `"${name}":${name.length}`).join(',')}}`
const NAMES = times(40, nth => `key${nth}`)

test.each([
  ['records that share some keys', '[{"a":1,"b":2},{"a":1,"c":3},{"b":2,"a":1},{"a":{"a":1,"b":2}},{}]'],
  ['a key that is the start of another', '[{"ab":1},{"a":1},{"abc":1}]'],
  ['a key whose escape spells the text of another', String.raw`[{"a\":1,\"b":2},{"a":1,"b":2}]`],
  ['wide records that part late', `[${wide(NAMES)},${wide([...NAMES.slice(0, 30), 'key35', 'key30'])}]`],
])('JSON keeps its keys: %s', (_, text) => {
  expect(minify(parsed(text))).toBe(text)
})

test.each(['[{"a":1,"b":2},{"a":1,"a":2}]', `[${wide(NAMES)},${wide([...NAMES.slice(0, 30), 'key3'])}]`])(
  'a key that comes twice is refused also in a later record (%#)',
  text => expect(parsed(text)).toBeUndefined(),
)

test('objects are the same whatever the order of their keys, and differ by any key or value', () => {
  const same = other => sameValues(parsed('[{"a":1,"b":2},{"a":3,"b":4}]'), parsed(`[{"b":2,"a":1},${other}]`))
  expect(['{"a":3,"b":4}', '{"b":4,"a":3}', '{"b":3,"a":4}', '{"a":3,"c":4}', '{"a":3}'].map(same)).toEqual([
    true,
    true,
    false,
    false,
    false,
  ])
})
