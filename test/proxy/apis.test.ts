import { readFileSync } from 'node:fs'
import { gzipSync } from 'node:zlib'
import Anthropic from '@anthropic-ai/sdk'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js'
import OpenAI from 'openai'
import { describe, expect, test } from 'vitest'
import { BIN, cli } from '../support/cli.js'
import { markerIn } from '../support/guard.js'
import { CHAT_REPLY, RECALL, sse, startProxy, toolsOf } from '../support/proxy.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { answer, chores, code, isStub, output, results, shell, step, user } from '../support/sessions.js'
import { numbered, recordsJson, serviceLog, times } from '../support/texts.js'

const KEY = 'sk-secret-0123456789'
const LOG = serviceLog(150, { 70: 'ERROR disk is full' })
const ledgers = () => JSON.parse(cli(['stats', '--json']).out).sessions
const streaming = events => (_, response) =>
  void response.writeHead(200, { 'content-type': 'text/event-stream' }).end(sse(events))

async function through(script = () => CHAT_REPLY, options = {}) {
  const { url, received } = await scriptedServer(script)
  const proxy = await startProxy(url, options)
  const last = () => received.at(-1).body
  return { proxy, received, last, openai: new OpenAI({ baseURL: `${proxy.url}/v1`, apiKey: KEY, maxRetries: 0 }) }
}

test('Chat Completions: a result is rewritten and recalled by its key alone, usage is counted, and no key is stored', async () => {
  const headers = { 'content-type': 'application/json', 'content-encoding': 'gzip' }
  const { proxy, openai, last } = await through(
    (_, response) => void response.writeHead(200, headers).end(gzipSync(JSON.stringify(CHAT_REPLY))),
  )
  const reply = await openai.chat.completions.create({
    model: 'gpt',
    messages: [user('Check.'), ...step('bash', {}, LOG)],
    tools: [RECALL],
  })
  expect(reply.choices[0].message.content).toBe('Seen.')
  const [rewrite] = results(last().messages)
  expect(rewrite).toMatch(/\[统计\].*ERROR disk is full/s)

  const [own, other] = [await proxy.mcp(KEY), await proxy.mcp('another-key')]
  expect((await own.client.listTools()).tools.map(({ name }) => name)).toEqual(['density_recall', 'premise_anchor'])
  expect(await own.recall({ marker: markerIn(rewrite), lines: '43' })).toEqual({
    isError: false,
    text: expect.stringContaining('/items/42 '),
  })
  const [foreign, unknown] = [
    await other.recall({ marker: markerIn(rewrite) }),
    await other.recall({ marker: '#density-00000000' }),
  ]
  expect(foreign).toEqual({ isError: true, text: unknown.text.replace('#density-00000000', markerIn(rewrite)) })
  await own.anchor({ action: 'add', content: 'port 5433' })
  expect(
    [await own.anchor({ action: 'list' }), await other.anchor({ action: 'list' })].map(
      ({ text }) => JSON.parse(text).entries,
    ),
  ).toEqual([['port 5433'], []])

  expect((await proxy.raw('/density/metrics')).text).toMatch(
    /requests_total\{api="chat",status="200"\} 1\n.*usage_tokens_total\{kind="cacheRead"\} 600\n/s,
  )
  await proxy.stop()
  expect(ledgers().find(({ requests }) => requests > 0).epoch).toMatchObject({
    recalls: 1,
    usage: { input: 900, cacheRead: 600 },
  })
  const stored = filesBelow(process.env.DENSITY_HOME).map(path => path + readFileSync(path))
  expect([...stored, proxy.said].join()).not.toContain(KEY)
})

