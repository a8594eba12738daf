import { describe, expect, test } from 'vitest'
import { EndpointModel } from '../../src/models/endpoint.js'
import { fieldsFor, mannerFor } from '../../src/models/manner.js'
import { statedPause } from '../../src/models/retry-after.js'
import { scriptedServer } from '../support/server.js'

const QUESTION = { system: 'Be brief.', prompt: 'What happened?', maxTokens: 300, deadlineMs: 20_000 }
const reply = (content, finish_reason = 'stop', more = {}) => ({
  choices: [{ message: { content, ...more }, finish_reason }],
  usage: { prompt_tokens: 900, completion_tokens: 20 },
})
const refuse = (response, status, error, headers = {}) =>
  void response.writeHead(status, headers).end(JSON.stringify({ error }))

async function served(script, { path = '', ...endpoint } = {}, env = {}) {
  const { url, received } = await scriptedServer((call, response) => script(call, response, received.length))
  const model = new EndpointModel({ url: url + path, name: 'small', ...endpoint }, env)
  return { received, ask: (more = {}) => model.complete({ ...QUESTION, ...more }) }
}

// These only work out a request, and send none.
test.each([
  ['https://api.deepseek.com', undefined, '/v1/chat/completions'],
  ['https://api.deepseek.com/v1/', 'openai', '/v1/chat/completions'],
  ['https://api.deepseek.com/beta', 'openai', '/beta/chat/completions'],
  ['https://api.deepseek.com/anthropic', 'anthropic', '/anthropic/v1/messages'],
  ['https://api.deepseek.com/anthropic', undefined, '/anthropic/v1/messages'],
  ['https://api.deepseek.com/anthropic/v1', 'anthropic', '/anthropic/v1/messages'],
  ['https://api.deepseek.com/anthropic/v1/messages', 'anthropic', '/anthropic/v1/messages'],
])('at %s (%s), DeepSeek is asked at %s not to think, under any name', (url, api, path) => {
  const manner = mannerFor({ url, api, name: 'claude-opus-5-5' })
  expect([manner.urls[0], fieldsFor(manner, 300)]).toEqual([
    `https://api.deepseek.com${path}`,
    { max_tokens: 300, thinking: { type: 'disabled' } },
  ])
})

test.each([
  ['o4-mini', 'openai', { max_completion_tokens: 4300, reasoning_effort: 'low' }],
  ['openai/gpt-5.6', 'openai', { max_completion_tokens: 4300, reasoning_effort: 'low' }],
  ['claude-opus-5-5', 'anthropic', { max_tokens: 4300, output_config: { effort: 'low' } }],
  ['claude-sonnet-5', 'openai', { max_tokens: 4300 }],
  ['deepseek-v4-pro', 'openai', { max_tokens: 4300 }],
  ['claude-haiku-4-5', 'anthropic', { max_tokens: 300 }],
])('behind any gateway, %s (%s) is sent %j', async (name, api, fields) => {
  const { ask, received } = await served(() => reply('Fine.'), { name, api })
  await ask()
  const { model, messages, system, ...rest } = received[0].body
  expect(rest).toEqual(fields)
})

test("a limit among the user's own fields is the only one that is sent", async () => {
  const { ask, received } = await served(() => reply('Fine.'), { body: { max_completion_tokens: 900 } })
  await ask()
  expect(Object.entries(received[0].body).filter(([key]) => key.startsWith('max'))).toEqual([
    ['max_completion_tokens', 900],
  ])
})

