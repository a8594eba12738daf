import { describe, expect, test } from 'vitest'
import { estimateTokens } from '../../src/core/base/tokens/estimate.js'
import { markerIn } from '../support/guard.js'
import {
  answer,
  cacheBreaks,
  chores,
  code,
  coldRequest,
  edit,
  isStub,
  output,
  read,
  requestsOf,
  results,
  shell,
  step,
  testSession,
  user,
} from '../support/sessions.js'
import { numbered, prose, times } from '../support/texts.js'

const jobs = (count, lines) => [user('Go.'), ...times(count, i => shell(`job${i}`, lines)).flat()]
const firstIsPruned = async (history, settings, options) =>
  isStub(results(await coldRequest([user('Go.'), ...history], settings, options))[0])

describe('under paper', () => {
  test('every request holds the last five calls, and no other', async () => {
    const history = jobs(9)
    const requests = await requestsOf(await testSession({ extends: 'paper' }), history)
    for (const [made, { messages }] of requests.entries())
      expect(messages).toEqual([history[0], ...history.slice(1, 1 + 2 * made).slice(-10)])
  })

  test('stubs are an option, with a preview of 500 characters', async () => {
    const messages = await coldRequest(jobs(7), {
      extends: 'paper',
      strategies: { pruner: { options: { removePairs: false } } },
    })
    expect(results(messages).map(isStub)).toEqual([true, true, false, false, false, false, false])
    const preview = results(messages)[0].replace(/^.*\n|…$/g, '')
    expect([output('job0').startsWith(preview), preview.length > 480 && preview.length <= 500]).toEqual([true, true])
  })
})

describe('when it prunes', () => {
  test('in a few batches, never among the last five, and for a lower bill', async () => {
    const session = await testSession({ prices: 'anthropic' })
    const history = jobs(40)
    const requests = await requestsOf(session, history)
    for (const [made, { messages }] of requests.entries())
      expect(results(messages).slice(-5)).toEqual(results(history).slice(0, made).slice(-5))
    expect(cacheBreaks(requests)).toBeGreaterThan(1)
    expect(cacheBreaks(requests)).toBeLessThan(6)
    expect((await session.snapshot()).saved.billRatio).toBeGreaterThan(0.05)
  })

  test('the less often, the cheaper the cache is', async () => {
    const breaks = async prices => cacheBreaks(await requestsOf(await testSession({ prices }), jobs(40)))
    const [none, anthropic, deepseek] = [
      await breaks('none'),
      await breaks('anthropic'),
      await breaks({ cached: 0.02, uncached: 1 }),
    ]
    expect([none > anthropic, anthropic > deepseek]).toEqual([true, true])
  })

  test.each([
    ['a warm cache: not yet', { seconds: 200 }, false],
    ['a cache that has gone cold', { seconds: 400 }, true],
    ['another model', { model: 'claude-b' }, true],
    ['a prefix that the host changed', { prompt: 'Go now.' }, true],
    ['pressure against the trigger', { trigger: 9000 }, true],
  ])('with %s', async (_, { seconds = 0, prompt = 'Go.', ...route }, pruned) => {
    let now = 0
    const session = await testSession({}, { services: { clock: { now: () => now } } })
    const history = jobs(7)
    await requestsOf(session, history.slice(0, -2), { model: 'claude-a' })
    now += seconds * 1000
    const { messages } = await session.prepare(history.with(0, user(prompt)), {
      format: 'chat',
      model: 'claude-a',
      ...route,
    })
    expect(results(messages).some(isStub)).toBe(pruned)
  })

  test("under a pressure that only the provider's count shows", async () => {
    const [session, history, route] = [await testSession(), jobs(7), { format: 'chat', trigger: 20_000 }]
    await requestsOf(session, history.slice(0, -2), route)
    await session.reportUsage({ prompt_tokens: 18_000 })
    expect(results((await session.prepare(history, route)).messages).some(isStub)).toBe(true)
  })
})

