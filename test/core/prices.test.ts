import { describe, expect, test } from 'vitest'
import { startEngine } from '../../src/compose.js'
import { pricesFor } from '../../src/core/base/cost.js'
import { openSession } from '../../src/hosts/library/session.js'
import { testGuard } from '../support/guard.js'
import { CHAT_REPLY, RECALL, sse, startProxy } from '../support/proxy.js'
import { storedRequests } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { chores, output, user } from '../support/sessions.js'
import { times } from '../support/texts.js'
import { watcher } from '../support/watcher.js'

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400]
const row = ({ cached, uncached, cacheSeconds }) => [cached, uncached, cacheSeconds]
const marked = (text, ttl) => [{ type: 'text', text, cache_control: { type: 'ephemeral', ...(ttl && { ttl }) } }]

test.each([
  [{ model: 'claude-opus-5-5' }, [0.05, 1.25, 300]],
  [{ model: 'us.anthropic.claude-sonnet-5-6-20261221-v1:0', cacheTtl: '1h' }, [0.05, 2, HOUR]],
  [{ provider: 'openrouter', model: 'anthropic/claude-fable-5.1' }, [0.025, 1.25, 300]],
  [{ model: 'claude-mythos-5-2', cacheTtl: '1h' }, [0.025, 2, HOUR]],
  [{ model: 'claude-fable-5' }, [0.1, 1.25, 300]],
  [{ model: 'claude-opus-5-20260601' }, [0.1, 1.25, 300]],
  [{ model: 'claude-haiku-5-5' }, [0.1, 1.25, 300]],
  [{ model: 'claude-3-opus-20240229' }, [0.1, 1.25, 300]],
  [{ model: 'claude-opus-5-5', cacheTtl: 'none' }, [1, 1, undefined]],
  [{ model: 'deepseek-flash', cacheTtl: '1h' }, [0.02, 1, DAY]],
  [{ model: 'deepseek-v4-pro' }, [0.033, 1, DAY]],
  [{ provider: 'deepseek', model: 'claude-sonnet-5-5' }, [0.02, 1, DAY]],
  [{ provider: 'anthropic', servedBy: 'deepseek', model: 'claude-opus-5-5' }, [0.033, 1, DAY]],
  [{ model: 'gpt-5.6' }, [0.1, 1.25, DAY]],
  [{ model: 'gpt-6.1', cacheTtl: '12h' }, [0.1, 2.5, DAY]],
  [{ provider: 'anthropic', model: 'gpt-5.5' }, [0.1, 1, DAY]],
  [{ model: 'openai/gpt-4.1', cacheTtl: 'in_memory' }, [0.25, 1, HOUR]],
  [{ model: 'gpt-4o-mini' }, [0.5, 1, DAY]],
  [{ model: 'o3' }, [0.25, 1, DAY]],
  [{ model: 'house-alias', cacheTtl: '1h' }, [0.1, 2, HOUR]],
  [{ model: 'gpt-oss-120b' }, [0.1, 1.25, 1800]],
  [{}, [0.1, 1.25, 1800]],
])('auto prices %j at %j', (route, prices) => {
  expect(row(pricesFor('auto', route))).toEqual(prices)
})

test('a named table holds whatever the model and the request say', () => {
  const route = { model: 'claude-opus-5-5', cacheTtl: '12h' }
  expect(['anthropic', 'anthropic-1h', 'openai', 'deepseek'].map(name => row(pricesFor(name, route)))).toEqual([
    [0.1, 1.25, 300],
    [0.1, 2, HOUR],
    [0.1, 1.25, 1800],
    [0.02, 1, DAY],
  ])
})

describe('in the library', () => {
  const OPUS = { format: 'anthropic', model: 'claude-opus-4-5' }
  const written = (short, long) => ({
    input_tokens: 1,
    cache_creation: { ephemeral_5m_input_tokens: short, ephemeral_1h_input_tokens: long },
  })

  test.each([
    ['nothing says how long the cache lasts', {}, false],
    ['a marker asks for an hour', { ttl: '1h' }, true],
    ['the caller says so', { route: { cacheTtl: '1h' } }, true],
    ['the usage shows an hour', { usage: written(0, 900) }, true],
    ['the usage shows that only the start is kept for an hour', { usage: written(20, 900) }, false],
    ['a marker asks for five minutes, whatever an earlier usage showed', { ttl: '5m', usage: written(0, 900) }, false],
  ])('a pause of ten minutes, where %s', async (_, { ttl, route, usage }, isWarm) => {
    const { seen, clock, options } = watcher()
    const session = (await testGuard(options)).session()
    await session.prepare([user(marked('Go.', ttl))], { ...OPUS, ...route })
    await session.reportUsage(usage)
    clock.seconds += 10 * MINUTE
    const history = [user('Go.'), { role: 'assistant', content: 'Done.' }, user(marked('More.', ttl))]
    await session.prepare(history, { ...OPUS, ...route })
    expect(seen.at(-1)).toMatchObject({ cached: isWarm ? 1 : 0, prices: { uncached: isWarm ? 2 : 1.25 } })
  })

  test('a cache lasts as long as the request that wrote it asked, not as the next one does', async () => {
    const { seen, clock, options } = watcher()
    const session = (await testGuard(options)).session()
    const history = [user('Go.'), ...chores(2)]
    for (const [length, cacheTtl] of [
      [1, '5m'],
      [3, '1h'],
      [5, '5m'],
    ]) {
      await session.prepare(history.slice(0, length), { ...OPUS, format: 'chat', cacheTtl })
      clock.seconds += 10 * MINUTE
    }
    expect(seen.map(({ cached }) => cached)).toEqual([0, 0, 3])
  })

  test('a lifetime that no provider knows is refused', async () => {
    const session = (await testGuard()).session()
    await expect(session.prepare([user('Go.')], { ...OPUS, cacheTtl: '2h' })).rejects.toThrow(
      /"cacheTtl" must be one of 5m, 1h/,
    )
  })
})

