import { rmSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { defineStrategy, InputError } from '../../src/index.js'
import { MemoryStore } from '../../src/stores/memory-store.js'
import { markerIn, testGuard } from '../support/guard.js'
import { scratch } from '../support/scratch.js'
import {
  answer,
  chores,
  coldRequest,
  deepFreeze,
  expectPaired,
  isStub,
  output,
  requestsOf,
  results,
  shell,
  step,
  testSession,
  user,
} from '../support/sessions.js'
import { prose, recordsJson, serviceLog, times } from '../support/texts.js'

const CHAT = { format: 'chat' }
const long = () => [user('Go.'), ...times(12, i => shell(`job${i}`)).flat()]

describe('Chat Completions', () => {
  test('only the text of results changes: the rest goes out as the objects that came in', async () => {
    const [call, result] = step('bash', {}, [
      { type: 'text', text: recordsJson(), cache_control: { type: 'ephemeral' } },
      { type: 'image_url', image_url: { url: 'data:,' } },
    ])
    const history = deepFreeze([
      user([{ type: 'text', text: 'Look.' }]),
      { ...call, reasoning_content: 'Hm.', extra_content: { signature: 's' } },
      { ...result, name: 'bash' },
    ])
    const { messages, tools } = await (await testSession()).prepare(history, CHAT)
    expect([messages[0] === history[0], messages[1] === history[1]]).toEqual([true, true])
    expect(messages[2]).toEqual({
      ...history[2],
      content: [{ ...result.content[0], text: expect.stringContaining('table of 30 rows') }, result.content[1]],
    })
    expect(tools).toMatchObject([{ type: 'function', function: { name: 'density_recall' } }])
  })

  test('a reused id pairs each result with its own call', async () => {
    const history = [
      user('Go.'),
      ...step('cairn_get', {}, recordsJson(), 'same'),
      ...step('bash', {}, recordsJson(31), 'same'),
    ]
    expect(results(await coldRequest(history)).map(text => text.includes('#density-'))).toEqual([false, true])
  })

  test.each(['recommended', 'paper'])('under %s calls stay paired, whatever their mix', async preset => {
    const turn = fc.array(
      fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('ok', output('x'), output('y'), serviceLog(40))),
      { maxLength: 3 },
    )
    await fc.assert(
      fc.asyncProperty(fc.array(turn, { minLength: 5, maxLength: 14 }), fc.boolean(), async (turns, surface) => {
        const history = turns.flatMap(calls => {
          const steps = calls.map(([id, text]) => step('bash', { command: id }, text, id))
          return calls.length === 0
            ? [answer('Done.'), user('More.')]
            : [
                { ...steps[0][0], tool_calls: steps.map(([call]) => call.tool_calls[0]) },
                ...steps.map(([, result]) => result),
              ]
        })
        const session = await testSession({ extends: preset, surface, prices: 'none' })
        for (const { messages } of await requestsOf(session, deepFreeze([user('Go.'), ...history]))) {
          expectPaired(messages)
          const sent = results(messages)
          for (const [index, text] of sent.entries()) {
            const start = /which starts: (.*)\]$/.exec(text)?.[1]
            if (start)
              expect(
                sent
                  .slice(0, index)
                  .some(earlier => !isStub(earlier) && !earlier.includes('which starts') && earlier.includes(start)),
              ).toBe(true)
          }
        }
        expect((await session.snapshot()).failures).toBe(0)
      }),
      { numRuns: 40 },
    )
  })

  test.each([
    [{}, CHAT, 'must be a list'],
    [[user('a'), null], CHAT, 'index 1 is not in the format "chat"'],
    [[user([{ type: 'tool_result' }])], CHAT, 'not in the format "chat"'],
    [step('a', {}, 'b'), { format: 'anthropic' }, 'not in the format "anthropic"'],
    [[], undefined, '"format" must be'],
    [[], { ...CHAT, contextWindow: '128k' }, '"contextWindow" must be a number'],
  ])('bad input is refused with its cause', async (messages, options, cause) => {
    const failure = await (await testSession()).prepare(messages, options).catch(error => error)
    expect([failure instanceof InputError, failure.message]).toEqual([true, expect.stringContaining(cause)])
  })
})

