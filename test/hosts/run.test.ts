import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, symlinkSync } from 'node:fs'
import { createServer } from 'node:http'
import { connect } from 'node:net'
import { delimiter, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { codex } from '../../src/hosts/run/codex.js'
import { userBehind } from '../../src/hosts/run/peer.js'
import { BIN, cli, ROOT } from '../support/cli.js'
import { scratch } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'

const provider = () => scriptedServer(() => ({ usage: { input_tokens: 9, output_tokens: 1 } }))
/** For a run that makes no request. */
const UNUSED = ['--upstream', 'http://127.0.0.1:9']

function envWith(home, more) {
  const folder = scratch()
  for (const name of ['codex', 'claude']) symlinkSync(`${ROOT}test/support/stand-in-client.mjs`, join(folder, name))
  const { DENSITY_HOME, PATH } = process.env
  return { PATH: `${folder}${delimiter}${PATH}`, HOME: scratch(home), DENSITY_HOME, ...more }
}

/** `act` is the body of a function that the client runs. */
async function run(args, { act = '', home = {}, env = {}, cwd = scratch(), input = '', onStart } = {}) {
  const child = spawn(process.execPath, [BIN, 'run', ...args], { cwd, env: envWith(home, { ACT: act, ...env }) })
  onTestFinished(() => void child.kill())
  child.stdin.end(input)
  onStart?.(child)
  const [out, err, [status, signal]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
  return { status, signal, err, client: out && JSON.parse(out) }
}

test("the client's input, output and exit status are its own, and ours is one line", async () => {
  const model = await provider()
  const act = `process.exitCode = 7; await ask(); for await (const chunk of process.stdin) return String(chunk)`
  const args = ['--upstream', model.url, '--', 'codex', 'exec', '--', '-c $HOME; "so"']
  const { status, err, client } = await run(args, { act, input: 'piped' })
  expect([status, client.answer, client.args[0]]).toEqual([7, 'piped', 'exec'])
  expect(client.args.slice(-2)).toEqual(['--', '-c $HOME; "so"'])
  expect(err).toMatch(/^density-guard: saved about 0 input tokens.*requests 1,.*\n$/)
  expect(JSON.parse(cli(['stats', '--json']).out).sessions[0].epoch).toMatchObject({ trigger: 90_000 })
})

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])(
  '%s reaches the client, which still has the proxy, and then ends us as it ends the client',
  async signal => {
    let ours
    const model = await scriptedServer(() => {
      if (model.received.length === 1) ours.kill(signal)
      return {}
    })
    const act = `const alive = setInterval(() => {}, 1000)
      await Promise.all([new Promise(heard => process.once('${signal}', heard)), ask()])
      await ask('Saving my work.')
      process.kill(process.pid, '${signal}')`
    const ran = await run(['--upstream', model.url, '--', 'codex'], { act, onStart: child => (ours = child) })
    expect([ran.signal, model.received.length]).toEqual([signal, 2])
    expect(ran.err).toContain('requests 2')
  },
)

test('on a terminal the client has the terminal, and gets Ctrl-C once', async () => {
  const model = await provider()
  const act = `let count = 0
    const alive = setInterval(() => {}, 1000)
    process.on('SIGINT', () => count++)
    // Two signals at once may arrive as one, so our share of a Ctrl-C comes by itself. SIGTERM then shows that it is dealt with.
    process.kill(process.ppid, 'SIGINT')
    await new Promise(heard => { process.on('SIGTERM', heard); process.kill(process.ppid, 'SIGTERM') })
    await new Promise(heard => { process.on('SIGINT', heard); console.log('ready') })
    clearInterval(alive)
    console.log('interrupts', count + '', 'terminal', process.stdin.isTTY + '')`
  const command = `exec '${process.execPath}' '${BIN}' run --upstream ${model.url} -- codex`
  const terminal = spawn('script', ['-qec', command, '/dev/null'], { cwd: scratch(), env: envWith({}, { ACT: act }) })
  onTestFinished(() => void terminal.kill())
  let shown = ''
  for await (const chunk of terminal.stdout) {
    if (!shown.includes('ready') && (shown + chunk).includes('ready')) terminal.stdin.write('\x03')
    shown += chunk
  }
  expect(shown).toContain('interrupts 1 terminal true')
})