describe('what goes', () => {
  const view = read('src/cart.ts', code('cart'))
  const window = (from, lines) =>
    read(
      'src/cart.ts',
      numbered(code(`at${from}`, lines), n => `${n}: `, from),
      { offset: from, limit: lines },
    )

  test.each([
    ['a view that a later one supersedes', [...view, ...chores(5), ...read('src/cart.ts', code('newer'))]],
    [
      'a view of a file that was written anew',
      [...view, ...chores(5), ...step('write', { file_path: 'src/cart.ts', content: 'x' }, 'Done.')],
    ],
    ['a window inside a later one', [...window(20, 60), ...chores(5), ...window(10, 90)]],
    [
      'a stale snapshot of the same state',
      [...step('page_state', {}, prose()), ...chores(5), ...step('page_state', {}, prose().replaceAll('day', 'night'))],
    ],
    [
      'a view from before a finished change',
      [...view, ...edit('src/till.ts'), answer('Done.'), user('Now the docs.'), ...chores(8)],
    ],
    [
      'a view after six requests without a change',
      [...view, ...times(6, () => [answer('Yes.'), user('And?')]).flat(), ...chores(8)],
    ],
    ['a view after forty changes elsewhere', [...view, ...times(40, i => edit(`src/other${i}.ts`)).flat()]],
    [
      'a page that was fetched for an earlier request',
      [...step('fetch', { url: 'a' }, prose(60)), answer('Read.'), user('Go on.'), ...chores(6)],
    ],
  ])('%s', async (_, history) => expect(await firstIsPruned(history)).toBe(true))

  test.each([
    ['a file that was read and may yet be edited', [...view, ...chores(30)]],
    [
      'a file that is being edited, across requests',
      [...view, answer('Done.'), user('More.'), ...chores(9), ...edit('src/cart.ts'), ...chores(3)],
    ],
    [
      'a file that the user has just named',
      [...view, ...chores(9), answer('Done.'), user('Now fix cart.ts.'), ...chores(8)],
    ],
    [
      'a file that was read for a plan which the user then approved',
      [...view, ...edit('notes/plan.md'), answer('So?'), user('Do it.'), ...chores(8)],
    ],
    [
      'a file that is edited under another spelling of its path',
      [...view, ...edit('a.ts'), answer('Done.'), user('More.'), ...edit('/repo/src/cart.ts'), ...chores(8)],
    ],
    ['a window beside a later one', [...window(20, 60), ...chores(5), ...window(90, 90)]],
    ['a manuscript', [...read('第一章.md', prose(60)), answer('Read.'), user('Go on.'), ...chores(30)]],
    [
      'a manuscript read through the shell',
      [...step('bash', { command: 'cat chapter.txt' }, prose(60)), answer('Read.'), user('Go on.'), ...chores(30)],
    ],
    ['a page that was fetched', [...step('fetch', { url: 'a' }, prose(60)), ...chores(30)]],
    ['what one of the newest five points at', [...shell('a'), ...chores(9), ...shell('a')]],
    ['recalled text', [...step('density_recall', { marker: 'x' }, output('a')), ...chores(9)]],
  ])('but not %s', async (_, history) => expect(await firstIsPruned(history)).toBe(false))

  test('of a view, the lines that a later one shows anew, and the gap names them', async () => {
    const session = await testSession()
    const { messages } = await session.prepare([user('Go.'), ...window(20, 60), ...chores(5), ...window(30, 90)], {
      format: 'chat',
    })
    const [stub] = results(messages)
    const lines = window(20, 60)[1].content.split('\n')
    expect(stub.split('\n').slice(2)).toEqual([...lines.slice(0, 10), '[… 30-79]'])
    expect((await session.recall({ marker: markerIn(stub), lines: '30-30' })).text).toContain('lookUp(table, 10)')
  })

  test('of a failing run the tests that passed, and the failure too once the run is repeated', async () => {
    const failure = [
      '--- FAIL: TestRefund (0.01s)',
      ...times(30, i => `    the drawer is short of a coin in slot ${i}`),
    ]
    const passes = times(8, i => [`--- PASS: TestSale${i} (0.00s)`, output(`sale${i}`, 6)]).flat()
    const run = text => step('bash', { command: 'go test ./...' }, text)
    const session = await testSession({ prices: 'none', strategies: { 'log-stats': { enabled: false } } })
    const history = [user('Go.'), ...run([...passes, ...failure, 'FAIL'].join('\n')), ...chores(5)]
    const first = async messages => results((await session.prepare(messages, { format: 'chat' })).messages)[0]
    const open = await first(history)
    expect([isStub(open), open.includes(failure.join('\n')), open.includes('--- PASS: TestSale3')]).toEqual([
      true,
      true,
      false,
    ])
    const mended = await first([...history, ...run('ok')])
    expect([mended.includes('short of a coin'), mended.includes('TestSale3')]).toEqual([false, true])
  })

  test.each([
    ['batches', {}],
    ['a sliding window', { strategies: { pruner: { options: { timing: 'sliding' } } } }],
  ])('in %s, a repeated result together with its pointer', async (_, settings) => {
    const session = await testSession({ prices: 'none', ...settings })
    const history = [user('Go.'), ...shell('a'), ...chores(2), ...shell('a'), ...chores(6)]
    const shapes = (await requestsOf(session, history)).map(({ messages }) =>
      [0, 3]
        .map(nth => results(messages)[nth] ?? '')
        .map(text => (isStub(text) ? 'stub' : text.includes('identical') ? 'pointer' : 'whole'))
        .join(),
    )
    expect([...new Set(shapes)]).toEqual(['whole,whole', 'whole,pointer', 'stub,stub'])
  })

  test('what is live goes only if nothing else relieves the pressure, oldest first', async () => {
    const history = [
      user('Go.'),
      ...times(4, i => read(`src/m${i}.ts`, code(`m${i}`))).flat(),
      ...shell('a', 200),
      ...chores(5),
    ]
    const pruned = async trigger =>
      results(await coldRequest(history, {}, { trigger }))
        .slice(0, 5)
        .map(isStub)
    expect(await pruned(15_000)).toEqual([false, false, false, false, true])
    expect(await pruned(10_000)).toEqual([true, true, false, false, true])
  })

  test('a tool whose results keep being recalled is left alone', async () => {
    const session = await testSession({ prices: 'none' })
    const history = jobs(7)
    for (const stub of results((await session.prepare(history, { format: 'chat' })).messages).filter(isStub))
      await session.recall({ marker: markerIn(stub) })
    const other = step('query', { command: 'rows' }, output('rows'))
    const { messages } = await session.prepare([...history, ...other, ...chores(5)], { format: 'chat' })
    expect(results(messages).slice(0, 8).map(isStub)).toEqual([true, true, false, false, false, false, false, true])
  })
})

