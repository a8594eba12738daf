import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { afterEach, expect, test, vi } from 'vitest'
import { cachingOf } from '../../src/hosts/dsh/caching.js'
import { bootDsh } from '../support/dsh-in-process.js'
import { scratch, storedRequests } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { output } from '../support/sessions.js'
import { times } from '../support/texts.js'

const MODEL = 'claude-opus-5-5'

afterEach(() => vi.unstubAllEnvs())

/** DSH with its own adapter for other providers, and one route of it. */
async function withRoute(profile) {
  vi.stubEnv('GATEWAY_KEY', 'k')
  const host = await bootDsh()
  const models = [{ id: MODEL, contextWindow: 200_000, maxTokens: 1000 }]
  await host.mount('dsh-settings-file', { path: join(scratch(), 'settings.yaml'), watch: false })
  await host.mount('dsh-llm-pi-ai', {
    providers: { gateway: { api: 'anthropic-messages', apiKeyEnv: 'GATEWAY_KEY', models, ...profile } },
  })
  return host
}

test.each([
  [{}, '', '{"type":"ephemeral"}', 1.25],
  [{ cacheRetention: 'long' }, '', '{"type":"ephemeral","ttl":"1h"}', 2],
  [{}, 'long', '{"type":"ephemeral","ttl":"1h"}', 2],
  [{ cacheRetention: 'short' }, 'long', '{"type":"ephemeral"}', 1.25],
  [{ cacheRetention: 'none' }, '', undefined, 1],
])(
  'with %j and PI_CACHE_RETENTION=%s, prices are those of the cache that DSH asks for',
  async (profile, variable, marker, uncached) => {
    vi.stubEnv('PI_CACHE_RETENTION', variable)
    const { url, received } = await scriptedServer((_, response) => void response.writeHead(400).end('{}'))
    const host = await withRoute({ baseURL: url, ...profile })
    const agent = await host.start('s', {}, { agentOptions: { provider: 'gateway', model: MODEL } })
    agent.followup({
      id: randomUUID(),
      role: 'user',
      content: [{ type: 'text', text: 'Go.' }],
      source: { kind: 'user' },
    })
    await agent.whenIdle()
    expect(/"cache_control":(\{.*?\})/.exec(received[0].raw)?.[1]).toBe(marker)
    expect(storedRequests()[0].prices).toMatchObject({ cached: marker ? 0.05 : 1, uncached })
  },
)

// No agent is started, so nothing is sent.
test("a route to DeepSeek is known by its base URL, whatever its own and its model's names", async () => {
  const { ctx } = await withRoute({ baseURL: 'https://api.deepseek.com/anthropic' })
  await vi.waitFor(() => expect(cachingOf(ctx, 'gateway', MODEL)).toEqual({ servedBy: 'deepseek' }))
})

test.each([
  [['off', 'high'], { reasoningEffort: 'off', maxTokens: 300 }],
  [['low', 'high'], { reasoningEffort: 'low', maxTokens: 4300 }],
])('a model with the efforts %j is asked for a summary with %j', async (efforts, asked) => {
  const reasoning = { efforts: efforts.map(id => ({ id, name: id })) }
  const host = await bootDsh({ config: { extends: 'paper' }, reasoning })
  await host.turn(await host.start(), 'Go.', ...times(6, n => host.emit(output(`job${n}`))))
  expect(host.sideCalls).toMatchObject([asked])
})