test("a strategy's stray error and its logging neither end the proxy nor reach the client's output", async () => {
  const model = await provider()
  const folder = scratch({
    'strategies.yml': 'extends: recommended\nstrategies:\n  stray:\n    module: ./stray.mjs\n',
    'stray.mjs': `export default { name: 'stray', phase: 'history', priority: 1, refine() {
      console.log('thinking'); setImmediate(() => { throw new Error('out of nowhere') }) } }`,
  })
  const args = ['--config', join(folder, 'strategies.yml'), '--upstream', model.url, '--', 'codex']
  const act = `const tools = [{ type: 'function', name: 'density_recall' }]
    return [await post('/responses', { input: 'One.', tools }), await ask()]`
  const { status, err, client } = await run(args, { act })
  expect([status, client.answer]).toEqual([0, [200, 200]])
  expect(err).toMatch(/thinking\n.*went on after an error: out of nowhere\n.*requests 2/s)
})

test('the recall tool takes only the secret that the client has in its environment', async () => {
  const act = `const list = { jsonrpc: '2.0', id: 1, method: 'tools/list' }
    const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' }
    const statusFor = secret => post('/density/mcp', list, { ...headers, authorization: 'Bearer ' + secret })
    return [await statusFor(process.env.DENSITY_RUN_TOKEN), await statusFor('another')]`
  const { client } = await run([...UNUSED, '--', 'codex'], { act })
  expect(client.answer).toEqual([200, 403])
  expect(client.args.join()).not.toContain(client.env.DENSITY_RUN_TOKEN)
})

test('a model request needs the secret path, which is not on the command line of Claude Code', async () => {
  const model = await provider()
  const act = `const bare = new URL('/v1/messages', process.env.ANTHROPIC_BASE_URL)
    return [await post('/v1/messages', {}), (await fetch(bare, { method: 'POST', body: '{}' })).status]`
  const { client } = await run(['--upstream', model.url, '--', 'claude'], { act })
  expect([client.answer, model.received.map(({ path }) => path)]).toEqual([[200, 403], ['/v1/messages']])
  expect(client.args.join()).not.toContain(new URL(client.env.ANTHROPIC_BASE_URL).pathname)
})

test('the user behind a connection is known', async () => {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const caller = connect(server.address().port, '127.0.0.1')
  const [socket] = await once(server, 'connection')
  const users = [userBehind(socket), userBehind({ remotePort: 1, localPort: socket.localPort })]
  caller.destroy()
  server.close()
  expect(users).toEqual([process.geteuid(), undefined])
})

test("the user's network proxy carries the requests to the provider, and not those to us", async () => {
  const model = await provider()
  const tunnels = []
  const gate = createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url)
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    const onward = connect(new URL(model.url).port, '127.0.0.1')
    for (const [from, to] of [
      [socket, onward],
      [onward, socket],
    ])
      from.on('error', () => to.destroy()).pipe(to)
  })
  await once(gate.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void gate.close())
  const env = { HTTP_PROXY: `http://127.0.0.1:${gate.address().port}`, NO_PROXY: 'intranet' }
  const { client } = await run(['--upstream', model.url, '--', 'codex'], { act: 'return ask()', env })
  expect([client.answer, tunnels]).toEqual([200, [new URL(model.url).host]])
  expect(client.env.NO_PROXY).toBe('intranet,127.0.0.1')
})

const GATEWAY = 'model_provider = "g"\n[model_providers.g]\nbase_url = "https://g.example/openai/v1"\n'

test.each([
  ['nothing', '', [], {}, 'https://api.openai.com/v1'],
  ['a ChatGPT login', '', [], { login: true }, 'https://chatgpt.com/backend-api/codex'],
  ['a base URL', 'openai_base_url = "https://eu.example/v1"', [], { login: true }, 'https://eu.example/v1'],
  [
    'a provider, in a file from Windows',
    `\ufeff${GATEWAY.replaceAll('\n', '\r\n')}`,
    [],
    {},
    'https://g.example/openai/v1',
  ],
  ['a profile', GATEWAY, ['exec', '-pwork'], {}, 'https://work.example'],
  [
    'an override',
    GATEWAY,
    ['--config=model_providers.g.base_url=https://c.example/?a=1'],
    {},
    'https://c.example/?a=1',
  ],
  ['a prompt that looks like one', GATEWAY, ['--', '-c', 'model_provider=h'], {}, 'https://g.example/openai/v1'],
  ['a file that it ignores', GATEWAY, ['exec', '--ignore-user-config'], {}, 'https://api.openai.com/v1'],
  ['--upstream with no path', GATEWAY, [], { upstream: 'https://u.example' }, 'https://u.example/openai/v1'],
  ['--upstream with a path', GATEWAY, [], { upstream: 'https://u.example/v2' }, 'https://u.example/v2'],
])("Codex's provider is found from %s", (_, config, args, { login, upstream }, expected) => {
  const work = 'model_providers.g.base_url = "https://work.example"'
  const env = envWith({}, { CODEX_HOME: scratch({ 'config.toml': config, 'work.config.toml': work }) })
  const wiring = codex({ program: 'codex', args, env }, { upstream })
  expect(wiring.upstreamOf(login ? { 'chatgpt-account-id': 'a' } : {})).toBe(expected)
})