describe('what never goes', () => {
  const long = output('said', 60)
  const call = (tool, result, args = {}) => step(tool, args, result)

  test.each([
    ['an answer as JSON', call('mcp__desk__AskUserQuestion', JSON.stringify({ answers: [long] }))],
    ['an answer from a tool of any name', call('survey', JSON.stringify([{ user_response: long }]))],
    ['an answer in a sentence', call('prompt', `User has answered your questions: ${long}`)],
    ['an answer in Chinese', call('dialog', `用户回答：${long}`)],
    ['the reason for a refusal', call('edit', `<tool_use_error>The user doesn't want to proceed. They said:\n${long}`)],
    [
      'the reason for a denied command',
      call('bash', `Error: the user rejected tool "bash": ${long}`, { command: 'rm a' }),
    ],
    ['a skill', call('Skill', long, { skill: 'deploy' })],
    ['a skill that was read as a file', call('bash', long, { command: 'cat ~/.agent/skills/deploy/SKILL.md' })],
    ['a plan', call('ExitPlanMode', long, { plan: output('step', 30) })],
    ["a subagent's plan", call('Task', long, { subagent_type: 'Plan' })],
    ['a to-do list', call('todo_write', long, { todos: [{ content: output('item', 30) }] })],
  ])('%s stays, under pressure and under paper', async (_, pair) => {
    const history = [user('Go.'), ...pair, answer('Good.'), user('Go on.'), ...times(9, i => shell(`job${i}`)).flat()]
    for (const settings of [{}, { extends: 'paper' }]) {
      const messages = await coldRequest(history, settings, { trigger: 5000 })
      expect(messages.slice(0, 3)).toEqual(history.slice(0, 3))
      expect(JSON.stringify(messages)).not.toContain('job0 says that row 40')
    }
  })

  test.each([
    ['a search that finds such words', call('grep', `src/a.ts:4: // the user rejected it\n${long}`)],
    ['data on a customer', call('get_user_details', long, { command: 'x' })],
    ['a subagent', call('Task', long, { subagent_type: 'Explore' })],
  ])('but %s is output like any other', async (_, pair) => {
    expect(await firstIsPruned([...pair, answer('Good.'), user('Go on.'), ...chores(6)])).toBe(true)
  })
})