test('without a recall tool rewrites are lossless and nothing is pruned, whatever was decided with one; each session is told', async () => {
  const { proxy, last } = await through()
  const history = [
    user('Go.'),
    ...step('bash', {}, LOG),
    ...step('curl', {}, recordsJson()),
    ...shell('old'),
    ...chores(6),
  ]
  await proxy.chat(history)
  expect(results(last().messages).slice(0, 3).every(isStub)).toBe(true)
  for (const session of [undefined, 'named']) await proxy.chat(history, { tools: [], session })
  expect(results(last().messages).slice(0, 3)).toEqual([
    LOG,
    expect.stringMatching(/^\[density #density-\w+ · original \d+B\]\n.*table of 30/s),
    output('old'),
  ])
  await proxy.stop()
  expect(proxy.said.match(/only lossless rewrites/g)).toHaveLength(2)
})

test('sessions are told apart by header, else by their opening, and always by key', async () => {
  const { proxy } = await through()
  await proxy.chat([user('One.')])
  await proxy.chat([user('One.'), answer('Yes.'), user('More.')])
  await proxy.chat([user('Two.')])
  await proxy.chat([user('One.')], { key: 'key-b' })
  for (const text of ['Three.', 'Four.', 'Five.']) await proxy.chat([user(text)], { session: '../s' })
  await proxy.chat([user('Three.')], { session: '../s', key: 'key-b' })
  expect(
    ledgers()
      .map(({ requests }) => requests)
      .sort(),
  ).toEqual([1, 1, 1, 2, 3])
})

test('a session can be reported and forgotten by the name that its client gave it, unless two keys share that', async () => {
  const { proxy } = await through()
  const history = [user('Go.'), ...step('curl', {}, recordsJson())]
  for (const tools of [[RECALL], []]) await proxy.chat(history, { session: 'chat-1', tools })
  for (const key of ['key-a', 'key-b']) await proxy.chat([user('Hi.')], { session: 'common', key })
  await proxy.stop()
  expect(JSON.parse(cli(['stats', 'chat-1', '--json']).out).sessions).toHaveLength(2)
  expect(cli(['forget', '--session', 'common'])).toMatchObject({
    status: 2,
    err: expect.stringContaining('several credentials'),
  })
  expect(cli(['forget', '--session', 'chat-1']).out).toBe('Erased 4 text(s), 2 session(s) and 0 other file(s).\n')
})

test('Anthropic Messages: cache markers, images and thinking stay, and a stream’s usage is counted', async () => {
  const message = {
    id: 'm',
    role: 'assistant',
    content: [],
    usage: { input_tokens: 10, cache_read_input_tokens: 800, cache_creation_input_tokens: 90 },
  }
  const { proxy, last } = await through(
    streaming([
      { type: 'message_start', message },
      { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 5, input_tokens: null } },
      { type: 'message_stop' },
    ]),
  )
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } }
  const result = text => ({
    type: 'tool_result',
    tool_use_id: 't',
    content: [{ type: 'text', text }, image],
    cache_control: { type: 'ephemeral' },
  })
  const history = text => [
    user('Check.'),
    {
      role: 'assistant',
      content: [
        { type: 'thinking', thinking: '', signature: 'sig' },
        { type: 'tool_use', id: 't', name: 'bash', input: {} },
      ],
    },
    { role: 'user', content: [result(text)] },
  ]
  const request = {
    model: 'claude-next',
    max_tokens: 9,
    messages: history(LOG),
    tools: [{ name: 'density_recall', input_schema: { type: 'object' } }],
  }
  const final = await new Anthropic({ baseURL: proxy.url, apiKey: KEY }).messages.stream(request).finalMessage()
  expect(final.stop_reason).toBe('end_turn')
  expect(last().messages).toEqual(history(expect.stringContaining('[统计]')))
  expect((await (await proxy.mcp(KEY)).recall({ marker: markerIn(JSON.stringify(last())) })).isError).toBe(false)
  await proxy.stop()
  expect(ledgers()[0].epoch.usage).toEqual({ input: 900, cacheRead: 800, cacheWrite: 90, output: 5 })
})

