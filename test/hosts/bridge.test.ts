import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { textArguments } from '../../src/formats/gptme/text-tools.js'
import { startBridge } from '../support/bridge.js'
import { BIN } from '../support/cli.js'
import { markerIn } from '../support/guard.js'
import { scratch } from '../support/scratch.js'
import { linesOf, serviceLog, times } from '../support/texts.js'

const user = content => ({ role: 'user', content })
const system = (content, more) => ({ role: 'system', content, ...more })
const calls = command => ({ role: 'assistant', content: `\`\`\`shell\n${command}\n\`\`\`` })
const ran = (command, output) => system(`Ran command: \`${command}\`\n\n\`\`\`stdout\n${output}\n\`\`\`\n\n`)
const step = (command, output = serviceLog()) => [calls(command), ran(command, output)]
const changed = ({ entries }) => entries.filter(entry => entry.message)
const RULE = 'The database port must always be 5433.'

test('each side sends only what is new, and a bridge that has lost the history says so', async () => {
  const bridge = await startBridge()
  const first = await bridge.prepare(0, [user('Check.'), ...step('./status')])
  expect(first).toMatchObject({
    keep: 0,
    entries: [{ index: 0 }, { index: 1 }, { index: 2, message: { role: 'system' } }],
  })
  expect(await bridge.prepare(3, step('true', 'ok'))).toMatchObject({ keep: 3, entries: [{ index: 3 }, { index: 4 }] })
  expect(await bridge.prepare(3, [user('Undo that.')])).toMatchObject({ keep: 4, entries: [] })

  const restarted = await startBridge()
  const lost = await restarted.send('prepare', { format: 'gptme', keep: 3, messages: [] })
  expect(lost.error.code).toBe('out-of-step')
  expect((await restarted.prepare(0, [user('Check.'), ...step('./status')])).entries).toEqual(first.entries)
})

test('a bad line gets an error that names the cause, and the bridge goes on', async () => {
  const bridge = await startBridge()
  const errors = await Promise.all([
    bridge.raw(null, '{"v": 1, "id"'),
    bridge.raw('old', '{"v": 2, "id": "old", "op": "tools"}'),
    bridge.send('constructor'),
    bridge.send('tools', { session: '' }),
    bridge.send('prepare', { format: 'gptme', keep: -1, messages: [] }),
    bridge.send('prepare', { format: 'gptme', keep: 0, messages: [{ role: 'user', content: 7 }] }),
  ])
  expect(errors.map(({ error }) => `${error.code}: ${error.message}`)).toEqual(
    ['one JSON object', '^version: .*2', '"op" must be one of', '"session"', '"keep"', 'index 0'].map(cause =>
      expect.stringMatching(cause),
    ),
  )
  expect((await bridge.send('tools')).ok.tools.map(tool => tool.name)).toEqual(['density_recall', 'premise_anchor'])
  expect(await bridge.end()).toEqual([0, null])
})

test.each([
  ['a pinned result', [calls('./status'), system(serviceLog(), { pinned: true })]],
  [
    'a hidden result',
    [{ role: 'assistant', content: '@elicit(1): {}' }, system(serviceLog(), { hide: true, call_id: '1' })],
  ],
  ['a notice', [calls('./status'), system(`<system_warning>\n${serviceLog()}`)]],
  ['a system message that follows no call', [system(serviceLog())]],
  [
    'what the trimmer has trimmed',
    [calls('./status'), system(`[Tool output trimmed (orig=9 chars)]\n${serviceLog()}`)],
  ],
  ['what Headroom has compressed', [calls('./status'), system(`[Headroom compressed (orig=9)]\n${serviceLog()}`)]],
  ['a command that the trimmer’s settings exempt', step('kubectl logs api')],
])('%s is left alone, also when it is old', async (_, messages) => {
  const settings = { prices: 'none', strategies: { pruner: { options: { keep: 1 } } } }
  const bridge = await startBridge({ hello: { settings, trimmer: { raw_tool_prefixes: ['kubectl'] } } })
  const reply = await bridge.prepare(0, [user('Check.'), ...messages, ...step('./other'), ...step('true', 'ok')])
  expect(changed(reply).map(({ index }) => index)).toEqual([messages.length + 2])
})

test('without the recall tool nothing is lost, and in shadow mode it is not offered', async () => {
  const bridge = await startBridge()
  expect(changed(await bridge.prepare(0, [user('Check.'), ...step('./status')], { tools: [] }))).toEqual([])
  const shadow = await startBridge({ cwd: scratch({ 'strategies.yml': 'mode: shadow' }) })
  expect(shadow.greeting.rewrites).toBe(false)
  expect((await shadow.send('tools')).ok.tools.map(tool => tool.name)).toEqual(['premise_anchor'])
})

test('a broken policy is named once, and results are then only measured', async () => {
  const bridge = await startBridge({ cwd: scratch({ 'strategies.yml': 'mdoe: safe' }) })
  const reply = await bridge.prepare(0, [user('Check.'), ...step('./status')])
  expect([changed(reply), reply.problems]).toEqual([[], [expect.stringMatching(/strategies.yml:1: .*"mode"/)]])
  expect(await bridge.prepare(3, [])).not.toHaveProperty('problems')
})

