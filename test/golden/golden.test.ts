import { createHash } from 'node:crypto'
import { expect, test } from 'vitest'
import { startBridge } from '../support/bridge.js'
import { Golden } from '../support/golden.js'
import { markerIn, testGuard } from '../support/guard.js'
import { CHAT_REPLY, RECALL, startProxy } from '../support/proxy.js'
import { scratch } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { step, user } from '../support/sessions.js'
import {
  compactedFrom,
  inAnthropicShape,
  inGptmeShape,
  inResponsesShape,
  prefixesOf,
  SUMMARY,
  story,
} from '../support/story.js'
import { recordsJson, serviceLog } from '../support/texts.js'

const model = { complete: async () => ({ text: 'The reports were in order.', finished: true }) }
const same = history => history

test.each([
  ['recommended', { settings: { prices: 'none' } }],
  ['chinese', { opening: '看看这个商店。数据库端口必须一直是 5433。', route: { trigger: 5000 } }],
  ['cards', { settings: { surface: true }, format: 'anthropic' }],
  ['paper', { settings: { extends: 'paper' } }],
  ['density', { settings: { extends: 'density' } }],
  ['shadow', { settings: { mode: 'shadow' } }],
  ['no-recall', { settings: { prices: 'none' }, canRecall: false }],
])('the library sends and stores what is on record: %s', async (name, given) => {
  const { settings, opening, route, format = 'chat', canRecall } = given
  const shaped = format === 'chat' ? same : inAnthropicShape
  const [golden, history] = [new Golden(), story(opening)]
  const guard = await testGuard({ home: process.env.DENSITY_HOME, settings, services: { model } })
  const session = guard.session('s', { canRecall })
  const send = async (messages, from = session) => {
    const prepared = await from.prepare(shaped(messages), { format, model: 'claude-sonnet-4', ...route })
    golden.request(prepared.messages, shaped(messages), { tools: prepared.tools.length })
    return JSON.stringify(prepared.messages)
  }

  let sent = ''
  for (const messages of prefixesOf(history)) sent = await send(messages)
  golden.note(await session.recall({ marker: sent.includes('#density-') ? markerIn(sent) : '', lines: '2-3' }))
  await session.reportUsage(CHAT_REPLY.usage)
  await send([...history, user('A question on the side.')], guard.session('fork', { parent: 's', canRecall }))
  await send(history.slice(0, 12))
  await send(history)
  const [hidden, kept] = [history.slice(1, -4), history.slice(-4)].map(shaped)
  golden.note(await session.compacted({ format, hidden, kept, summary: SUMMARY }))
  await send(compactedFrom(history))
  for (const callId of ['a', 'b', 'a'])
    golden.note((await session.compress({ tool: 'bash', text: recordsJson(12), callId })).text)
  await send([...compactedFrom(history), ...step('bash', {}, recordsJson(12), 'a')])
  await guard.close()
  await golden.match(`library-${name}`)
})

test.each([
  ['chat', '/v1/chat/completions', 'messages', same, RECALL],
  ['anthropic', '/v1/messages', 'messages', inAnthropicShape, { name: 'density_recall' }],
  ['responses', '/v1/responses', 'input', inResponsesShape, { type: 'function', name: 'density_recall' }],
])('the proxy sends and stores what is on record: %s', async (name, path, field, shaped, tool) => {
  const [golden, history] = [new Golden(), story()]
  const upstream = await scriptedServer(() => ({}))
  const proxy = await startProxy(upstream.url, { cwd: scratch({ 'strategies.yml': 'prices: none' }) })
  const tools = await proxy.mcp()
  golden.note(await tools.anchor({ action: 'add', content: 'Look at the shop' }))
  const after = compactedFrom(history)
  for (const messages of [...prefixesOf(history), after, [...after, user('Next.')]]) {
    const body = JSON.stringify({ model: 'claude-sonnet-4', [field]: shaped(messages), tools: [tool] }, null, 1)
    await proxy.raw(path, body, { authorization: 'Bearer key-a', 'x-density-session': 's' })
    const { raw, body: sent } = upstream.received.at(-1)
    golden.request(sent[field], shaped(messages), { bytes: createHash('sha256').update(raw).digest('hex') })
  }
  golden.note(await tools.recall({ marker: markerIn(upstream.received[5].raw), query: 'part-7' }))
  expect(await proxy.stop()).toBe(0)
  await golden.match(`proxy-${name}`)
})

test.each([
  ['recommended', { prices: 'none' }],
  ['lazy', { extends: 'density' }],
])('the bridge sends and stores what is on record: %s', async (name, settings) => {
  const [golden, history] = [new Golden(), inGptmeShape(story())]
  const bridge = await startBridge({ hello: { settings } })
  golden.note((await bridge.send('tools')).ok)
  let keep = 0
  for (const { length } of prefixesOf(history)) {
    golden.note(await bridge.prepare(keep, history.slice(keep, length), { toolSyntax: 'markdown' }))
    keep = length
  }
  const resumed = [
    { role: 'system', content: 'Previous conversation resumed from a summary' },
    { role: 'assistant', content: SUMMARY },
    ...inGptmeShape([user('Next.'), ...step('bash', {}, serviceLog(60), 'last')]),
  ]
  golden.note(await bridge.prepare(1, resumed))
  await bridge.send('usage', { usage: CHAT_REPLY.usage })
  golden.note((await bridge.send('command', { name: 'density', line: 'status' })).ok)
  await bridge.end()
  await golden.match(`bridge-${name}`)
})
