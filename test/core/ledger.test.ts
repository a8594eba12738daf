import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { estimateTokens } from '../../src/core/base/tokens/estimate.js'
import { cli } from '../support/cli.js'
import { markerIn, testGuard } from '../support/guard.js'
import { filesBelow, jsonLines, scratch } from '../support/scratch.js'
import { chores, requestsOf, results, shell, step, testSession, user } from '../support/sessions.js'
import { serviceLog, times } from '../support/texts.js'

const CHAT = { format: 'chat' }
const HISTORY = [user('Go.'), ...step('bash', {}, serviceLog()), ...chores(2)]

async function recorded(home, history, settings = {}, route = {}) {
  const guard = await testGuard({ home, settings })
  const requests = await requestsOf(guard.session('s'), history, route)
  await guard.close()
  return requests
}

describe('savings', () => {
  test('are counted in each request that carries them, net of the tool', async () => {
    const session = await testSession()
    const { messages, tools } = (await requestsOf(session, HISTORY)).at(-1)
    const once = estimateTokens(serviceLog()) - estimateTokens(results(messages)[0])
    const schema = 4 * estimateTokens(JSON.stringify([tools[0].function]))
    expect((await session.snapshot()).saved).toMatchObject({
      static: once,
      carried: 3 * once,
      overhead: schema,
      net: 3 * once - schema,
      entryCount: 1,
    })
  })

  test('are negative when nothing was saved', async () => {
    const session = await testSession()
    await requestsOf(session, [user('Go.'), ...chores(2)])
    const { saved } = await session.snapshot()
    expect([saved.carried, saved.net]).toEqual([0, -saved.schemaTokens])
    expect(saved.billRatio).toBeLessThan(0)
  })

  test('pay for a recall with the whole request that carries it', async () => {
    const session = await testSession()
    const { messages } = (await requestsOf(session, HISTORY)).at(-1)
    const before = (await session.snapshot()).saved
    const { text } = await session.recall({ marker: markerIn(results(messages)[0]) })
    await session.prepare([...HISTORY, ...step('density_recall', {}, text)], CHAT)
    const after = (await session.snapshot()).saved
    expect([after.baseline, after.recallCalls, after.recallTokens]).toEqual([before.baseline, 1, estimateTokens(text)])
    expect(before.net - after.net).toBeGreaterThan(estimateTokens(text))
  })

  test('show a sliding window for what it is: fewer tokens and a higher bill', async () => {
    const session = await testSession({ extends: 'paper', prices: 'deepseek' })
    await requestsOf(session, [user('Go.'), ...times(20, i => shell(`job${i}`)).flat()])
    const { saved } = await session.snapshot()
    expect([saved.ratio > 0.4, saved.billRatio < -1]).toEqual([true, true])
  })

  test('in shadow mode are what would have been saved, and no text is stored', async () => {
    const home = process.env.DENSITY_HOME
    await recorded(home, HISTORY, { mode: 'shadow' })
    expect(jsonLines(join(home, 'windows/s.jsonl')).at(-1)).toMatchObject({
      netSaved: 0,
      wouldSave: expect.toSatisfy(tokens => tokens > 2 * estimateTokens(serviceLog())),
    })
    expect(
      filesBelow(home)
        .map(path => readFileSync(path, 'utf8'))
        .join(),
    ).not.toContain('served')
  })
})

test.each([
  [
    'Chat Completions',
    { prompt_tokens: 100, completion_tokens: 7, prompt_tokens_details: { cached_tokens: 60, cache_write_tokens: 10 } },
    10,
  ],
  ['Responses', { input_tokens: 100, output_tokens: 7, input_tokens_details: { cached_tokens: 60 } }, 0],
  [
    'Anthropic',
    { input_tokens: 30, output_tokens: 7, cache_read_input_tokens: 60, cache_creation_input_tokens: 10 },
    10,
  ],
  [
    'DeepSeek',
    { prompt_tokens: 100, completion_tokens: 7, prompt_cache_hit_tokens: 60, prompt_tokens_details: null },
    0,
  ],
])('the usage that %s reports is recorded, and sets the peak pressure', async (_, usage, cacheWrite) => {
  const session = await testSession({ mode: 'shadow' })
  await session.prepare([user('Go.')], { ...CHAT, contextWindow: 250 })
  for (const reported of [usage, null, {}]) await session.reportUsage(reported)
  expect((await session.snapshot()).epoch).toMatchObject({
    usage: { input: 100, cacheRead: 60, cacheWrite, output: 7 },
    trigger: 200,
    pressurePeak: 0.5,
  })
})

