import { expect, test } from 'vitest'
import { describeCall } from '../../src/core/content/tool-call.js'
import { cli } from '../support/cli.js'
import { startProxy } from '../support/proxy.js'
import { outputsOf, script } from '../support/responses-model.js'
import { scratch } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { linesOf, serviceLog, times } from '../support/texts.js'

const LOG = serviceLog()
const namespace = (name, ...tools) => ({
  type: 'additional_tools',
  role: 'developer',
  tools: [{ type: 'namespace', name, tools }],
})
const EXEC = namespace('functions', { type: 'custom', name: 'exec', description: 'Runs JavaScript.' })
const RECALL = namespace('mcp__density', { type: 'function', name: 'density_recall' })
const WITHDRAWN = {
  role: 'developer',
  content: 'The following namespaces are no longer available. Do not call them:\n- mcp__density',
}
const record = output => JSON.stringify({ chunk_id: 'a1', wall_time_seconds: 4e-7, exit_code: 0, output })

let calls = 0
function step(source, ...printed) {
  const call_id = `call_${calls++}`
  const output = ['Script completed\nWall time 0.1 seconds\nOutput:\n', ...printed].map(text =>
    typeof text === 'string' ? { type: 'input_text', text } : text,
  )
  return [
    { ...script(source), call_id },
    { type: 'custom_tool_call_output', call_id, output },
  ]
}

/** Gives a function that sends a history, and returns the request that reached the provider. */
async function through(policy = '') {
  const model = await scriptedServer(() => ({}))
  const proxy = await startProxy(model.url, {
    cwd: scratch({ 'strategies.yml': `extends: recommended\n${policy}` }),
  })
  return async (tools, ...steps) => {
    const input = [...tools, { role: 'user', content: 'Look.' }, ...steps.flat()]
    await proxy.raw('/v1/responses', JSON.stringify({ model: 'gpt-6', input }))
    return model.received.at(-1)
  }
}

test.each([
  ['text(await tools.exec_command({cmd:"cat \\"a b.txt\\"", workdir: "/w"}))', 'cat "a b.txt"'],
  ["await Promise.all([tools.exec_command({ 'cmd': `ls\npwd` }), tools.exec_command({ cmd: 'id' })])", 'ls\npwd\nid'],
  ['for (const cmd of ["cat a.json", "ls"]) text(await tools.exec_command({ cmd }))', 'cat a.json\nls'],
  ['const file = "b.json"; await tools.exec_command({ cmd: "cat " + file })', 'b.json\ncat '],
])('the commands of %j are known', (source, command) => {
  expect(describeCall('exec', source).command).toBe(command)
})

test('recall counts wherever the input declares it, until the input takes it back', async () => {
  const send = await through()
  const inScripts = namespace('functions', {
    name: 'exec',
    description: 'Runs it.\ndeclare const tools: { mcp__d__density_recall(args: {}) }',
  })
  const isExcerpt = async (...tools) => outputsOf(await send(tools, step('run()', LOG)))[0][1].includes('[统计]')
  expect(await isExcerpt(EXEC)).toBe(false)
  expect(await isExcerpt(EXEC, RECALL)).toBe(true)
  expect(await isExcerpt(inScripts)).toBe(true)
  expect(await isExcerpt(EXEC, RECALL, WITHDRAWN)).toBe(false)
  expect(await isExcerpt(EXEC, RECALL, WITHDRAWN, RECALL)).toBe(true)
})

test('all that a script printed around its results stays in its place', async () => {
  const image = { type: 'input_image', image_url: 'data:,' }
  const cut = `Warning: truncated output (original token count: 9)\n\n${record('fine')}\n${record(LOG)}\n${record(serviceLog(90))}`
  const { body } = await (await through())([EXEC, RECALL], step('run()', 'first:', image, cut, 'end'))
  const [, label, picture, records, end] = body.input.at(-1).output
  expect([label.text, picture, end.text]).toEqual(['first:', image, 'end'])
  const lines = records.text.split('\n')
  expect(lines.slice(0, 3)).toEqual(cut.split('\n').slice(0, 3))
  expect(lines.slice(3).map(line => /\[统计\] (\d+) lines/.exec(JSON.parse(line).output)[1])).toEqual(['120', '90'])
})

test('what protects a tool protects what a script prints of it', async () => {
  const send = await through('rules:\n  - tools: [vault_]\n    archive: false\n')
  const isKept = async (...tools) => {
    const source = tools.map(tool => `text(await tools.${tool}({ cmd: "run" }))`).join('\n')
    return outputsOf(await send([EXEC, RECALL], step(source, LOG)))[0][1] === LOG
  }
  expect(await isKept('mcp__ops__logs', 'exec_command')).toBe(false)
  expect(await isKept('mcp__density__density_recall', 'mcp__ops__logs')).toBe(true)
  expect(await isKept('exec_command', 'mcp__notes__cairn_get')).toBe(true)
  expect(await isKept('mcp__ops__logs', 'mcp__keys__vault_get')).toBe(true)
})

test("a script's later result does not outdate its earlier one, whose stub keeps its exit code", async () => {
  const send = await through()
  const source = name => linesOf(300, i => `export const ${name}${i} = limitOf('${name}', ${i * 7});`)
  const reading = 'for (const cmd of ["sort a", "sort b"]) text(await tools.exec_command({ cmd }))'
  const history = [
    step(reading, record(source('low')), record(source('high'))),
    ...times(30, i => step(`text(${i})`, `${i}`)),
  ]
  let sent
  for (const index of history.keys()) sent = await send([EXEC, RECALL], ...history.slice(0, index + 1))
  const [, first, second] = outputsOf(sent)[0]
  // The stub of a result that is outdated has no preview.
  expect(first).toMatch(/\[stub\].*export const low0 =.*"exit_code":0/s)
  expect(second).toMatch(/\[stub\].*export const high0 =/s)
})

test("a compaction that keeps all of the user's messages is known by its encrypted summary, and only once", async () => {
  const proxy = await startProxy((await scriptedServer(() => ({}))).url)
  const start = [EXEC, RECALL, { role: 'user', content: 'Look.' }]
  const send = (...rest) =>
    proxy.raw('/v1/responses', JSON.stringify({ input: [...start, ...rest] }), { 'session-id': 'thread' })
  const summary = { type: 'compaction', encrypted_content: 'sealed' }
  await send(...step('run()', LOG))
  await send(summary)
  await send(summary, ...step('run()', 'fine'))
  await send(summary, ...step('undone()', 'and done anew'))
  await proxy.stop()
  expect(JSON.parse(cli(['stats', 'thread', '--json']).out).sessions).toMatchObject([{ compactions: 1 }])
})
