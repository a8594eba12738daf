import { readFileSync } from 'node:fs'
import Anthropic from '@anthropic-ai/sdk'
import OpenAI from 'openai'
import { expect, test } from 'vitest'
import { cli } from '../support/cli.js'
import { markerIn } from '../support/guard.js'
import { startProxy } from '../support/proxy.js'
import { filesBelow } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { isStub, output, user } from '../support/sessions.js'
import { signedSession } from '../support/signing.js'
import { serviceLog, times } from '../support/texts.js'

const log = name => serviceLog(150, { 70: `ERROR ${name} is full` }).replaceAll('items', name)
const ledgers = () => JSON.parse(cli(['stats', '--json']).out).sessions
/** Ledgers and metrics trail the reply, and are derived from the rest. */
const stored = () =>
  filesBelow(process.env.DENSITY_HOME)
    .filter(path => /[/\\](?:events|roots|archive)[/\\]/.test(path))
    .map(path => [path, readFileSync(path, 'utf8')])

test('count_tokens counts what the request will hold, passes the signature check, and stores nothing', async () => {
  const { agent, proxy, url, received, refusals } = await signedSession()
  await agent.turn(log('disk'), log('queue'))
  await proxy.stop()
  agent.proxy = await startProxy(url)
  const before = stored()
  const { model, tools, history: messages } = agent
  const counts = []
  for (const apiKey of ['key-a', 'key-b']) {
    const client = new Anthropic({ baseURL: agent.proxy.url, apiKey, defaultHeaders: { 'x-session-id': 'one' } })
    counts.push((await client.beta.messages.countTokens({ model, tools, messages })).input_tokens)
  }
  expect(stored()).toEqual(before)
  const { usage } = (await agent.send()).body
  expect(counts).toEqual([usage.input_tokens, usage.input_tokens])
  expect(received.at(-2).body.messages).toEqual(received.at(-1).body.messages)
  expect([usage.input_tokens < log('disk').length, refusals()]).toEqual([true, 0])
  expect((await agent.proxy.raw('/density/metrics')).text).toContain('requests_total{api="count",status="200"} 2')
  expect(ledgers().map(({ requests }) => requests)).toEqual([3])
})

test('a count of a summary has the guard’s notice, and is not taken for a compaction', async () => {
  const { agent, last, refusals } = await signedSession({ history: [user('The port must always be 5433.')] })
  await agent.turn(log('disk'), 'ok')
  await agent.with({ history: [user('Summary: the shop was checked.')] }).send('/v1/messages/count_tokens')
  expect(last().raw).toContain('5433')
  await agent.turn('ok')
  expect([last().raw.includes('Premise'), refusals(), ledgers()[0].compactions]).toEqual([false, 0, 0])
})

async function responses() {
  const { url, received } = await scriptedServer(() => ({ output: [], usage: { input_tokens: 500, output_tokens: 3 } }))
  const proxy = await startProxy(url)
  const client = apiKey => new OpenAI({ baseURL: `${proxy.url}/v1`, apiKey, defaultHeaders: { session_id: 's' } })
  const outputs = () => received.at(-1).body.input.flatMap(item => item.output ?? [])
  return { proxy, client, outputs }
}

const tools = [{ type: 'function', name: 'density_recall' }]
const pair = (id, text) => [
  { type: 'function_call', call_id: id, name: 'bash', arguments: `{"command": "report ${id}"}` },
  { type: 'function_call_output', call_id: id, output: text },
]
const OLD = [user('Go.'), ...times(7, n => pair(`c${n}`, n < 6 ? output(`job${n}`) : log('disk'))).flat()]

test('input_tokens has the stubs that the request will get, and leaves them for it to make', async () => {
  const { client, outputs } = await responses()
  await client('key-a').responses.inputTokens.count({ model: 'gpt', input: OLD, tools })
  const counted = outputs()
  expect([isStub(counted[0]), stored()]).toEqual([true, []])
  await client('key-a').responses.create({ model: 'gpt', input: OLD, tools })
  expect(outputs()).toEqual(counted)
})

test('a compaction, which names no tools, gets its conversation’s rewrites; its markers hold, and it is not booked', async () => {
  const { proxy, client, outputs } = await responses()
  const input = [...OLD, ...pair('new', log('queue'))]
  await client('key-a').responses.create({ model: 'gpt', input: OLD, tools })
  const sent = outputs()
  await client('key-a').responses.create({ model: 'gpt', input: 'Find a title.' })
  await client('key-a').responses.compact({ model: 'gpt', input })
  const compacted = outputs()
  expect(compacted).toEqual([...sent, expect.stringContaining('[统计]')])
  expect((await (await proxy.mcp()).recall({ marker: markerIn(compacted.at(-1)) })).isError).toBe(false)
  await client('key-a').responses.create({ model: 'gpt', input, tools })
  expect(outputs()).toEqual(compacted)
  await proxy.stop()
  expect(
    ledgers()
      .map(({ requests, epoch }) => [requests, epoch.usage.input])
      .sort(),
  ).toEqual([
    [1, 500],
    [2, 1000],
  ])
})

test('a compaction that is the first call of a refreshed login repeats what was sent', async () => {
  const { proxy, client, outputs } = await responses()
  await client('key-a').responses.create({ model: 'gpt', input: OLD, tools })
  const sent = outputs()
  await client('key-b').responses.compact({ model: 'gpt', input: [...OLD, ...pair('new', 'ok')] })
  expect(outputs()).toEqual([...sent, 'ok'])
  expect((await (await proxy.mcp('key-b')).recall({ marker: markerIn(sent[0]) })).isError).toBe(false)
})
