import { expect, test } from 'vitest'
import { MESSAGE_TOKENS } from '../../src/core/base/tokens/counter.js'
import { estimateTokens } from '../../src/core/base/tokens/estimate.js'
import { fullText } from '../../src/core/contract/item.js'
import { chat } from '../../src/formats/messages/chat.js'
import { cli } from '../support/cli.js'
import { markerIn, testGuard } from '../support/guard.js'
import { CHAT_REPLY, startProxy } from '../support/proxy.js'
import { scratch, storedEvents } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { answer, cacheBreaks, chores, isStub, requestsOf, results, shell, user } from '../support/sessions.js'
import { times } from '../support/texts.js'
import { watcher } from '../support/watcher.js'

const ROUTE = { format: 'chat', model: 'claude-opus-4-5' }
const STEPS = 24
const run = name => [user('Go.'), ...times(STEPS, n => shell(`${name}${n}`, 40)).flat()]
const upTo = (history, steps) => history.slice(0, 1 + 2 * steps)

/** The bill of requests under a cache that keeps every start of every request. */
function billOf(requests) {
  const cache = new Set()
  let bill = 0
  for (const { messages, tools } of requests) {
    const schema = tools.map(tool => estimateTokens(JSON.stringify([tool.function])))
    const sizes = [...schema, ...messages.map(one => MESSAGE_TOKENS + estimateTokens(fullText(chat.read(one)[0])))]
    let start = ''
    for (const [nth, part] of [...tools, ...messages].entries()) {
      start += JSON.stringify(part)
      bill += sizes[nth] * (cache.has(start) ? 0.1 : 1.25)
      cache.add(start)
    }
  }
  return bill
}

function expectTrueSaving({ saved }, given, sent) {
  const [before, after] = [billOf(given.map(messages => ({ messages, tools: [] }))), billOf(sent)]
  expect(saved.billRatio).toBeCloseTo(1 - after / before, 2)
}

test.each([2, 3])(
  '%i conversations that take turns in one session get the requests that each would get alone, over restarts too',
  async count => {
    const [home, runs] = [scratch(), times(count, n => run('abcde'[n]))]
    const [given, sent] = [[], []]
    let guard
    for (let steps = 1; steps <= STEPS; steps++) {
      if (steps % 7 === 1) {
        await guard?.close()
        guard = await testGuard({ home })
      }
      for (const history of runs) {
        given.push(upTo(history, steps))
        sent.push(await guard.session('s').prepare(given.at(-1), ROUTE))
      }
    }
    for (const [nth, history] of runs.entries()) {
      const [alone, own] = [(await testGuard()).session(), sent.filter((_, index) => index % count === nth)]
      // The first run's first request is the session's, and a later run's has an answer behind it.
      if (nth > 0) await alone.prepare(upTo(history, 0), ROUTE)
      for (const [index, request] of own.entries())
        expect(request).toEqual(await alone.prepare(upTo(history, index + 1), ROUTE))
      expect(cacheBreaks(own)).toBeGreaterThan(0)
    }
    expectTrueSaving(await guard.session('s').snapshot(), given, sent)
  },
)

test.each([
  ['has a history of its own', () => [user('Find a title.')], {}],
  ['adds a question to the history', history => [...history, user('Sum it up.')], {}],
  ['adds a whole exchange', history => [...history, user('Sum it up.'), answer('No.'), user('Do.')], {}],
  ['goes to another model', history => history, { model: 'claude-haiku-4-5' }],
])('a side request that %s costs the conversation neither its cache nor its age', async (_, sideOf, route) => {
  const { seen, options } = watcher()
  const [session, history] = [(await testGuard(options)).session(), [user('Go.'), ...chores(6)]]
  const told = []
  for (let steps = 0; steps <= 6; steps++) {
    await session.prepare(upTo(history, steps), ROUTE)
    told.push([seen.at(-1).cached, seen.at(-1).requests])
    await session.prepare(sideOf(upTo(history, steps)), { ...ROUTE, ...route })
  }
  expect(told).toEqual(times(7, steps => [Math.max(0, 2 * steps - 1), steps]))
})

