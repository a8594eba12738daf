import { describe, expect, test } from 'vitest'
import { startBridge } from '../support/bridge.js'
import { cli } from '../support/cli.js'
import { markerIn, testGuard } from '../support/guard.js'
import { CHAT_REPLY, startProxy } from '../support/proxy.js'
import { scriptedServer } from '../support/server.js'
import { answer, chores, output, shell, step, testSession, user } from '../support/sessions.js'
import { linesOf, numbered, records, serviceLog, taggedRead, times } from '../support/texts.js'

const CHAT = { format: 'chat' }
const home = () => process.env.DENSITY_HOME
const compact = (session, ...hidden) => session.compacted({ ...CHAT, hidden, summary: 'Work went on.' })
const logWith = line => serviceLog(120, { 60: `INFO ${line}` })
const hitsIn = text =>
  Array.from(
    text.matchAll(/^(#density-\w+) lines=([\d-]+)(?: \((.*?)\))?: ?(.*)/gm),
    ([, marker, lines, from, line]) => ({ marker, lines, from, line }),
  )
const search = async (session, request) => hitsIn((await session.recall({ marker: 'all', ...request })).text)
const linesFor = async (session, query) => (await search(session, { query })).map(({ line }) => line)

describe('a search of "all"', () => {
  test('reaches through compactions, restarts and forks, in Chinese too', async () => {
    const said = ['顺便一提，船长姓郑。', '船长的猫叫团子。', '船长不在。']
    for (const [nth, text] of said.entries()) {
      const guard = await testGuard({ home: home() })
      await compact(guard.session(`s${nth}`, nth > 0 ? { parent: `s${nth - 1}` } : {}), user(text), answer('好。'))
      await compact(guard.session(`s${nth}`), user(`第 ${nth} 章。`))
      await guard.close()
    }
    const guard = await testGuard({ home: home() })
    expect(await linesFor(guard.session('s2'), '船长')).toEqual(said.toReversed())
  })

  test.each([
    ['a log', 'bash', logWith('needle')],
    ['a numbered read', 'read', taggedRead('app.log', logWith('needle'), { from: 1001 })],
    ['output that only looks numbered', 'bash', numbered(logWith('needle'), n => `${n}: `, 101)],
    ['output in a JSON string', 'shell', JSON.stringify({ output: logWith('needle'), metadata: { exit_code: 0 } })],
  ])('gives the lines that recall a hit in %s, whatever hid it', async (_, tool, text) => {
    const work = [user('Go.'), ...step(tool, {}, text), ...shell('a'), ...chores(6), answer('Done.'), user('Next.')]
    for (const settings of [
      { mode: 'safe' },
      { prices: 'none' },
      { surface: true },
      { extends: 'paper' },
      { mode: 'shadow' },
    ]) {
      const session = await testSession(settings)
      await session.prepare(work, CHAT)
      await compact(session, ...work)
      const hits = await search(session, { pattern: 'ne+dle' })
      expect(hits).toHaveLength(1)
      const [{ marker, lines, line }] = hits
      expect((await session.recall({ marker, lines, maxTokens: 8192 })).text).toContain(line.replace(/^…|…$/g, ''))
    }
  })

  test("finds a call's argument once, behind its stub and in a compaction, and never again once it is erased", async () => {
    const refine = () => [{ form: 'stub', index: 2, argument: 'content', preview: '' }]
    const guard = await testGuard({
      home: home(),
      strategies: [{ name: 'mine', phase: 'history', priority: 999, refine }],
    })
    const work = [
      user('Go.'),
      ...step('write', { path: 'a.txt', content: `${output('a')}\nkiwi\n` }, 'ok'),
      ...chores(6),
    ]
    await guard.session('s').prepare(work, CHAT)
    await compact(guard.session('s'), ...work)
    const hits = await search(guard.session('s'), { query: 'kiwi' })
    expect(hits).toMatchObject([{ lines: '81', from: 'write' }])
    expect(cli(['forget', hits[0].marker]).status).toBe(0)
    await compact(guard.session('other'), user('Again.'), ...work)
    expect([await linesFor(guard.session('other'), 'kiwi'), await linesFor(guard.session('other'), 'again')]).toEqual([
      [],
      ['Again.'],
    ])
  })

  test('puts whole words first, then the user, and lets no log bury the rest', async () => {
    const session = await testSession()
    await compact(
      session,
      user('The port is 5433.'),
      answer('Which port?'),
      ...step('bash', {}, 'port 80 is shut'),
      user('See the report.'),
    )
    await compact(
      session,
      ...step(
        'bash',
        {},
        linesOf(300, i => `port ${i} is open`),
      ),
    )
    const first = await search(session, { query: 'port' })
    expect(first.slice(0, 7).map(({ line }) => line)).toEqual([
      'The port is 5433.',
      'Which port?',
      ...times(3, i => `port ${i} is open`),
      'port 80 is shut',
      'port 3 is open',
    ])
    expect((await search(session, { query: 'port', offset: 303 })).map(({ line }) => line)).toEqual(['See the report.'])
  })

  test.each([{}, { maxTokens: 256 }, { maxTokens: 8192, context: 100 }])(
    'gives each hit once over its pages, under %j',
    async request => {
      const session = await testSession()
      await compact(
        session,
        ...step(
          'bash',
          {},
          linesOf(90, i => `row ${i} ${'😀 中文 '.repeat(i)}`),
        ),
      )
      const rows = []
      for (let offset = 0; offset !== undefined; ) {
        const { text } = await session.recall({ marker: 'all', query: 'row', offset, ...request })
        expect([text.length < 8000, text.isWellFormed()]).toEqual([true, true])
        rows.push(...Array.from(text.matchAll(/(?:\): |^\d+:)row (\d+)/gm), ([, row]) => Number(row)))
        offset = /\[nextCursor=(\d+)\]$/.exec(text)?.[1]
      }
      expect(rows).toEqual(times(90, i => i))
    },
  )

  test('shows context, counts, and cuts a long line to the match', async () => {
    const session = await testSession()
    await compact(
      session,
      user('one\ntwo\nthree'),
      ...step('api', {}, JSON.stringify([...records(90), 'kiwi', ...records(90)])),
    )
    const { text } = await session.recall({ marker: 'all', query: 'two', context: 1 })
    expect(text.split('\n').slice(1)).toEqual([
      `${markerIn(text)} lines=2-4 (user):`,
      '2-one',
      '3:two',
      '4-three',
      '[end]',
    ])
    expect((await session.recall({ marker: 'ALL', query: 'kiwi', count: true })).text).toMatch(
      /^\[.* 1 matches on 1 lines, in 1 of 1 originals .*\]$/,
    )
    expect(await linesFor(session, 'kiwi')).toEqual([expect.stringMatching(/^….{120}kiwi.{200,240}…$/)])
  })

  test.each([
    ['staging database port', 'For staging, the port of the database is 5433.'],
    ['船长姓什么', '顺便一提，船长姓郑。'],
    ['测试', '這個測試失敗了。'],
  ])('falls back on the words of "%s", and says so', async (query, line) => {
    const session = await testSession({ locale: 'en' })
    await compact(session, user(line), user('The database has a port.\nA report on staging.\n船长不在。'))
    const { text } = await session.recall({ marker: 'all', query })
    expect([hitsIn(text)[0].line, text]).toEqual([
      line,
      expect.stringMatching(/0 matches.*lines have some of the words/),
    ])
    expect(text).not.toMatch(/A report|不在/)
  })

  test.each([
    [{}, 'needs "query" or "pattern"'],
    [{ query: 'a', lines: '1-2' }, '"lines" needs the marker'],
    [{ pattern: '(' }, 'not valid'],
    [{ pattern: '(a+)+b' }, 'takes too long'],
    [{ query: 'aaa', offset: 1 }, 'past the end'],
  ])('refuses %j, and names the cause', async (request, cause) => {
    const session = await testSession()
    await compact(session, user('a'.repeat(60)))
    expect(await session.recall({ marker: 'all', ...request })).toEqual({
      text: expect.stringContaining(cause),
      isError: true,
    })
  })

  test('is named, with its best hits, by a search of one marker that finds nothing', async () => {
    const session = await testSession()
    await compact(session, user('Our cat is called Biscuit.'))
    const marker = markerIn((await session.compress({ text: serviceLog() })).text)
    const { text } = await session.recall({ marker, query: 'biscuit' })
    expect(text).toContain('marker "all" searches the whole session')
    expect(hitsIn(text)).toMatchObject([{ lines: '2', from: 'user', line: 'Our cat is called Biscuit.' }])
  })
})

describe('a search sees only what its caller may recall', () => {
  async function family() {
    const guard = await testGuard({ home: home() })
    for (const [id, parent] of [['root'], ['left', 'root'], ['right', 'root'], ['stranger']])
      await compact(guard.session(id, parent ? { parent } : {}), user(`kiwi ${id}`))
    return guard
  }

  test('a model: its ancestors and subagents, and no sibling or stranger', async () => {
    const guard = await family()
    expect(await linesFor(guard.session('left'), 'kiwi')).toEqual(['kiwi left', 'kiwi root'])
    expect(await linesFor(guard.session('root'), 'kiwi')).toEqual(['kiwi root', 'kiwi left', 'kiwi right'])
    const [{ marker }] = await search(guard.session('left'), { query: 'kiwi' })
    expect((await guard.session('left').recall({ marker, query: 'stranger' })).text).not.toContain('kiwi')
    expect((await guard.session('stranger').recall({ marker })).isError).toBe(true)
  })

  test('the command line: every session, or the one that it names', async () => {
    await (await family()).close()
    const found = (...args) => hitsIn(cli(['recall', 'all', '--query', 'kiwi', ...args]).out)
    expect([found().length, found('--session', 'left').map(({ line }) => line)]).toEqual([
      4,
      ['kiwi left', 'kiwi root'],
    ])
    const [{ marker, lines }] = found('--session', 'stranger')
    expect(cli(['recall', marker, '--lines', lines]).out).toContain('\n2:kiwi stranger\n')
    for (const [args, cause] of [
      [['all', '--query', 'kiwi', '--session', 'nobody'], 'no session "nobody"'],
      [['all'], 'needs "query"'],
      [[marker, '--session', 'left'], '--session goes with "all"'],
    ])
      expect(cli(['recall', ...args])).toMatchObject({ status: 2, out: '', err: expect.stringContaining(cause) })
  })

  test('a key of the proxy: its own sessions, with the compactions that were inferred', async () => {
    const proxy = await startProxy((await scriptedServer(() => CHAT_REPLY)).url)
    for (const key of ['key-a', 'key-b']) {
      await proxy.chat([user(`kiwi said by ${key}`), ...step('bash', {}, logWith(`kiwi of ${key}`))], {
        key,
        session: 's',
      })
      await proxy.chat([user('Summary: work went on.')], { key, session: 's' })
    }
    expect(await linesFor(await proxy.mcp('key-a'), 'kiwi')).toEqual([
      'kiwi said by key-a',
      expect.stringMatching(/kiwi of key-a$/),
    ])
    expect(await linesFor(await proxy.mcp('key-c'), 'kiwi')).toEqual([])
    expect((await (await proxy.mcp()).recall({ marker: 'all' })).text).toContain('needs "query"')
  })

  test('a session of the bridge, also when the call is written as text', async () => {
    const { send } = await startBridge()
    for (const session of ['s', 'other'])
      await send('compacted', { session, ...CHAT, hidden: [user(`kiwi ${session}`)], summary: 'Work.' })
    const { ok } = await send('call', { tool: 'density_recall', arguments: 'marker: all\nquery: kiwi' })
    expect(hitsIn(ok.text).map(({ line }) => line)).toEqual(['kiwi s'])
  })

  test('nobody: what was erased, or what a rule keeps out', async () => {
    const session = await testSession({ rules: [{ tools: ['vault'], archive: false }] }, { home: home() })
    const work = [
      user('Go.'),
      ...step('vault', {}, `${output('v')}\nkiwi kept out`),
      ...step('bash', {}, logWith('kiwi erased')),
    ]
    await session.prepare(work, CHAT)
    await compact(session, ...work)
    await compact(session, user('kiwi stays'))
    expect(await linesFor(session, 'kiwi')).toEqual(['kiwi stays', expect.stringMatching(/kiwi erased$/)])
    expect(cli(['forget', '--pattern', 'kiwi erased']).status).toBe(0)
    const { text } = await session.recall({ marker: 'all', query: 'kiwi' })
    expect([hitsIn(text).map(({ line }) => line), text]).toEqual([
      ['kiwi stays'],
      expect.stringContaining('2 more erased or missing'),
    ])
  })
})