describe('OpenAI Responses', () => {
  const tools = [{ type: 'namespace', name: 'mcp__density', tools: [{ type: 'function', name: 'density_recall' }] }]
  const call = (id, name = 'bash') => ({
    type: 'function_call',
    call_id: id,
    name,
    arguments: `{"command": "report ${id}"}`,
  })
  const result = (id, text) => ({ type: 'function_call_output', call_id: id, output: text })
  const usage = { input_tokens: 500, input_tokens_details: { cached_tokens: 400 }, output_tokens: 3 }

  test.each(['recommended', 'paper'])(
    'under %s outputs change in place, and reasoning keeps its neighbour',
    async preset => {
      const { proxy, openai, last } = await through(streaming([{ type: 'response.completed', response: { usage } }]), {
        args: ['--preset', preset],
      })
      const steps = times(7, n => [
        { type: 'reasoning', id: `r${n}`, encrypted_content: 'x' },
        call(`c${n}`),
        result(`c${n}`, n < 6 ? output(`job${n}`) : LOG),
      ])
      const input = [user('Go.'), ...steps.flat()]
      for await (const _ of await openai.responses.create({ model: 'gpt', input, tools, stream: true }));
      expect(last().input.map(({ output: _, ...rest }) => rest)).toEqual(input.map(({ output: _, ...rest }) => rest))
      expect([isStub(last().input[3].output), last().input.at(-1).output]).toEqual([
        preset === 'recommended',
        expect.stringContaining('[统计]'),
      ])
      await proxy.stop()
      expect(ledgers()[0].epoch.usage).toMatchObject({ input: 500, cacheRead: 400 })
    },
  )

  test('where the server holds the history, a new result is rewritten only if its call was seen and is not protected', async () => {
    const { openai, last } = await through(() => ({
      id: 'r1',
      output: [call('seen'), call('kept', 'cairn_read')],
      usage,
    }))
    await openai.responses.create({ model: 'gpt', input: 'Go.', tools })
    const input = ['seen', 'kept', 'unknown'].map(id => result(id, LOG.replaceAll('items', id)))
    await openai.responses.create({ model: 'gpt', previous_response_id: 'r1', input, tools })
    expect(last().input).toEqual([result('seen', expect.stringContaining('[统计]')), input[1], input[2]])
  })
})

test.each([
  [
    'Responses',
    '/v1/responses',
    (id, name, args) => [
      name === 'apply_patch'
        ? { type: 'custom_tool_call', call_id: id, name, input: args }
        : { type: 'function_call', call_id: id, name, arguments: args },
      { type: name === 'apply_patch' ? 'custom_tool_call_output' : 'function_call_output', call_id: id, output: 'ok' },
    ],
  ],
  [
    'Anthropic Messages',
    '/v1/messages',
    (id, name, args) => [
      {
        role: 'assistant',
        content: [{ type: 'tool_use', id, name, input: name === 'apply_patch' ? { input: args } : JSON.parse(args) }],
      },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: 'ok' }] },
    ],
  ],
])('%s: an old patch becomes a stub that names its file, and all else keeps its bytes', async (name, path, pair) => {
  const { proxy, received } = await through()
  const patch = `*** Begin Patch\n*** Update File: src/cart.ts\n${output('cart', 30)}\n*** End Patch`
  const later = times(45, i => pair(`c${i}`, 'edit', `{"path":"f${i}.ts"}`)).flat()
  const messages = [user('Go.'), ...pair('p', 'apply_patch', patch), ...later]
  const body = JSON.stringify({
    model: 'claude-sonnet-4-5',
    tools: [{ type: 'function', name: 'density_recall' }],
    [name === 'Responses' ? 'input' : 'messages']: messages,
  })
  await (
    await fetch(proxy.url + path, { method: 'POST', body, headers: { 'content-type': 'application/json' } })
  ).text()
  const sent = String(received.at(-1).raw)
  const [stub] = /"\[density #[^"]+"/.exec(sent)
  expect(stub).toContain('*** Update File: src/cart.ts')
  expect(sent.replace(stub, () => JSON.stringify(patch))).toBe(body)
})