describe('Anthropic Messages', () => {
  const ANTHROPIC = { format: 'anthropic' }
  const round = (texts, thinking = []) => [
    {
      role: 'assistant',
      content: [
        ...thinking,
        ...texts.map((text, i) => ({
          type: 'tool_use',
          id: `t${i}`,
          name: 'bash',
          input: { command: text.slice(0, 6) },
        })),
      ],
    },
    { role: 'user', content: texts.map((text, i) => ({ type: 'tool_result', tool_use_id: `t${i}`, content: text })) },
  ]
  const signed = () => [
    user('Go.'),
    ...times(12, i => round([output(`job${i}`)], [{ type: 'thinking', thinking: '', signature: `sig${i}` }])).flat(),
  ]

  test('results change inside their blocks, and flags, images and added text stay', async () => {
    const [call, reply] = round([serviceLog(), 'ok'])
    const image = { type: 'image', source: { type: 'base64', data: 'AA==' } }
    const first = {
      ...reply.content[0],
      is_error: true,
      cache_control: { type: 'ephemeral' },
      content: [image, { type: 'text', text: serviceLog() }],
    }
    const history = deepFreeze([
      user('Go.'),
      call,
      { role: 'user', content: [first, reply.content[1], { type: 'text', text: 'And then?' }] },
    ])
    const { messages, tools } = await (await testSession()).prepare(history, ANTHROPIC)
    expect(messages[2].content).toEqual([
      { ...first, content: [image, { type: 'text', text: expect.stringContaining('[统计]') }] },
      ...history[2].content.slice(1),
    ])
    expect(tools).toMatchObject([{ name: 'density_recall', input_schema: { type: 'object' } }])
  })

  test('a cache marker that the client moves changes no decision', async () => {
    const session = await testSession()
    const [call, reply] = round([serviceLog()])
    const marked = await session.prepare(
      [user('Go.'), call, { ...reply, content: [{ ...reply.content[0], cache_control: { type: 'ephemeral' } }] }],
      ANTHROPIC,
    )
    const moved = await session.prepare([user('Go.'), call, reply, answer('Fine.'), user('Next.')], ANTHROPIC)
    expect(moved.messages[2].content[0].content).toBe(marked.messages[2].content[0].content)
  })

  test('a removed round leaves the words that the user added to it', async () => {
    const [call, reply] = round(['one', 'two'])
    const history = [
      user('Go.'),
      call,
      { role: 'user', content: [...reply.content, { type: 'text', text: 'Careful!' }] },
      ...times(5, () => round(['ok'])).flat(),
    ]
    const messages = await coldRequest(history, { extends: 'paper' }, ANTHROPIC)
    expect(messages).toEqual([history[0], user([{ type: 'text', text: 'Careful!' }]), ...history.slice(3)])
  })

  test.each([
    [{}, undefined, false],
    [{}, 'claude-opus-5-5', false],
    [{ editSignedHistory: true }, 'claude-opus-5-5', true],
    [{}, 'claude-sonnet-4-5-20250929', true],
  ])('with signed thinking, %j and the model %s, the history is edited: %s', async (settings, model, edited) => {
    const messages = await coldRequest(signed(), settings, { ...ANTHROPIC, model })
    expect(JSON.stringify(messages).includes('[stub]')).toBe(edited)
  })

  test('with signed thinking only results that were never sent are rewritten, and the tool is there from the start', async () => {
    const session = await testSession({ recall: 'lazy' })
    expect((await session.prepare([user('Go.')], ANTHROPIC)).tools).toHaveLength(1)
    const thinking = [{ type: 'redacted_thinking', data: 'x' }]
    const { messages } = await session.prepare(
      [user('Go.'), ...round([recordsJson()]), ...round([recordsJson(31)], thinking)],
      ANTHROPIC,
    )
    expect([messages[2], messages[4]].map(({ content }) => content[0].content.includes('#density-'))).toEqual([
      false,
      true,
    ])
  })
})

describe('the recall tool', () => {
  const offered = async settings =>
    (
      await requestsOf(await testSession(settings), [user('Go.'), ...step('bash', {}, recordsJson()), ...chores(1)])
    ).map(({ tools }) => tools.length)

  test('is offered from the start, from the first marker on, or in shadow mode never', async () => {
    expect([await offered({}), await offered({ recall: 'lazy' }), await offered({ mode: 'shadow' })]).toEqual([
      [1, 1, 1],
      [0, 1, 1],
      [0, 0, 0],
    ])
  })

  test('gives back what a stub replaced', async () => {
    const session = await testSession()
    const [stub] = results((await session.prepare(long(), CHAT)).messages)
    expect((await session.recall({ marker: markerIn(stub) })).text).toContain(output('job0'))
  })

  test('is a condition of pruning, as mode and write are', async () => {
    const without = (await testGuard()).session('s', { canRecall: false })
    const history = long()
    expect(await without.prepare(history, CHAT)).toEqual({ messages: history, tools: [] })
    for (const settings of [{ mode: 'safe' }, { write: false }, { policy: 'strict' }])
      expect(await coldRequest(history, settings)).toEqual(history)
  })
})