describe('in the proxy', () => {
  test('prices follow what each request says of its cache', async () => {
    const proxy = await startProxy((await scriptedServer(() => CHAT_REPLY)).url)
    const [claude, gpt] = [
      { model: 'claude-opus-5-5', messages: [user('Go.')] },
      { model: 'gpt-5.6', input: [user('Go.')] },
    ]
    const inResult = { type: 'tool_result', tool_use_id: 'c', content: marked('ok', '1h') }
    const breakpoint = [{ type: 'input_text', text: 'Go.', prompt_cache_breakpoint: { mode: 'explicit' } }]
    const explicit = { prompt_cache_options: { mode: 'explicit' } }
    const cases = [
      ['messages', claude, [0.05, 1.25, 300]],
      ['messages', { ...claude, cache_control: { type: 'ephemeral', ttl: '1h' } }, [0.05, 2, HOUR]],
      ['messages', { ...claude, system: marked('Be brief.', '1h') }, [0.05, 2, HOUR]],
      ['messages', { ...claude, messages: [user([inResult])] }, [0.05, 2, HOUR]],
      [
        'messages',
        { ...claude, system: marked('Be brief.', '1h'), messages: [user(marked('Go.'))] },
        [0.05, 1.25, 300],
      ],
      ['chat/completions', { ...claude, messages: [user(marked('Go.', '1h'))] }, [0.05, 2, HOUR]],
      ['responses', { ...gpt, prompt_cache_options: { ttl: '12h' } }, [0.1, 2.5, DAY]],
      ['responses', { ...gpt, ...explicit }, [1, 1, undefined]],
      ['responses', { ...gpt, ...explicit, input: [user(breakpoint)] }, [0.1, 1.25, DAY]],
      ['responses', { ...gpt, model: 'gpt-5.1', prompt_cache_retention: 'in_memory' }, [0.1, 1, HOUR]],
    ]
    for (const [path, body] of cases) await proxy.raw(`/v1/${path}`, JSON.stringify(body), { 'x-density-session': 's' })
    await proxy.stop()
    expect(storedRequests().map(({ prices }) => row(prices))).toEqual(cases.map(([, , prices]) => prices))
  })

  test('the split of a streamed usage sets the prices of the next request, and is no metric', async () => {
    const usage = { input_tokens: 5, cache_creation: { ephemeral_5m_input_tokens: 0, ephemeral_1h_input_tokens: 9 } }
    const { url } = await scriptedServer((_, response) => {
      response.setHeader('content-type', 'text/event-stream').end(sse([{ type: 'message_start', message: { usage } }]))
    })
    const send = async () => {
      const proxy = await startProxy(url)
      await proxy.raw('/v1/messages', JSON.stringify({ model: 'claude-opus-4-5', messages: [user('Go.')] }))
      expect((await proxy.raw('/density/metrics')).text).not.toContain('cacheTtl')
      await proxy.stop()
    }
    await send()
    await send()
    expect(storedRequests().map(({ prices }) => prices.uncached)).toEqual([1.25, 2])
  })

  // A rewriter only reads the upstream's URL, and sends nothing.
  test.each([
    ['https://api.deepseek.com/anthropic', [0.033, 1, DAY], true],
    ['https://deepseek.com.example/anthropic', [0.05, 1.25, 300], false],
  ])('before %s, a Claude name has the prices %j, and signed history is pruned: %s', async (url, prices, isPruned) => {
    const engine = await startEngine({ configFile: false }, { preset: 'recommended' })
    const signed = { type: 'thinking', thinking: 'Hm.', signature: 's' }
    const steps = times(9, n => [
      {
        role: 'assistant',
        content: [signed, { type: 'tool_use', id: `c${n}`, name: 'bash', input: { command: `job ${n}` } }],
      },
      user([{ type: 'tool_result', tool_use_id: `c${n}`, content: output(`job${n}`) }]),
    ])
    const body = { model: 'claude-opus-5-5', tools: [RECALL.function], messages: [user('Go.'), ...steps.flat()] }
    const echo = async (_, init) => new Response(init.body)
    const reply = await openSession(engine, 's', {}).fetch(echo)(`${url}/v1/messages`, {
      method: 'POST',
      body: JSON.stringify(body),
    })
    const sent = await reply.text()
    await engine.close()
    expect([row(storedRequests()[0].prices), sent.includes('[stub]')]).toEqual([prices, isPruned])
  })
})