test('a change of model, size or trigger closes the window, and the snapshot has the last eight', async () => {
  const session = await testSession()
  const routes = [
    { model: 'a' },
    { model: 'a' },
    { model: 'a', contextWindow: 1000 },
    { model: 'a', contextWindow: 1000, trigger: 500 },
    ...times(7, i => ({ model: 'ab'[i % 2] })),
  ]
  for (const route of routes) await session.prepare(HISTORY, { ...CHAT, ...route })
  await session.compacted()
  const { windows, epoch, ...totals } = await session.snapshot()
  expect(totals).toMatchObject({ epochCount: 10, requests: 11, compactions: 1 })
  expect(windows.map(window => window.closed)).toEqual([...times(7, () => true), false])
  expect([new Set(windows.map(window => window.windowId)).size, epoch]).toEqual([8, windows[7]])
})

describe('the files', () => {
  test('carry their totals on after a restart, and are rebuilt the same', async () => {
    const home = process.env.DENSITY_HOME
    await recorded(home, HISTORY)
    await recorded(home, [...HISTORY, ...times(12, i => shell(`job${i}`)).flat()])
    const paths = ['windows/s.jsonl', 'shadow/s.jsonl'].map(name => join(home, name))
    const written = paths.map(jsonLines)
    expect(written[0].at(-1)).toMatchObject({
      v: 1,
      sessionId: 's',
      windowId: written[0][0].windowId,
      requests: 20,
      entries: 1,
      closed: false,
    })
    for (const path of paths) rmSync(path)
    expect(cli(['rebuild']).out).toBe('rebuilt 1 session(s)\n')
    expect(paths.map(jsonLines)).toEqual(written)
  })

  test("go to ledgerDir, where Density's lines are still read and survive a rebuild", async () => {
    const ledgerDir = scratch()
    const old = {
      windowId: 'abc',
      sessionId: 's',
      openedAt: 1,
      at: 2,
      requests: 3,
      entries: 2,
      entrySaved: 700,
      recallTokens: 50,
    }
    writeFileSync(join(ledgerDir, 's.jsonl'), `${JSON.stringify({ ...old, requests: 1 })}\n${JSON.stringify(old)}\n`)
    writeFileSync(join(process.env.DENSITY_HOME, 'strategies.yml'), `ledgerDir: ${ledgerDir}`)
    expect(JSON.parse(cli(['stats', '--json']).out).sessions).toMatchObject([
      { id: 's', requests: 3, saved: { net: 650 } },
    ])
    await recorded(process.env.DENSITY_HOME, HISTORY, { ledgerDir })
    cli(['rebuild', 's'])
    expect(jsonLines(join(ledgerDir, 's.jsonl'))[1]).toEqual(old)
    expect(cli(['stats', 's']).out).toMatch(/^s +7 /m)
  })

  test('of the mirror are written only if it is on', async () => {
    const [off, on] = [scratch(), scratch()]
    await recorded(off, HISTORY)
    await recorded(on, HISTORY, { mirror: true })
    const [actual, raw] = ['actual', 'raw'].map(name => readFileSync(join(on, `mirror/s.${name}.txt`), 'utf8'))
    expect([existsSync(join(off, 'mirror')), actual.includes('[统计]'), raw.includes(serviceLog())]).toEqual([
      false,
      true,
      true,
    ])
  })
})

test('stats says when there is nothing, and refuses an unknown session', () => {
  expect(cli(['stats']).out).toContain('No session')
  expect([cli(['stats', 'nobody']).status, cli(['rebuild', 'nobody']).status]).toEqual([2, 2])
})