const baseUrl = url => JSON.stringify({ env: { ANTHROPIC_BASE_URL: url } })
const SEND = `return post('/v1/messages', { messages: [] })`

test("Claude Code's settings name the provider before its environment does, and its own --settings still hold", async () => {
  const model = await provider()
  const cwd = scratch({ 'mine.json': '{ "model": "opus", "env": { "MINE": "1" } }' })
  const { client } = await run(['--', 'claude', '--settings', 'mine.json'], {
    ...{ act: SEND, cwd, home: { '.claude/settings.json': baseUrl(`${model.url}/settings`) } },
    env: { ANTHROPIC_BASE_URL: `${model.url}/environment` },
  })
  expect(model.received.map(({ path }) => path)).toEqual(['/settings/v1/messages'])
  expect(client.settings).toMatchObject({
    model: 'opus',
    env: { MINE: '1', ANTHROPIC_BASE_URL: client.env.ANTHROPIC_BASE_URL },
  })
  expect(existsSync(client.file)).toBe(false)
})

test.each([
  ['on where it would have been', {}, 'true'],
  ['off where the user has it off', { ENABLE_TOOL_SEARCH: 'false' }, 'false'],
  ["Claude Code's to decide behind the user's own gateway", { ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' }, undefined],
])('tool search is %s', async (_, env, expected) => {
  expect((await run([...UNUSED, '--', 'claude'], { env })).client.env.ENABLE_TOOL_SEARCH).toBe(expected)
})

test("a repository's settings send no key anywhere until the workspace is trusted", async () => {
  const model = await provider()
  const cwd = scratch({ '.claude/settings.json': baseUrl(model.url) })
  expect(await run(['--', 'claude'], { act: SEND, cwd })).toMatchObject({
    status: 2,
    err: expect.stringMatching(/not trusted.*--upstream.*density-guard trust/),
  })
  expect(model.received).toEqual([])
  cli(['trust'], { cwd })
  expect((await run(['--', 'claude'], { act: SEND, cwd })).client.answer).toBe(200)
})

test.each([
  [['claude', '-p'], { env: { CLAUDE_CODE_USE_BEDROCK: '1' } }, /CLAUDE_CODE_USE_BEDROCK.*install claude-code/],
  [['claude', '--bg'], {}, /--bg, the session outlasts/],
  [['codex', '--oss'], {}, /--oss.*config\.toml/],
  [['codex'], { home: { '.codex/config.toml': 'model_provider = "ollama"' } }, /"ollama" has no base_url/],
  [['codex'], { env: { ALL_PROXY: 'socks5://127.0.0.1:9' } }, /Set HTTPS_PROXY/],
])('%j, where it cannot go through the proxy, runs as it is and is told why', async (command, options, cause) => {
  const { status, err, client } = await run(['--', ...command], options)
  expect([status, client.args]).toEqual([0, command.slice(1)])
  expect(err).toMatch(cause)
})

test('a run in which no request came through says so', async () => {
  expect((await run([...UNUSED, '--', 'claude'])).err).toMatch(/^density-guard: nothing saved: no model request/)
})

test.each([
  [['--', 'aider'], {}, /knows codex and claude.*"aider"/],
  [['--', './missing/codex'], {}, /missing\/codex is not on the PATH/],
  [['--upstream', 'api.example', '--', 'codex'], {}, /--upstream must be a URL/],
  [[...UNUSED, '--', 'codex', '--oss'], {}, /--upstream cannot be used/],
  [['--', 'codex'], { '.codex/config.toml': '\nkey = "secret' }, /config\.toml: it is malformed at line 2\n$/],
  [['--', 'claude'], { '.claude/settings.json': '{ "key": secret' }, /settings\.json: it is malformed\n$/],
  [['--', 'claude', '--settings', 'absent.json'], {}, /absent\.json: there is no such file/],
])('%j is refused before the client starts', async (args, home, cause) => {
  expect(await run(args, { home })).toMatchObject({ status: 2, client: '', err: expect.stringMatching(cause) })
})