describe('a known window', () => {
  const sizeOf = ({ messages }) => estimateTokens(messages.map(({ content }) => content).join('\n'))

  test('holds a session of live files in a few batches', async () => {
    const history = [user('Go.'), ...times(40, i => read(`src/m${i}.ts`, code(`m${i}`, 60))).flat()]
    const requests = await requestsOf(await testSession({ prices: 'deepseek' }), history, { trigger: 16_000 })
    expect(sizeOf({ messages: history })).toBeGreaterThan(32_000)
    expect(Math.max(...requests.map(sizeOf))).toBeLessThan(16_000)
    expect(cacheBreaks(requests)).toBeLessThan(8)
  })

  test('holds when the stubs themselves would fill it, by giving up their names', async () => {
    const names = i => times(100, n => `part_${i}_${n}`).join(' ')
    const history = [
      user('Go.'),
      ...times(40, i => step('bash', { command: `list ${i}` }, `${names(i)}\n${output(`job${i}`, 60)}`)).flat(),
    ]
    const requests = await requestsOf(await testSession(), history, { trigger: 14_000 })
    expect(Math.max(...requests.map(sizeOf))).toBeLessThan(14_000)
    expect(results(requests.at(-1).messages)[0]).toMatch(/\[stub\]$/)
  })
})

describe('a stub', () => {
  const run = `${output('build', 40)}\nerror: cannot link libshop_core.so\n${output('tests', 40)}\nticket OPS-4471 opened for shared_name\n2 suites left\n[exit code: 2]`

  test('keeps outcome, error lines, exit status and the names that are nowhere else', async () => {
    const [stub] = results(
      await coldRequest([
        user('Mind shared_name.'),
        ...step('bash', { command: 'make' }, run),
        answer('It fails.'),
        user('Leave it.'),
        ...chores(5),
      ]),
    )
    expect(stub.split('\n').slice(-4)).toEqual([
      'error: cannot link libshop_core.so',
      '2 suites left',
      'Names found only here: OPS-4471',
      '[exit code: 2]',
    ])
  })

  test('leaves a name to the last result that has it, whose own stub then keeps it', async () => {
    const session = await testSession({ prices: 'none' })
    const history = [
      user('Go.'),
      ...step('bash', { command: 'a' }, `${output('a')}\nid order_991\nend`),
      ...step('bash', { command: 'b' }, `${output('b')}\nid order_991\nend`),
      ...chores(5),
    ]
    for (const { messages } of (await requestsOf(session, history)).slice(1))
      expect(results(messages).join()).toContain('order_991')
    expect(
      results((await session.prepare(history, { format: 'chat' })).messages)
        .slice(0, 2)
        .map(text => [isStub(text), text.includes('order_991')]),
    ).toEqual([
      [true, false],
      [true, true],
    ])
  })

  test('lists whole names, and no modes, digests, times or ends of words', async () => {
    const noise = [
      'index 83db48f..bf269f4 100644',
      'mode 100755 at 12.3456 in 1670ms',
      'matched [Ii]nputError',
      String.raw`"a\nOutputError"`,
      `${'7f'.repeat(64)}  app.tar`,
    ]
    const text = [
      output('a', 20),
      ...noise,
      'see cart.totalPrice and totalPrice of order 774120',
      output('b', 20),
    ].join('\n')
    const [stub] = results(await coldRequest([user('Go.'), ...step('bash', { command: 'make' }, text), ...chores(5)]))
    expect(stub.split('\n').at(-1)).toBe('Names found only here: OutputError app.tar cart.totalPrice 774120')
  })

  test('speaks the language of the user', async () => {
    expect(
      results(await coldRequest([user('请构建项目。'), ...step('bash', { command: 'make' }, run), ...chores(5)]))[0],
    ).toMatch(/取回\] \[存根\].*仅见于此处的名称/s)
  })
})

test('the stub of a result whose call is gone keeps its last line, as that of a command does', async () => {
  const [, orphan] = shell('job')
  const [stub] = results(await coldRequest([user('Go.'), orphan, ...chores(6)]))
  expect([isStub(stub), stub.includes('row 79 of the report')]).toEqual([true, true])
})
