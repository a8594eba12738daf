import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { request } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { CHAT_REPLY, RECALL, startProxy } from '../support/proxy.js'
import { scriptedServer } from '../support/server.js'
import { step, user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const HANDSHAKE = { connection: 'Upgrade', upgrade: 'websocket', 'sec-websocket-key': 'a2V5' }
const ACCEPTED =
  'HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: yes'
const REFUSAL = 'no key '.repeat(100_000)

/** An upstream that greets in the packet of its acceptance and then echoes, unless the path tells it otherwise. */
async function echoing(options) {
  const { url, server } = await scriptedServer(() => CHAT_REPLY)
  const handshakes = []
  server.on('upgrade', ({ url: path, headers }, socket) => {
    onTestFinished(() => socket.destroy())
    handshakes.push({ path, headers, closed: new Promise(resolve => socket.on('close', resolve)) })
    socket.on('error', () => undefined)
    if (path.endsWith('/drop')) socket.destroy()
    else if (path.endsWith('/refuse'))
      socket.end(`HTTP/1.1 401 No\r\nContent-Length: ${REFUSAL.length}\r\n\r\n${REFUSAL}`)
    else socket.pipe(socket).write(`${ACCEPTED}\r\n\r\nhello`)
  })
  return { handshakes, proxy: await startProxy(`${url}/api`, options) }
}

async function connect({ url }, headers = {}) {
  const call = request(`${url}/v1/responses?model=m`, { headers: { ...HANDSHAKE, ...headers } }).end()
  const [reply, socket, head] = await once(call, 'upgrade')
  socket.unshift(head)
  return { reply, socket }
}

test('a WebSocket passes byte for byte both ways, and the proxy says once that it is not compressed', async () => {
  const { proxy, handshakes } = await echoing()
  const frames = randomBytes(3_000_000)
  for (const _ of [1, 2]) {
    const { reply, socket } = await connect(proxy, { authorization: 'Bearer k', 'x-density-session': 's' })
    expect(reply.headers['sec-websocket-accept']).toBe('yes')
    expect((await buffer(socket.end(frames))).equals(Buffer.concat([Buffer.from('hello'), frames]))).toBe(true)
  }
  expect(handshakes[0]).toMatchObject({
    path: '/api/v1/responses?model=m',
    headers: { ...HANDSHAKE, authorization: 'Bearer k' },
  })
  expect(handshakes[0].headers).not.toHaveProperty('x-density-session')
  expect(await proxy.stop()).toBe(0)
  expect(proxy.said.match(/WebSocket.*neither compressed nor counted/g)).toHaveLength(1)
})

test('a handshake is let in like any request, and a refusal or a failure upstream reaches the client', async () => {
  const token = 'a-token-of-the-proxy'
  const { proxy, handshakes } = await echoing({ env: { DENSITY_PROXY_TOKEN: token } })
  const known = { ...HANDSHAKE, 'x-density-token': token }
  const status = async (path, headers) => (await proxy.raw(path, undefined, headers)).status
  expect([
    await status('/v1/responses', HANDSHAKE),
    await status('/v1/responses', { ...known, origin: 'http://other.test' }),
    await status('/v1/../responses', known),
    await status('/density/health', HANDSHAKE),
    handshakes.length,
  ]).toEqual([401, 403, 400, 400, 0])
  expect(await proxy.raw('/refuse', undefined, known)).toMatchObject({ status: 401, text: REFUSAL })
  expect(await status('/drop', known)).toBe(502)
})

test('a client that breaks off ends the upstream’s side, and a shutdown ends those that stay open', async () => {
  const { proxy, handshakes } = await echoing({ args: ['--drain', '0.2'] })
  ;(await connect(proxy)).socket.resetAndDestroy()
  await handshakes[0].closed
  const { socket } = await connect(proxy)
  const closed = once(socket.resume(), 'close')
  expect(await proxy.stop()).toBe(0)
  await Promise.all([closed, handshakes[1].closed])
  expect(proxy.said).toContain('1 request(s) were cut off')
})

test('a request that offers another upgrade is rewritten like any other', async () => {
  const { url, received } = await scriptedServer(() => CHAT_REPLY)
  const proxy = await startProxy(url)
  const body = JSON.stringify({ tools: [RECALL], messages: [user('Go.'), ...step('bash', {}, serviceLog(3000))] })
  const offer = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': 'AAMAAABk' }
  for (const _ of [1, 2]) expect((await proxy.raw('/v1/chat/completions', body, offer)).status).toBe(200)
  expect(received.map(({ raw, headers }) => [raw.includes('[统计]'), headers.upgrade])).toEqual([
    [true, undefined],
    [true, undefined],
  ])
})