describe('a wrong guess is corrected, once for all later questions:', () => {
  const done = { content: [{ type: 'text', text: 'Fine.' }], stop_reason: 'end_turn' }
  test.each([
    [
      'a model that turns out to reason',
      {},
      ({ body }) => (body.max_tokens < 1000 ? reply('', 'length', { reasoning_content: 'Hm' }) : reply('Fine.')),
    ],
    [
      'one that thinks in blocks',
      { api: 'anthropic' },
      ({ body }) => (body.max_tokens < 1000 ? { content: [{ type: 'thinking' }], stop_reason: 'max_tokens' } : done),
    ],
    [
      'the name of the limit',
      {},
      ({ body }, response) =>
        body.max_tokens ? refuse(response, 400, { message: "Use 'max_completion_tokens' instead." }) : reply('Fine.'),
    ],
    [
      'an effort that is not supported',
      { name: 'o1-mini' },
      ({ body }, response) =>
        body.reasoning_effort ? refuse(response, 400, { param: 'reasoning_effort' }) : reply('Fine.'),
    ],
    [
      'a base URL that has no version below it',
      { api: 'anthropic', path: '/gateway' },
      ({ path }, response) => (path === '/gateway/messages' ? done : refuse(response, 404, {})),
    ],
  ])('%s', async (_, endpoint, script) => {
    const { ask, received } = await served(script, endpoint)
    expect([await ask(), await ask()]).toMatchObject(Array(2).fill({ text: 'Fine.', finished: true }))
    expect(received).toHaveLength(3)
  })
})

test('a reply that reasoning cut off is counted with the one that followed it', async () => {
  const { ask } = await served((_, __, nth) => (nth === 1 ? reply('<think>Hm', 'length') : reply('Fine.')))
  expect((await ask()).tokens).toBe(1840)
})

describe('retry-after', () => {
  test.each([
    [{ 'retry-after': '2' }, 2000],
    [{ 'retry-after': '2', 'retry-after-ms': '1500' }, 1500],
    [{ 'retry-after': 'Thu, 01 Jan 2026 00:00:07 GMT' }, 7000],
    [{ 'retry-after': 'Wed, 31 Dec 2025 00:00:00 GMT' }, 0],
    [{ 'retry-after': 'soon' }, undefined],
    [{}, undefined],
  ])('%j is a pause of %s ms', (headers, ms) => {
    expect(statedPause(new Headers(headers), Date.UTC(2026, 0, 1))).toBe(ms)
  })

  test('is waited for, and then the question is asked again', async () => {
    let opensAt
    const { ask, received } = await served((_, response) => {
      opensAt ??= performance.now() + 900
      return performance.now() < opensAt ? refuse(response, 429, {}, { 'retry-after': '1' }) : reply('Fine.')
    })
    expect([(await ask()).text, received.length]).toEqual(['Fine.', 2])
  })

  test('beyond the deadline fails at once, and holds for the next question too', async () => {
    const { ask, received } = await served((_, response) =>
      refuse(response, 429, { code: 'rate_limit_exceeded' }, { 'retry-after': '600' }),
    )
    await expect(ask()).rejects.toThrow(
      /status 429 \(rate_limit_exceeded\), and a wait of \d+ s would pass the deadline/,
    )
    await expect(ask()).rejects.toThrow('would pass the deadline')
    expect(received).toHaveLength(1)
  })

  test('is followed only a few times', async () => {
    const { ask, received } = await served((_, response) => refuse(response, 503, {}, { 'retry-after': '0' }))
    await expect(ask()).rejects.toThrow('status 503')
    expect(received).toHaveLength(4)
  })
})

test('an error gives its code, but neither its message nor the key', async () => {
  const error = { code: 'bad_secret', type: 'authentication_error', message: 'What happened?' }
  const { ask, received } = await served(
    (_, response) => refuse(response, 401, error),
    { keyEnv: 'K' },
    { K: 'secret' },
  )
  await expect(ask()).rejects.toThrow(/answered with status 401 \(authentication_error\)$/)
  expect(received).toHaveLength(1)
})

test('content that comes as a list is read as its text', async () => {
  const { ask } = await served(() => reply([{ type: 'thinking' }, { type: 'text', text: 'Fine.' }]))
  expect((await ask()).text).toBe('Fine.')
})
