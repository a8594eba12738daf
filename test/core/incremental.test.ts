import fc from 'fast-check'
import { expect, test } from 'vitest'
import { MemoryArchive } from '../../src/sinks/archive/memory-archive.js'
import { MemoryStore } from '../../src/stores/memory-store.js'
import { testGuard } from '../support/guard.js'
import { answer, code, output, read, shell, step, user } from '../support/sessions.js'
import { NOTES, PORT_RULE, SUMMARY } from '../support/story.js'
import { numbered, serviceLog } from '../support/texts.js'

const ADDITIONS = {
  shell: n => step('bash', { command: `report ${n}` }, output(`job${n}`), `c${n}`),
  log: n => step('bash', { command: 'status' }, serviceLog(100 + (n % 2)), `c${n}`),
  read: n => step('read', { file_path: `src/f${n % 3}.js` }, code(`f${n % 3}`), `c${n}`),
  reread: n =>
    step(
      'read',
      { file_path: 'src/g.js' },
      numbered(code('g').replace(`, ${n * 5})`, ', 0)'), line => `${line}: `),
      `c${n}`,
    ),
  write: n => step('write', { file_path: `src/f${n % 3}.js`, content: code(`f${n % 3}`, 60) }, 'Done.', `c${n}`),
  script: n =>
    step('edit', { file_path: 'src/g.js', old_string: code(`was${n}`, 12), new_string: 'x' }, 'Done.', `c${n}`),
  document: n => step('read', { file_path: 'notes.md' }, NOTES, `c${n}`),
  small: n => step('bash', { command: 'true' }, 'ok', `c${n}`),
  turn: n => [answer('Done.'), user(`Go on with part ${n}.`)],
}
const MOVES = [...Object.keys(ADDITIONS), 'shell', 'document', 'turn', 'rewind', 'redo', 'recall', 'compaction']

/** One session in a process that lasts, and the same in a process that is started anew for every call. */
async function twins(settings) {
  const model = { complete: async () => ({ text: 'The tools ran.', finished: true }) }
  const [warm, cold] = [0, 1].map(() => ({
    store: new MemoryStore(),
    archive: new MemoryArchive(),
    clock: { now: () => 0 },
    model,
  }))
  const lasting = (await testGuard({ settings, services: warm })).session('s')
  return async call => {
    const reply = await call(lasting)
    expect(await call((await testGuard({ settings, services: cold })).session('s'))).toEqual(reply)
    expect(await cold.store.read('s', 0)).toEqual(await warm.store.read('s', 0))
    return reply
  }
}

test.each([
  ['recommended', { prices: 'none' }],
  ['shadow mode', { prices: 'none', mode: 'shadow' }],
  ['turn cards', { surface: true }],
  ['paper', { extends: 'paper' }],
  ['paper with turn cards', { extends: 'paper', surface: true }],
])(
  'under %s, a restarted process sends and counts what one that remembers its last request does',
  async (_, settings) => {
    const moves = fc.array(fc.constantFrom(...MOVES), { minLength: 14, maxLength: 26 })
    const property = fc.asyncProperty(moves, async names => {
      const inBoth = await twins(settings)
      let [history, longest, sent] = [[user(`Start. ${PORT_RULE}`)], [], '']
      for (const [n, name] of names.entries()) {
        const marker = /#density-\w+/.exec(sent)?.[0]
        if (name === 'rewind') [history, longest] = [history.slice(0, Math.max(1, history.length - 8)), history]
        else if (name === 'redo') history = longest.length > 0 ? longest : history
        else if (name === 'recall') {
          const { text } = await inBoth(session => session.recall({ marker, lines: '1-3' }))
          history = [...history, ...step('density_recall', { marker }, text, `c${n}`)]
        } else if (name === 'compaction') {
          const [hidden, kept] = [history.slice(0, Math.max(1, history.length - 2)), history.slice(1).slice(-2)]
          await inBoth(session => session.compacted({ format: 'chat', hidden, kept, summary: SUMMARY }))
          history = [user(SUMMARY), ...kept]
        } else history = [...history, ...ADDITIONS[name](n)]
        sent = JSON.stringify(await inBoth(session => session.prepare(history, { format: 'chat' })))
      }
    })
    await fc.assert(property, { numRuns: 25, endOnFailure: true })
  },
)

test('a restarted process does not warn again of what a standing warning holds', async () => {
  const inBoth = await twins({ surface: true })
  const turn = label => [...read('notes.md', NOTES), ...shell(label), answer('Done.'), user('Next.')]
  const first = [user('Read the notes.'), ...turn('a')]
  const second = [...first, ...turn('b')]
  await inBoth(session => session.prepare(first, { format: 'chat' }))
  const { messages } = await inBoth(session => session.prepare(second, { format: 'chat' }))
  expect(messages.filter(({ content }) => content.startsWith('⚠️'))).toHaveLength(1)
})

test('a result that is changed in place is read again', async () => {
  const session = (await testGuard()).session()
  const history = [user('Go.'), ...step('bash', {}, [{ type: 'text', text: serviceLog() }])]
  await session.prepare(history, { format: 'chat' })
  history[2].content[0].text = 'Nothing to report.'
  expect((await session.prepare(history, { format: 'chat' })).messages).toEqual(history)
})

const login = password => ({ command: `deploy --password ${password}` })

test.each([
  [
    'chat',
    () => step('bash', login('hunter2'), output('deploy')),
    ([call]) => Object.assign(call.tool_calls[0].function, { arguments: JSON.stringify(login('***')) }),
  ],
  [
    'anthropic',
    () => [
      answer([{ type: 'tool_use', id: 'c', name: 'bash', input: login('hunter2') }]),
      user([{ type: 'tool_result', tool_use_id: 'c', content: output('deploy') }]),
    ],
    ([call]) => Object.assign(call.content[0].input, login('***')),
  ],
])(
  'in %s, a call that is redacted in place is read again, so no card prints the secret',
  async (format, make, redact) => {
    const session = (await testGuard({ settings: { surface: true } })).session()
    const call = make()
    const history = [user('Deploy.'), ...call]
    await session.prepare(history, { format })
    redact(call)
    const sent = JSON.stringify(await session.prepare([...history, answer('Done.'), user('Next.')], { format }))
    expect([sent.includes('density card'), sent.includes('--password ***'), sent.includes('hunter2')]).toEqual([
      true,
      true,
      false,
    ])
  },
)
