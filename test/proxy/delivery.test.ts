import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { Agent, createServer, request } from 'node:http'
import { createServer as createTlsServer } from 'node:https'
import { join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test, vi } from 'vitest'
import { deliver, Undelivered } from '../../src/hosts/proxy/delivery.js'
import { startProxy } from '../support/proxy.js'
import { scratch } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { times } from '../support/texts.js'

const LARGE = Buffer.alloc(16e6)

/** The proxy, before an upstream that need not read a request before it answers. */
async function before(scheme, answer) {
  const cwd = scratch()
  const sign = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test'
  if (scheme === 'https')
    execFileSync('openssl', [...sign.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'], { cwd, stdio: 'pipe' })
  const read = name => readFileSync(join(cwd, name))
  const server =
    scheme === 'https' ? createTlsServer({ key: read('key'), cert: read('cert') }, answer) : createServer(answer)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const env = scheme === 'https' ? { NODE_EXTRA_CA_CERTS: join(cwd, 'cert') } : {}
  return startProxy(`${scheme}://127.0.0.1:${server.address().port}`, { env })
}

test.each(['http', 'https'])(
  'over %s, a refusal that comes before the body was read reaches the client whole',
  async scheme => {
    const proxy = await before(scheme, ({ url, socket }, response) => {
      const status = Number(url.slice(1))
      if (status === 200) response.end()
      else
        response.writeHead(status, { connection: 'close', 'retry-after': '3' }).end('not now', () => socket.destroy())
    })
    for (const [nth, status] of times(8, () => [401, 413, 429])
      .flat()
      .entries()) {
      // Every other one goes on a kept-alive connection.
      if (nth % 2) await proxy.raw('/200')
      expect(await proxy.raw(`/${status}`, LARGE)).toMatchObject({
        status,
        text: 'not now',
        headers: { 'retry-after': '3' },
      })
    }
  },
)

/** A server with a kept-alive connection, and a way to make a call on it from this very thread. */
async function keptAlive() {
  const { url, server, received } = await scriptedServer(() => ({}))
  const agent = new Agent({ keepAlive: true })
  onTestFinished(() => agent.destroy())
  const post = body =>
    deliver(request(url, { method: 'POST', agent, headers: { 'content-length': body.length } }), body)
  await text(await post(Buffer.from('first')))
  await vi.waitUntil(() => Object.keys(agent.freeSockets).length > 0)
  return { server, received, post }
}

test.each([
  ['small', Buffer.from('second')],
  ['large', LARGE],
])('a %s body, on a connection that closed while the thread was busy, is known to be undelivered', async (_, body) => {
  const { server, received, post } = await keptAlive()
  server.closeIdleConnections()
  await expect(post(body)).rejects.toBeInstanceOf(Undelivered)
  expect(received.map(({ raw }) => raw)).toEqual(['first'])
})

test.each([
  ['a small request', 'POST', Buffer.from('small')],
  ['a large request', 'POST', LARGE],
  ['a GET', 'GET', undefined],
  ['a POST without a body', 'POST', undefined],
])('%s is answered, and served once, though the kept-alive connection has died unseen', async (_, method, body) => {
  const served = []
  const proxy = await before('http', (request, response) => {
    const { socket } = request
    if (socket.isDead) return void socket.resetAndDestroy()
    request.resume().on('end', () => {
      socket.isDead = true
      served.push(request.url)
      response.end('fine')
    })
  })
  await proxy.raw('/first')
  expect(await proxy.raw('/second', body, {}, method)).toMatchObject({ status: 200, text: 'fine' })
  expect(served).toEqual(['/first', '/second'])
})

test('a request that the upstream read on a kept-alive connection, and then dropped, is not sent again', async () => {
  const ports = new Set()
  const { url, received } = await scriptedServer(({ raw }, response) => {
    ports.add(response.socket.remotePort)
    return raw === 'first' ? {} : void response.destroy()
  })
  const proxy = await startProxy(url)
  const statuses = [(await proxy.raw('/v1/files', 'first')).status, (await proxy.raw('/v1/files', 'second')).status]
  expect([statuses, received.map(({ raw }) => raw), ports.size]).toEqual([[200, 502], ['first', 'second'], 1])
})