test('a host in another language can use Chat Completions messages, recall, and report its own compaction', async () => {
  const bridge = await startBridge()
  const call = { role: 'assistant', tool_calls: [{ id: '1', function: { name: 'bash', arguments: '{}' } }] }
  const history = [user(RULE), call, { role: 'tool', tool_call_id: '1', content: serviceLog() }]
  const [{ message }] = changed(await bridge.prepare(0, history, { format: 'chat' }))
  const recalled = await bridge.send('call', {
    tool: 'density_recall',
    arguments: { marker: markerIn(message.content), lines: '8' },
  })
  expect(recalled.ok).toEqual({ isError: false, text: expect.stringContaining('/items/7 ') })
  await bridge.send('compacted', { format: 'chat', hidden: history, summary: 'Work went on.' })
  const next = await bridge.prepare(0, [user('Work went on.')], { format: 'chat' })
  expect(next.entries[1].message).toEqual({ role: 'user', content: expect.stringContaining('5433') })
})

test.each([
  [
    'Anthropic’s own compaction',
    [{ role: 'assistant', content: '[Conversation compacted via Anthropic: 3]\n\nWork went on.' }],
    1,
  ],
  [
    'a trim that took a document',
    [user('Read the rules.'), calls('cat AGENTS.md'), system('[Large tool output removed - 9 tokens]')],
    1,
  ],
  ['an undo', [user('Read the rules.')], 0],
])('after %s the guard warns only if gptme compacted', async (_, after, warnings) => {
  const bridge = await startBridge()
  await bridge.prepare(0, [user('Read the rules.'), ...step('cat AGENTS.md', `# Rules\n${RULE}`)])
  const reply = await bridge.prepare(0, [...after, user('Go on.')])
  expect(changed(reply).filter(({ message }) => message.content.includes('5433'))).toHaveLength(warnings)
})

test('a session that waits for its summary holds up no other', async () => {
  const asked = []
  const settings = { prices: 'none', strategies: { summarizer: { enabled: true } } }
  const answer = () => new Promise(reply => asked.push(reply))
  const bridge = await startBridge({ hello: { settings, hasModel: true }, answer })
  const steps = times(8, n =>
    step(
      `./report ${n}`,
      linesOf(80, line => `Remark ${line} on topic${n}: all is calm here today.`),
    ),
  )
  const slow = bridge.prepare(0, [user('Go.'), ...steps.flat()])
  await vi.waitUntil(() => asked.length > 0, { timeout: 20_000 })
  expect(await bridge.prepare(0, [user('Hello.')], { session: 'other' })).toMatchObject({ entries: [{ index: 0 }] })
  asked[0]({ ok: { text: 'All was calm.', finished: true } })
  expect(JSON.stringify(changed(await slow))).toContain('All was calm.')
})

test('signed thinking stops edits to what was sent, but not new rewrites', async () => {
  const bridge = await startBridge({ hello: { settings: { prices: 'none' } } })
  const signed = {
    role: 'assistant',
    content: `<think>Hm.\n<!-- think-sig: abc --></think>\n${calls('./last').content}`,
  }
  const history = [
    user('Go.'),
    ...times(7, n => step(`./status ${n}`, serviceLog(100 + n))).flat(),
    signed,
    ran('./last', serviceLog()),
  ]
  const reply = await bridge.prepare(0, history, { route: { model: 'claude-opus-5-6' } })
  expect(changed(reply).map(({ index }) => index)).toEqual([history.length - 1])
})

test('the bridge ends with its parent, even if another process holds its input open', async () => {
  const start = `const child = require('child_process').spawn(process.execPath, process.argv.slice(1), { stdio: ['inherit', 'pipe', 'ignore'] })
    child.stdout.once('data', () => console.log(child.pid))`
  const holder = spawn('bash', [
    '-c',
    '"$0" -e "$1" "$2" bridge <&0 & echo $! >&2; exec sleep 60',
    process.execPath,
    start,
    BIN,
  ])
  const [parent] = await once(holder.stderr, 'data')
  holder.stdin.write('{"v": 1, "id": 1, "op": "hello"}\n')
  const state = `/proc/${Number(await once(holder.stdout, 'data'))}/cmdline`
  expect(readFileSync(state, 'utf8')).toContain('bridge')
  process.kill(Number(parent), 'SIGKILL')
  await vi.waitUntil(() => !existsSync(state) || readFileSync(state).length === 0, { timeout: 20_000 })
  expect(holder.kill()).toBe(true)
})

test.each([
  ['density_recall', '#density-1a2b3c4d', { marker: '#density-1a2b3c4d' }],
  ['density_recall', '{"marker": "m", "lines": "4-9"}', { marker: 'm', lines: '4-9' }],
  ['density_recall', 'marker: m\npattern = "a{2}"', { marker: 'm', pattern: 'a{2}' }],
  ['premise_anchor', 'add the limit is {3}', { action: 'add', content: 'the limit is {3}' }],
  ['premise_anchor', 'add reply with {"ok": true}', { action: 'add', content: 'reply with {"ok": true}' }],
])('a text call of %s may be written as %j', (tool, text, args) => {
  expect(textArguments(tool, text)).toEqual(args)
})
