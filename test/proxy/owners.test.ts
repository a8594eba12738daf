import { createHash } from 'node:crypto'
import { expect, test } from 'vitest'
import { Owners } from '../../src/hosts/proxy/owners.js'
import { cli } from '../support/cli.js'
import { markerIn } from '../support/guard.js'
import { CHAT_REPLY, RECALL, startProxy } from '../support/proxy.js'
import { scriptedServer } from '../support/server.js'
import { step, user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const REAL = 'sk-proj-4f9Qx27LmZp0a81Bv6Tn'
const ownerOf = (headers, url = '/') => new Owners([], () => undefined).of({ headers, url })

test.each([
  ...[
    'ocp-apim-subscription-key',
    'apikey',
    'x-portkey-api-key',
    'cf-aig-authorization',
    'cf-access-client-secret',
    'helicone-auth',
    'x-auth-token',
    'x-goog-iap-jwt-assertion',
  ].map(name => [name, key => [{ [name]: key }]]),
  ['a parameter', key => [{}, `/?api-version=1&subscription-key=${key}`]],
  ['a cookie', key => [{ cookie: `theme=dark; session=${key}` }]],
])('a key in %s sets its caller apart, also beside a placeholder', (_, sent) => {
  const withPlaceholder = ([headers, url]) => [{ ...headers, authorization: 'Bearer unused' }, url]
  const callers = [sent('one'), sent('two'), [{}]]
  expect(new Set([...callers, ...callers.map(withPlaceholder)].map(caller => ownerOf(...caller))).size).toBe(6)
  expect(ownerOf(...sent('one'))).toBe(ownerOf({ authorization: 'Bearer one' }))
})

test.each([[[]], [['short']], [[REAL]]])(
  'the owner of the keys %j is the one that releases stored, whatever changes by request or by client',
  keys => {
    const digest = createHash('sha256').update(JSON.stringify(['density-guard owner', ...keys]))
    const passing = {
      'idempotency-key': 'a1',
      'x-request-id': 'a2',
      'x-csrf-token': 'a3',
      'x-cache-key': 'a4',
      'x-max-tokens': '9',
      'x-density-token': 'the token of the proxy',
      'proxy-authorization': 'Basic a5',
      'x-stainless-package-version': '6.1.0',
      'mcp-session-id': 'a6',
      'user-agent': 'sdk/2',
      cookie: '__cf_bm=a7; _cfuvid=a8',
    }
    const headers = keys.length > 0 ? { 'x-api-key': keys[0] } : {}
    const stored = `proxy-${digest.digest('hex').slice(0, 24)}`
    expect([ownerOf(headers), ownerOf({ ...headers, ...passing }, '/?beta=true')]).toEqual([stored, stored])
  },
)

/** Sends a log with the first headers, and says for each set of headers whether MCP gives it back. */
async function whoReads(callers, args) {
  const { url, received } = await scriptedServer(() => CHAT_REPLY)
  const proxy = await startProxy(url, { args })
  const messages = [user('Go.'), ...step('bash', {}, serviceLog())]
  await proxy.raw('/v1/chat/completions', JSON.stringify({ model: 'gpt', messages, tools: [RECALL] }), callers[0])
  const reads = []
  for (const headers of callers) {
    const params = { name: 'density_recall', arguments: { marker: markerIn(received[0].raw) } }
    const { text } = await proxy.raw(
      '/density/mcp',
      JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }),
      {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        ...headers,
      },
    )
    reads.push(text.includes('/items/7 '))
  }
  await proxy.stop()
  return { reads, said: proxy.said }
}

test("MCP gives an original to its gateway's key alone, and the proxy says that callers without one share", async () => {
  const { reads, said } = await whoReads([{ 'x-gateway-key': 'one' }, { 'x-gateway-key': 'two' }, {}, {}])
  expect([reads, said.match(/has no key.*--key-header/g)?.length]).toEqual([[true, false, false, false], 1])
})

test("a provider's key is its owner whatever comes with it, which is said once, until that header is named", async () => {
  const authorization = `Bearer ${REAL}`
  const callers = [{ authorization, 'x-team-key': 'one' }, { authorization, 'x-team-key': 'two' }, { authorization }]
  const { reads, said } = await whoReads(callers)
  expect([reads, said.match(/--key-header x-team-key/g)?.length]).toEqual([[true, true, true], 1])
  expect(
    (
      await whoReads(
        callers.toReversed().map(headers => ({ 'x-team-key': 'three', ...headers })),
        ['--key-header', 'X-Team-Key'],
      )
    ).reads,
  ).toEqual([true, false, false])
})

test('--key-header refuses what is no name, without repeating it', () => {
  const { status, err } = cli(['proxy', '--upstream', 'http://127.0.0.1:1', '--key-header', 'x-tenant: hunter2'])
  expect([status, err.includes('name of a header'), err.includes('hunter2')]).toEqual([2, true, false])
})

test.each([
  ['its marker', marker => [marker]],
  ['a pattern', () => ['--pattern', 'items/7 ']],
  ['its session', () => ['--session', 'chat']],
])("no answer tells a caller of another key's original, before or after %s is forgotten", async (_, target) => {
  const { url, received } = await scriptedServer(() => CHAT_REPLY)
  const proxy = await startProxy(url)
  const send = async (key, log) => {
    await proxy.chat([user('Go.'), ...step('bash', {}, log)], { key, session: key === 'key-a' ? 'chat' : 'mine' })
    return markerIn(received.at(-1).raw)
  }
  const own = await send('key-b', serviceLog().replaceAll('items', 'parts'))
  const theirs = `#density-${createHash('sha256').update(serviceLog()).digest('hex').slice(0, 8)}`
  const near = theirs.replace(/.$/, digit => (digit === '0' ? '1' : '0'))
  const { recall, anchor } = await proxy.mcp('key-b')
  const answers = () =>
    Promise.all([
      ...[theirs, near, theirs.slice(0, -1), 'all', own].flatMap(marker =>
        [{}, { query: 'items/7' }, { pattern: 'items/\\d', count: true }].map(more => recall({ marker, ...more })),
      ),
      anchor({ action: 'list' }),
    ])
  const before = await answers()
  expect(await send('key-a', serviceLog())).toBe(theirs)
  expect(await answers()).toEqual(before)
  expect(cli(['forget', ...target(theirs)]).status).toBe(0)
  expect(await answers()).toEqual(before)
})