describe('a compaction by the client', () => {
  const RULE = 'The database port must always be 5433.'
  const before = [user('Set up the shop.'), answer('Gladly.'), user(RULE), ...shell('setup')]
  const warningsIn = ({ messages }) =>
    messages.flatMap(({ content }, index) => (/Premise warning.*5433/s.test(content) ? [index] : []))

  test.each([
    ['replaces all', [user('Earlier, the shop was set up.')]],
    ['keeps the task and the tail', [before[0], user('The shop is half done.'), ...before.slice(3)]],
    ['keeps the first exchange', [...before.slice(0, 2), user('Summary: the shop is half done.')]],
  ])(
    'that %s is guarded by a process that never saw the past, and the warning keeps its place',
    async (_, compacted) => {
      const first = await through()
      await first.proxy.chat(before, { session: 's' })
      await first.proxy.stop()
      const { proxy, last } = await through()
      const places = []
      for (const history of [
        compacted,
        compacted,
        [...compacted, ...shell('next')],
        [...compacted, answer('Well.'), user('And then?')],
      ]) {
        await proxy.chat(history, { session: 's' })
        places.push(warningsIn(last()))
      }
      expect(places).toEqual(times(4, () => [compacted.length]))
    },
  )

  test('is not taken for an undo, a chore on the side, or another session without a header', async () => {
    const { proxy, received } = await through()
    await proxy.chat(before, { session: 's' })
    await proxy.chat([user('Find a title for this chat.')], { session: 's', tools: [] })
    await proxy.chat([...before.slice(0, 2), user('Actually, use any port.')], { session: 's' })
    await proxy.chat([user('Summary: the shop was set up.')], { session: 's' })
    await proxy.chat(before)
    await proxy.chat([before[0], user('Summary: the shop was set up.')])
    expect(received.flatMap(({ body }) => warningsIn(body))).toEqual([])
  })

  test('of Claude Code calls neither its prompt nor its summary the user’s, and outlasts an undo', async () => {
    const { proxy, last } = await through()
    const send = history => proxy.chat(history, { session: 's' })
    const prompt = user(
      'CRITICAL: Respond with TEXT ONLY. Do NOT call any tools.\n\n- Tool calls will be REJECTED and you must never retry.',
    )
    const summary = user('This session is being continued from a previous conversation.\nThe shop must always be tidy.')
    await (await proxy.mcp()).anchor({ action: 'add', content: 'door is red' })
    await send(before)
    await send([...before, prompt])
    expect(last().messages.at(-1).content).toMatch(/door is red.*Copy these into the summary/s)
    await send([summary, user('Add a till.')])
    await send([summary, user('Add a till.'), answer('Added.'), user('And a bell.')])
    await send([summary, user('Add a shelf.')])
    const notices = last().messages.filter(({ content }) => content.startsWith('⚠️'))
    expect(notices.map(({ content }) => content.match(/^- .*/gm).slice(0, 3))).toEqual([
      ['- 【标注】"door is red"', '- "Set up the shop."', `- "${RULE}"`],
    ])
    expect(notices[0].content).not.toMatch(/REJECTED|CRITICAL|tidy/)
  })

  test('checks the anchors that the model has listed', async () => {
    const { proxy, last } = await through()
    const args = { action: 'add', content: 'staging bucket shop-7' }
    const listed = await (await proxy.mcp()).anchor(args)
    await proxy.chat([user('Go.'), ...step('mcp__density__premise_anchor', args, listed.text)], { session: 's' })
    await proxy.chat([user('Summary: work went on.')], { session: 's' })
    expect(last().messages[1].content).toContain('【标注】"staging bucket shop-7"')
  })
})

test('over stdio, MCP recalls any marker of the home folder and keeps the workspace’s anchor list', async () => {
  const [marker, cwd, client] = [
    markerIn(cli(['compress'], { input: LOG }).out),
    scratch(),
    new Client({ name: 'test', version: '1' }),
  ]
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [BIN, 'mcp'], cwd, env: process.env }),
  )
  const { recall, anchor } = toolsOf(client)
  expect(await recall({ marker, pattern: 'items/42 ' })).toEqual({
    isError: false,
    text: expect.stringContaining('43:'),
  })
  expect(await recall({ marker, context: 'many' })).toEqual({
    isError: true,
    text: expect.stringContaining('"context"'),
  })
  await anchor({ action: 'add', content: '主键是 order_no' })
  await client.close()
  expect(readFileSync(`${cwd}/.dsh-meow/anchors.md`, 'utf8')).toBe('- 主键是 order_no\n')
  expect(ledgers()[0].saved.recallCalls).toBe(1)
})

test.each([
  ['old_string', true],
  ['start_line', false],
])('beside a tool that edits by %s, line numbers are thinned: %s', async (parameter, isThinned) => {
  const { last, openai } = await through()
  const tools = [{ type: 'function', function: { name: 'edit_file', parameters: { properties: { [parameter]: {} } } } }]
  const view = numbered(code('cart'), n => `${n}: `)
  await openai.chat.completions.create({
    model: 'm',
    tools,
    messages: [user('Go.'), ...step('read', { path: 'a.js' }, view)],
  })
  expect(results(last().messages)[0].includes('lines/1')).toBe(isThinned)
})