test("one conversation's requests do not keep another's cache warm, nor count as its own", async () => {
  const { seen, clock, options } = watcher()
  const session = (await testGuard(options)).session()
  const [idle, busy] = [3, 9].map(count => [user('Go.'), ...chores(count)])
  await requestsOf(session, upTo(idle, 2), ROUTE)
  for (let steps = 1; steps <= 9; steps++) {
    clock.seconds += 60
    await session.prepare(upTo(busy, steps), ROUTE)
  }
  await session.prepare(idle, ROUTE)
  expect(seen.slice(-2)).toMatchObject([
    { cached: 17, requests: 9 },
    { cached: 0, requests: 3 },
  ])
})

test('a conversation keeps its age over a compaction', async () => {
  const { seen, options } = watcher()
  const session = (await testGuard(options)).session()
  await requestsOf(session, [user('Go.'), ...chores(6)], ROUTE)
  await session.compacted()
  await requestsOf(session, [user('Work went on.'), ...chores(1)], ROUTE)
  expect(seen.slice(-2)).toMatchObject([
    { cached: 0, requests: 7 },
    { cached: 1, requests: 8 },
  ])
})

test('a conversation that lags behind another with the same results neither gets nor undoes its edits', async () => {
  const [ahead, session] = [run('a'), (await testGuard()).session()]
  const behind = [user('Go again.'), ...ahead.slice(1)]
  const given = times(STEPS - 3, n => [upTo(ahead, n + 4), upTo(behind, n + 1)]).flat()
  const sent = []
  for (const messages of given) sent.push(await session.prepare(messages, ROUTE))
  const breaks = [0, 1].map(side => cacheBreaks(sent.filter((_, nth) => nth % 2 === side)))
  expect(breaks.map(count => count >= 1 && count <= 3)).toEqual([true, true])
  expectTrueSaving(await session.snapshot(), given, sent)
})

test('a side request with only the start of the history leaves the edits of the whole as they were', async () => {
  const [session, history] = [(await testGuard()).session(), upTo(run('a'), 9)]
  const first = await session.prepare(history, ROUTE)
  expect(results((await session.prepare(upTo(history, 2), ROUTE)).messages).some(isStub)).toBe(false)
  const next = await session.prepare([...history, ...chores(1)], ROUTE)
  expect([results(first.messages).filter(isStub).length, cacheBreaks([first, next])]).toEqual([4, 0])
})

test('a text that is forgotten loses its stub in a conversation that is silent, too', async () => {
  const [home, history] = [process.env.DENSITY_HOME, upTo(run('a'), 9)]
  const before = await testGuard({ home })
  const [stub] = results((await before.session('s').prepare(history, ROUTE)).messages)
  await before.session('s').prepare(upTo(history, 1), ROUTE)
  await before.close()
  expect(cli(['forget', markerIn(stub)]).status).toBe(0)
  const { messages } = await (await testGuard({ home })).session('s').prepare(history, ROUTE)
  expect(results(messages).slice(0, 2).map(isStub)).toEqual([false, true])
})

test('behind the proxy, going back to an earlier conversation is no compaction', async () => {
  const proxy = await startProxy((await scriptedServer(() => CHAT_REPLY)).url)
  const runs = ['The port must be 5433.', 'Never touch the billing table.'].map(rule => [user(rule), ...chores(4)])
  for (let steps = 0; steps <= 4; steps++)
    for (const history of runs) await proxy.chat(upTo(history, steps), { session: 's' })
  await proxy.stop()
  const types = storedEvents().map(({ type }) => type)
  expect(types.filter(type => /request-sent|compacted|warning/.test(type))).toEqual(times(10, () => 'request-sent'))
})

test("behind the proxy, a usage that comes after another conversation's request is held against its own", async () => {
  let [arrived, release] = []
  const [hasArrived, released] = [new Promise(done => (arrived = done)), new Promise(done => (release = done))]
  const { url, received } = await scriptedServer(async () => {
    if (received.length > 1) return {}
    arrived()
    await released
    return { usage: { prompt_tokens: 9000 } }
  })
  const args = ['--context-window', '12000']
  const [proxy, long, short] = [await startProxy(url, { args }), upTo(run('a'), 1), run('b')]
  const slow = proxy.chat([...long, answer('Well?'), user('Read this. '.repeat(2800))])
  await hasArrived
  await proxy.chat(upTo(short, 0))
  release()
  await slow
  await proxy.stop()
  // Held against the short request, the usage would pass for 9,000 unseen tokens, and bring pressure.
  const again = await startProxy(url, { args })
  for (let steps = 1; steps <= 7; steps++) await again.chat(upTo(short, steps))
  expect(received.at(-1).body.messages).toEqual(upTo(short, 7))
})
