import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MemoryStore } from '../../src/core/store/memory-store.js'
import { MemoryArchive } from '../../src/sinks/archive/memory-archive.js'
import { testGuard } from '../support/guard.js'
import { answer, code, output, step, user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const MOVES = {
  shell: n => step('bash', { command: `report ${n}` }, output(`job${n}`), `c${n}`),
  log: n => step('bash', { command: 'status' }, serviceLog(100 + (n % 2)), `c${n}`),
  read: n => step('read', { file_path: `src/f${n % 3}.js` }, code(`f${n % 3}`), `c${n}`),
  small: n => step('bash', { command: 'true' }, 'ok', `c${n}`),
  turn: n => [answer('Done.'), user(`Go on with part ${n}.`)],
}

test.each([
  ['recommended', { prices: 'none' }],
  ['turn cards', { surface: true }],
  ['paper', { extends: 'paper' }],
])(
  'under %s, a process that remembers its last request sends and counts what a new process would',
  async (_, settings) => {
    const moves = fc.array(fc.constantFrom(...Object.keys(MOVES), 'rewind'), { minLength: 12, maxLength: 22 })
    const property = fc.asyncProperty(moves, async names => {
      const [warm, cold] = [0, 1].map(() => ({
        store: new MemoryStore(),
        archive: new MemoryArchive(),
        clock: { now: () => 0 },
      }))
      const lasting = (await testGuard({ settings, services: warm })).session('s')
      let history = [user('Start.')]
      for (const [n, name] of names.entries()) {
        history =
          name === 'rewind' ? history.slice(0, Math.max(1, history.length - 4)) : [...history, ...MOVES[name](n)]
        const fresh = (await testGuard({ settings, services: cold })).session('s')
        expect(await lasting.prepare(history, { format: 'chat' })).toEqual(
          await fresh.prepare(structuredClone(history), { format: 'chat' }),
        )
      }
      expect(await warm.store.read('s', 0)).toEqual(await cold.store.read('s', 0))
    })
    await fc.assert(property, { numRuns: 8 })
  },
)

test('a message that is changed in place is read again', async () => {
  const session = (await testGuard()).session()
  const history = [user('Go.'), ...step('bash', {}, [{ type: 'text', text: serviceLog() }])]
  await session.prepare(history, { format: 'chat' })
  history[2].content[0].text = 'Nothing to report.'
  expect((await session.prepare(history, { format: 'chat' })).messages).toEqual(history)
})
