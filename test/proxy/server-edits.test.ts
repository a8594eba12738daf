import { describe, expect, test } from 'vitest'
import { cli } from '../support/cli.js'
import { sse, startProxy } from '../support/proxy.js'
import { scriptedServer } from '../support/server.js'
import { output, user } from '../support/sessions.js'
import { Agent } from '../support/signing.js'
import { serviceLog } from '../support/texts.js'

const log = name => serviceLog(150, { 70: `ERROR ${name} is full` }).replaceAll('items', name)
const use = (id, content, name = 'bash') => [
  { role: 'assistant', content: [{ type: 'tool_use', id, name, input: {} }] },
  { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] },
]
const clearing = more => ({ context_management: { edits: [{ type: 'clear_tool_uses_20250919', ...more }] } })
const cleared = count => ({
  context_management: { applied_edits: [{ type: 'clear_tool_uses_20250919', cleared_tool_uses: count }] },
})

/** Sends each request as a model of its own, to an upstream that streams the `end` given with it. Returns their ledgers. */
async function ledgersOf(requests, args = []) {
  const { url, received } = await scriptedServer((_, response) => {
    const { end } = requests[received.length - 1]
    const events = [
      { type: 'message_start', message: { usage: { input_tokens: 2000, iterations: null } } },
      { type: 'message_delta', usage: { output_tokens: 5 }, ...end },
    ]
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(sse(events))
  })
  const proxy = await startProxy(url, { args })
  for (const [nth, { history, body }] of requests.entries()) {
    const { tools } = new Agent()
    const messages = [user(`Task ${nth}.`), ...history]
    await proxy.raw('/v1/messages', JSON.stringify({ model: `claude-opus-4-${nth}`, tools, messages, ...body }))
  }
  await proxy.stop()
  const windows = JSON.parse(cli(['stats', '--json']).out).sessions.map(({ epoch }) => epoch)
  return { received, windows: windows.sort((a, b) => a.model.localeCompare(b.model)) }
}

describe('a client that has the provider clear old results', () => {
  const [disk, queue] = [use('a', log('disk'), 'sh'), use('b', log('queue'))]
  const history = [...disk, ...queue]

  test('is credited with no saving on those that were cleared', async () => {
    const { windows } = await ledgersOf([
      { history: queue },
      { history: disk },
      { history, body: clearing(), end: cleared(1) },
      { history, body: clearing({ exclude_tools: ['sh'] }), end: cleared(1) },
      { history, body: clearing(), end: cleared(2) },
      { history, body: clearing(), end: { context_management: { applied_edits: [] } } },
    ])
    const [onQueue, onDisk, ...saved] = windows.map(({ grossSaved }) => grossSaved)
    expect(Math.min(onQueue, onDisk)).toBeGreaterThan(2000)
    expect(saved).toEqual([onQueue, onDisk, 0, onQueue + onDisk])
    expect([windows[2].netSaved, windows[2].billSaved]).toEqual([windows[0].netSaved, windows[0].billSaved])
    expect(windows[4].baselineTokens).toBeLessThan(100)
  })

  test('nor on those that would have been cleared without us', async () => {
    const edit = { trigger: { type: 'input_tokens', value: 3000 }, keep: { type: 'tool_uses', value: 1 } }
    const { windows } = await ledgersOf([
      { history: queue },
      { history },
      { history, body: clearing(edit) },
      { history, body: clearing({ ...edit, clear_at_least: { type: 'input_tokens', value: 50_000 } }) },
    ])
    const [onQueue, onBoth, ...saved] = windows.map(({ grossSaved }) => grossSaved)
    expect(saved[0]).toBeLessThan(onQueue)
    expect(saved[1]).toBe(onBoth)
  })

  test('gets no pointer to a result that may go', async () => {
    const twice = [...use('a', output('report')), ...use('b', output('report'))]
    const { received } = await ledgersOf([{ history: twice }, { history: twice, body: clearing() }])
    expect(received.map(({ body }) => body.messages.at(-1).content[0].content === output('report'))).toEqual([
      false,
      true,
    ])
  })
})

test('nothing is saved on what stands before the provider’s own compaction', async () => {
  const block = [{ role: 'assistant', content: [{ type: 'compaction', content: 'So far, so good.' }] }, user('Go on.')]
  const after = [...block, ...use('b', log('queue'))]
  const { windows } = await ledgersOf([{ history: after }, { history: [...use('a', log('disk')), ...after] }])
  expect(windows[0].grossSaved).toBeGreaterThan(2000)
  expect(windows[1].grossSaved).toBe(windows[0].grossSaved)
})

test('usage includes a compaction’s tokens, and the context is as large as the model’s last pass', async () => {
  const iterations = [
    { type: 'message', input_tokens: 100, cache_read_input_tokens: 3000, output_tokens: 10 },
    { type: 'message', input_tokens: 500, cache_read_input_tokens: 3500, output_tokens: 20 },
    { type: 'compaction', input_tokens: 70, cache_creation_input_tokens: 30, output_tokens: 400 },
  ]
  const usage = { input_tokens: 600, cache_read_input_tokens: 6500, output_tokens: 30, iterations }
  const { windows } = await ledgersOf([{ history: [], end: { usage } }], ['--context-window', '10000'])
  expect(windows[0]).toMatchObject({
    usage: { input: 7200, cacheRead: 6500, cacheWrite: 30, output: 430 },
    pressurePeak: 0.5,
  })
})