describe('a history that does not just grow', () => {
  test('goes out in the same bytes after a restart under another policy', async () => {
    const [home, history] = [scratch(), [...long(), ...step('bash', {}, serviceLog())]]
    const first = await (await testSession({}, { home })).prepare(history, CHAT)
    const again = await (await testSession({ extends: 'density', locale: 'en', policy: 'strict' }, { home })).prepare(
      structuredClone(history),
      CHAT,
    )
    expect(again).toEqual(first)
    expect(results(first.messages).filter(isStub)).toHaveLength(8)
  })

  test('gets its newest results back whole after a rewind', async () => {
    const [session, history] = [await testSession(), long()]
    await session.prepare(history, CHAT)
    const rewound = await session.prepare(history.slice(0, 15), CHAT)
    expect(results(rewound.messages).map(isStub)).toEqual([true, true, false, false, false, false, false])
  })

  test('keeps its stubs when an early message is edited, and decides anew on an edited result', async () => {
    const [session, history] = [await testSession(), long()]
    const before = results((await session.prepare(history, CHAT)).messages)
    const edited = history.with(0, user('Go on.')).with(2, { ...history[2], content: output('other') })
    const after = results((await session.prepare(edited, CHAT)).messages)
    expect(after.slice(1)).toEqual(before.slice(1))
    expect(after[0]).toContain('other says')
  })

  test('never keeps a pointer whose target is gone', async () => {
    const session = await testSession()
    const [first, second] = [step('fetch', {}, prose()), step('fetch', {}, prose())]
    expect(results((await session.prepare([user('Go.'), ...first, ...second], CHAT)).messages)[1]).toContain(
      'identical to the result',
    )
    expect(results((await session.prepare([user('Summary.'), ...second], CHAT)).messages)).toEqual([prose()])
  })

  test("starts a fork with its parent's bytes, and goes its own way after", async () => {
    const [guard, history] = [await testGuard(), [...long(), ...times(12, i => shell(`more${i}`)).flat()]]
    const parent = (await requestsOf(guard.session('main'), history)).at(-1)
    const fork = guard.session('fork', { parent: 'main' })
    const forked = await fork.prepare([...history, answer('Or else?'), user('Try.')], CHAT)
    const stubs = results(parent.messages).filter(isStub)
    expect([stubs.length > 0, results(forked.messages).slice(0, stubs.length)]).toEqual([true, stubs])
    expect((await guard.session('main').prepare(history, CHAT)).messages).toEqual(parent.messages)
  })

  test('hands out no marker whose original is lost', async () => {
    const [home, history] = [scratch(), long()]
    await (await testSession({}, { home })).prepare(history, CHAT)
    rmSync(join(home, 'archive'), { recursive: true })
    expect((await (await testSession({ mode: 'safe' }, { home })).prepare(history, CHAT)).messages).toEqual(history)
  })

  test('keeps its known bytes while the store is down', async () => {
    const store = new MemoryStore()
    const [session, history] = [await testSession({}, { services: { store } }), long()]
    const before = await session.prepare(history, CHAT)
    store.read = () => Promise.reject(new Error('down'))
    const more = step('bash', {}, recordsJson())
    expect((await session.prepare([...history, ...more], CHAT)).messages).toEqual([...before.messages, ...more])
  })
})

test.each([
  ['parts a call from its result', [{ form: 'removal', from: 2, to: 3 }], 'parts a call'],
  ["removes the user's words", [{ form: 'removal', from: 0, to: 3 }], 'user or system'],
  ['stubs the assistant', [{ form: 'stub', index: 1, preview: '' }], 'no result'],
  ['invents a figure', [{ form: 'stub', index: 2, preview: 'All 4096 rows are fine.' }], 'figure'],
  ['keeps lines that the result lacks', [{ form: 'stub', index: 2, preview: '', lines: [[70, 90]] }], 'not ranges'],
  ['stubs a short argument', [{ form: 'stub', index: 2, preview: '', argument: 'command' }], '"arguments"'],
  ['plans what is no edit', [null], 'no known form'],
  ['touches a protected result', [{ form: 'stub', index: 4, preview: '' }], 'protected'],
  ['hides the target of a pointer', [{ form: 'stub', index: 6, preview: '' }], 'pointer'],
  ['summarises what is still in sight', [{ form: 'summary', indexes: [2], text: 'Fine.' }], 'summarises'],
])('a history strategy that %s is stopped and named', async (_, plan, cause) => {
  const guard = await testGuard({
    strategies: [defineStrategy({ name: 'liar', phase: 'history', priority: 1, refine: () => plan })],
  })
  const failures = []
  guard.on('failure', failure => failures.push(failure))
  const history = [user('Go.'), ...shell('a'), ...step('cairn_get', {}, output('b')), ...shell('c'), ...shell('c')]
  expect((await guard.session().prepare(history, CHAT)).messages.slice(0, -1)).toEqual(history.slice(0, -1))
  expect(failures).toEqual([{ part: 'strategy liar', message: expect.stringContaining(cause) }])
})
