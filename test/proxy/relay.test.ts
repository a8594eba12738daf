import { once } from 'node:events'
import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import OpenAI from 'openai'
import { expect, test, vi } from 'vitest'
import { splice } from '../../src/hosts/proxy/splice.js'
import { cli } from '../support/cli.js'
import { CHAT_REPLY, RECALL, sse, startProxy } from '../support/proxy.js'
import { scriptedServer } from '../support/server.js'
import { step, user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const CHAT = '/v1/chat/completions'
const STREAM = { 'content-type': 'text/event-stream' }
const chunk = content => sse([{ choices: [{ index: 0, delta: { content } }] }])
const streamFrom = ({ url }) =>
  new OpenAI({ baseURL: `${url}/v1`, apiKey: 'k', maxRetries: 0 }).chat.completions.create({
    model: 'm',
    messages: [user('Hi')],
    stream: true,
  })

async function through(script, options) {
  const upstream = await scriptedServer(script)
  return { ...upstream, proxy: await startProxy(`${upstream.url}${options?.base ?? ''}`, options) }
}

test('a request that is not changed goes out as the bytes that came in, on any path', async () => {
  const { proxy, received } = await through(() => CHAT_REPLY, { base: '/api/?api-version=7' })
  const bodies = [
    ' { "seed" : 9007199254740993, "messages":[ {"role":"user","content":"\\u4f60"} ] }\n',
    '{"messages": [',
    '{"messages": [7]}',
  ]
  for (const body of bodies)
    await proxy.raw(`${CHAT}?beta=true`, body, { 'x-unknown': 'kept', 'x-density-session': 's' })
  await proxy.raw('/v1/models')
  expect(received.map(({ raw }) => raw)).toEqual([...bodies, ''])
  expect(received.map(({ path }) => path).slice(2)).toEqual([
    `/api${CHAT}?beta=true&api-version=7`,
    '/api/v1/models?api-version=7',
  ])
  expect(received[0].headers).toMatchObject({ 'x-unknown': 'kept' })
  expect(received[0].headers).not.toHaveProperty('x-density-session')
})

test('a request that is changed keeps every other byte, in the changed message too, also if it came compressed', async () => {
  const { proxy, received } = await through(() => CHAT_REPLY)
  const [call] = step('bash', {}, '', 'c1')
  const around = content =>
    `{"temperature": 1.0, "seed":9007199254740993,"logit_bias":{"9":1,"1":2},"messages":[{"role":"user","content":"\\u4f60 ]"},${JSON.stringify(call)},{"x":1e2, "role":"tool","tool_call_id":"c1","content":[{"n":0.10,"type":"text","text":${JSON.stringify(content)}}]}],"tools":${JSON.stringify([RECALL])}}`
  await proxy.raw(CHAT, around(serviceLog()))
  await proxy.raw(CHAT, gzipSync(around(serviceLog())), { 'content-encoding': 'gzip' })
  const rewrite = received[0].body.messages[2].content[0].text
  expect(rewrite).toContain('[统计]')
  expect(received.map(({ raw }) => raw)).toEqual([around(rewrite), around(rewrite)])
})

test('splicing gives the new value, whatever the JSON and its spacing', () => {
  const edit = fc.constantFrom('keep', 'drop', 'change', 'insert')
  const message = fc.tuple(fc.dictionary(fc.string(), fc.jsonValue({ maxDepth: 2, stringUnit: 'binary' })), edit)
  const property = fc.property(fc.array(message), fc.jsonValue(), fc.nat(2), (edits, value, indent) => {
    const source = Buffer.from(JSON.stringify({ a: '"\\', list: edits.map(([fields]) => fields), z: [] }, null, indent))
    const before = JSON.parse(source)
    const elements = edits.flatMap(
      ([, what], index) =>
        ({
          keep: [{ index }],
          drop: [],
          change: [{ index, patch: { fields: { content: { value } } } }],
          insert: [{ value: { value } }, { index }],
        })[what],
    )
    const list = before.list.flatMap(
      (old, nth) =>
        ({ keep: [old], drop: [], change: [{ ...old, content: value }], insert: [{ value }, old] })[edits[nth][1]],
    )
    const spliced = splice(source, { fields: { list: { elements } } })
    expect(JSON.parse(spliced)).toEqual(JSON.parse(JSON.stringify({ ...before, list })))
  })
  fc.assert(property)
})

test('status, retry headers and bytes of a reply are relayed, and nothing is retried', async () => {
  const error = gzipSync('{"error": {"message": "slow down"}}')
  const headers = {
    'retry-after': '7',
    'x-should-retry': 'true',
    'content-encoding': 'gzip',
    'set-cookie': ['a=1', 'b=2'],
  }
  const { proxy, received } = await through((_, response) => void response.writeHead(429, headers).end(error))
  expect(await proxy.chat([user('Hi')])).toMatchObject({ status: 429, headers, bytes: error })
  expect(received).toHaveLength(1)
})

test('a reply streams through before it ends, and a client that hangs up cancels the upstream call', async () => {
  let closed
  const { proxy } = await through((_, response) => {
    closed = once(response, 'close')
    response.writeHead(200, STREAM).write(chunk('first'))
  })
  for await (const part of await streamFrom(proxy)) {
    expect(part.choices[0].delta.content).toBe('first')
    break
  }
  await closed
})

test('a client that hangs up before the first byte cancels the upstream call too', async () => {
  const stop = new AbortController()
  let closed
  const { proxy } = await through((_, response) => {
    closed = once(response, 'close')
    stop.abort()
  })
  await expect(
    fetch(proxy.url + CHAT, { method: 'POST', body: '{"messages": []}', signal: stop.signal }),
  ).rejects.toThrow()
  await closed
})

test('an upstream that breaks off breaks the reply off, and one that drops the call gives a 502', async () => {
  const { proxy, received } = await through(({ body }, response) => {
    if (body.messages.length === 0) response.destroy()
    else response.writeHead(200, STREAM).write(chunk('half'), () => response.destroy())
  })
  await expect(proxy.chat([user('Hi')])).rejects.toThrow('aborted')
  expect(await proxy.chat([])).toMatchObject({ status: 502, text: expect.stringContaining('ECONNRESET') })
  expect(received).toHaveLength(2)
})

test('another Host or Origin, a climbing path and a body over the limit never reach the upstream', async () => {
  const { proxy, received } = await through(() => CHAT_REPLY, { args: ['--max-body', '1'] })
  const large = 'x'.repeat(1024 * 1024 + 1)
  const replies = [
    await proxy.raw(CHAT, '{}', { host: 'rebound.example' }),
    await proxy.raw('/density/mcp', '{}', { origin: 'https://page.example' }),
    await proxy.raw('/v1/%2e%2e/admin'),
    await proxy.raw(CHAT, large),
    await proxy.raw(CHAT, large, { 'transfer-encoding': 'chunked' }),
    await proxy.raw(CHAT, gzipSync(large), { 'content-encoding': 'gzip' }),
  ]
  expect([replies.map(({ status }) => status), received]).toEqual([[403, 403, 400, 413, 413, 413], []])
})

test('any address but loopback needs a token, which is checked and not passed on', async () => {
  const refused = cli(['proxy', '--upstream', 'http://127.0.0.1:1', '--host', '0.0.0.0'])
  expect(refused).toMatchObject({ status: 2, err: expect.stringContaining('DENSITY_PROXY_TOKEN') })
  const token = 'a-token-of-enough-length'
  const { proxy, received } = await through(() => CHAT_REPLY, { env: { DENSITY_PROXY_TOKEN: token } })
  const statusWith = async (path, given) =>
    (await proxy.raw(path, undefined, { host: 'proxy.internal', 'x-density-token': given })).status
  const tries = [
    ['/v1/models', 'wrong'],
    ['/density/metrics', ''],
    ['/density/health', ''],
    ['/v1/models', token],
  ]
  expect(await Promise.all(tries.map(pair => statusWith(...pair)))).toEqual([401, 401, 200, 200])
  expect(JSON.stringify(received)).not.toContain(token)
})

test('a shutdown lets the stream in hand finish, and takes no new call', async () => {
  let finish
  const { proxy } = await through((_, response) => {
    response.writeHead(200, STREAM).write(chunk('first'))
    finish = () => response.end(`${chunk('last')}data: [DONE]\n\n`)
  })
  const stream = await streamFrom(proxy)
  const stopped = proxy.stop()
  await vi.waitUntil(
    () =>
      proxy.raw('/density/health').then(
        () => false,
        () => true,
      ),
    { timeout: 20_000 },
  )
  finish()
  const parts = []
  for await (const part of stream) parts.push(part.choices[0].delta.content)
  expect([parts, await stopped]).toEqual([['first', 'last'], 0])
})
