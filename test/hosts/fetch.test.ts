import { once } from 'node:events'
import { expect, test, vi } from 'vitest'
import { markerIn } from '../support/guard.js'
import { CHAT_REPLY, RECALL, sse } from '../support/proxy.js'
import { scriptedServer } from '../support/server.js'
import { answer, chores, results, step, testSession, user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const HISTORY = [user('Go.'), ...step('bash', {}, serviceLog())]
const bodyOf = (messages = HISTORY, tools = [RECALL]) => JSON.stringify({ model: 'gpt', messages, tools })
const post = (body = bodyOf(), more = {}) => ({ method: 'POST', body, ...more })

async function through(script = () => CHAT_REPLY) {
  const [server, session] = [await scriptedServer(script), await testSession()]
  return { ...server, chat: `${server.url}/v1/chat/completions?v=1`, session, fetch: session.fetch() }
}

test.each([
  ['text', url => [url, post()]],
  [
    'bytes, with their length',
    url => [new URL(url), post(Buffer.from(bodyOf()), { headers: { 'content-length': `${bodyOf().length}` } })],
  ],
  ['a Request', url => [new Request(url, post())]],
])('a body given as %s is rewritten, its usage is booked, and its marker recalls', async (_, argumentsOf) => {
  const { chat, fetch, received, session } = await through()
  const response = await fetch(...argumentsOf(chat))
  expect([await response.json(), response.url]).toEqual([CHAT_REPLY, chat])
  expect((await session.snapshot()).epoch).toMatchObject({ entries: 1, usage: { input: 900, cacheRead: 600 } })
  const marker = markerIn(results(received[0].body.messages)[0])
  expect((await session.recall({ marker, lines: '77' })).text).toContain('09:01:16Z')
})

test.each([
  ['another route', ['https://api.test/v1/embeddings', post()]],
  ['a GET', ['https://api.test/v1/responses']],
  ['a body that is no JSON', ['https://api.test/v1/chat/completions', post('{')]],
  ['a form', ['https://api.test/v1/messages', post(new FormData())]],
  [
    'a signed request',
    ['https://api.test/v1/chat/completions', post(bodyOf(), { headers: { authorization: 'AWS4-HMAC-SHA256 x' } })],
  ],
])('%s passes with the same arguments and the same response', async (_, [input, init]) => {
  const response = new Response('{}')
  const inner = vi.fn(async () => response)
  expect(await (await testSession()).fetch(inner)(input, init)).toBe(response)
  expect(inner.mock.calls[0][1]).toBe(init)
})

test('without the recall tool no line is left out, and the session says why', async () => {
  const { chat, fetch, received, session } = await through()
  await fetch(chat, post(bodyOf(HISTORY, [])))
  expect(received[0].raw).toBe(bodyOf(HISTORY, []))
  expect((await session.snapshot()).status.off[0].cause).toContain('no density_recall tool')
})

test('each piece of a stream arrives before the next is sent, and a reader that stops ends the connection', async () => {
  const { promise: upstream, resolve } = withResolvers()
  const { chat, fetch, session } = await through((_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(sse([{ choices: [] }]))
    resolve(response)
  })
  const reader = (await fetch(chat, post())).body.getReader()
  const next = async () => Buffer.from((await reader.read()).value).toString()
  expect(await next()).toBe(sse([{ choices: [] }]))
  ;(await upstream).write(sse([CHAT_REPLY]))
  expect(await next()).toBe(sse([CHAT_REPLY]))
  await Promise.all([once(await upstream, 'close'), reader.cancel()])
  expect((await session.snapshot()).epoch.usage.input).toBe(900)
})

function withResolvers() {
  const both = {}
  both.promise = new Promise(resolve => Object.assign(both, { resolve }))
  return both
}

test("an abort, a provider's error and a failure to connect reach the caller as they are", async () => {
  const { chat, fetch, received } = await through((_, response) => {
    if (received.length === 1) response.writeHead(429, { 'retry-after': '3' }).end('Slow down.')
    else response.writeHead(200, { 'content-type': 'text/event-stream' }).write(': waiting\n\n')
  })
  const refused = await fetch(chat, post())
  expect([refused.status, refused.headers.get('retry-after'), await refused.text()]).toEqual([429, '3', 'Slow down.'])
  const controller = new AbortController()
  const text = (await fetch(chat, post(bodyOf(), { signal: controller.signal }))).text()
  controller.abort()
  await expect(text).rejects.toMatchObject({ name: 'AbortError' })
  await expect(fetch(new Request(chat, post(bodyOf(), { signal: controller.signal })))).rejects.toMatchObject({
    name: 'AbortError',
  })
  const error = new TypeError('fetch failed')
  await expect((await testSession()).fetch(() => Promise.reject(error))(chat, post())).rejects.toBe(error)
})

test("a compaction is told from the requests, and the user's words are carried over it", async () => {
  const { chat, fetch, received } = await through()
  const RULE = 'Never touch the billing folder.'
  await fetch(chat, post(bodyOf([user(RULE), ...chores(6), answer('Done.'), user('Go on.')])))
  await fetch(chat, post(bodyOf([user('Name this chat.')], [])))
  await fetch(chat, post(bodyOf([user('Summary of the conversation so far: some chores were done.')])))
  expect(received.map(({ raw }) => raw.includes(RULE))).toEqual([true, false, true])
})

test('handing an SDK the method itself is refused with the cure', async () => {
  const session = await testSession()
  expect(() => session.fetch('https://api.test', {})).toThrow('with the brackets')
})

test("a result in Anthropic's thread passes, and the session says how to have it rewritten", async () => {
  const { url, fetch, received, session } = await through()
  const messages = [user([{ type: 'tool_result', tool_use_id: 'c1', content: serviceLog() }])]
  const body = JSON.stringify({ model: 'claude', thread: { type: 'continue' }, messages })
  await fetch(`${url}/v1/messages`, post(body))
  const { on, off } = (await session.snapshot()).status
  expect([received[0].raw, on.includes('entry rewrites'), off[0].cure]).toEqual([
    body,
    false,
    expect.stringContaining('thread: false'),
  ])
})

test('a conversation with no tools at all is guarded too', async () => {
  const { chat, fetch, received } = await through()
  const RULE = 'Never touch the billing folder.'
  await fetch(chat, post(bodyOf([user(RULE), answer('Done.'), user('Go on.')], [])))
  await fetch(chat, post(bodyOf([user('Summary of the conversation so far: some chores were done.')], [])))
  expect(received[1].raw).toContain(RULE)
})
