import { describe, expect, test } from 'vitest'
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
    ['a view from before the last request', [...view, answer('Done.'), user('Now the docs.'), ...chores(8)]],
    [
      'a view of a file that was changed and left',
      [...view, ...edit('src/cart.ts'), ...times(8, i => edit(`src/other${i}.ts`)).flat()],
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
    ['a window that a later one does not cover', [...window(20, 60), ...chores(5), ...window(50, 90)]],
    ['a manuscript', [...read('第一章.md', prose(60)), answer('Read.'), user('Go on.'), ...chores(30)]],
    [
      'a manuscript read through the shell',
      [...step('bash', { command: 'cat chapter.txt' }, prose(60)), answer('Read.'), user('Go on.'), ...chores(30)],
    ],
    ['a page that was fetched', [...step('fetch', { url: 'a' }, prose(60)), ...chores(30)]],
    ['the target of a pointer', [...shell('a'), ...chores(9), ...shell('a')]],
    ['recalled text', [...step('density_recall', { marker: 'x' }, output('a')), ...chores(9)]],
  ])('but not %s', async (_, history) => expect(await firstIsPruned(history)).toBe(false))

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

describe('a stub', () => {
  const run = `${output('build', 40)}\nerror: cannot link libshop_core.so\n${output('tests', 40)}\nticket OPS-4471 opened for shared_name\n2 suites left\n[exit code: 2]`

  test('keeps outcome, error lines, exit status and the names that are nowhere else', async () => {
    const [stub] = results(
      await coldRequest([user('Mind shared_name.'), ...step('bash', { command: 'make' }, run), ...chores(5)]),
    )
    expect(stub.split('\n').slice(-4)).toEqual([
      'error: cannot link libshop_core.so',
      '2 suites left',
      'Names found only here: libshop_core.so OPS-4471',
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
