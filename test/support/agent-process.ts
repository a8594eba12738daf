import { execFile } from 'node:child_process'
import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { expect } from 'vitest'
import { cli, ROOT } from './cli.js'
import { chatStream, messagesStream, toolResults } from './dsh-model.js'
import { filesBelow, scratch } from './scratch.js'
import { scriptedServer } from './server.js'

const HOSTS = join(ROOT, '.hosts')
export const WINDOW = 200_000

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content))
}

/** The tool `emit` of the host contract, which returns the file that its command names. */
const EMIT = `import { readFileSync } from 'node:fs'
const emit = ({ command }) => readFileSync(command, 'utf8')
const properties = { command: { type: 'string' } }
`

/** For each agent: its settings, with the scripted model as its only one, and how it is run. */
const AGENTS = {
  pi: {
    path: [join(HOSTS, 'pi/node_modules/.bin'), join(HOSTS, 'dsh/tools/node_modules/node/bin')],
    env: { PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' },
    setUp(home, { url, model, api, settings }) {
      const folder = join(home, '.pi/agent')
      const endpoint =
        api === 'chat'
          ? { baseUrl: `${url}/v1`, api: 'openai-completions' }
          : { baseUrl: url, api: 'anthropic-messages' }
      const mock = { ...endpoint, apiKey: 'dummy', models: [{ id: model, contextWindow: WINDOW }] }
      write(join(folder, 'models.json'), { providers: { mock } })
      const own = { enableInstallTelemetry: false, defaultProvider: 'mock', defaultModel: model }
      write(join(folder, 'settings.json'), { ...own, ...settings })
      write(
        join(folder, 'extensions/emit.js'),
        `${EMIT}export default pi => pi.registerTool({ name: 'emit', label: 'emit', description: 'Emits.',
          parameters: { type: 'object', properties },
          execute: async (_, args) => ({ content: [{ type: 'text', text: emit(args) }], details: {} }) })`,
      )
    },
    prompt: ['-p'],
    command: (name, line) => ['-p', '--continue', `/${name} ${line}`],
    transcript: async (_, home) => filesBelow(join(home, '.pi/agent/sessions'))[0],
  },
  opencode: {
    path: [join(HOSTS, `opencode/node_modules/opencode-${process.platform}-${process.arch}/bin`)],
    env: Object.fromEntries(
      ['MODELS_FETCH', 'AUTOUPDATE', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'].map(name => [`OPENCODE_DISABLE_${name}`, '1']),
    ),
    setUp(home, { url, model, api, settings }) {
      const folder = join(home, '.config/opencode')
      const mock = {
        npm: api === 'chat' ? '@ai-sdk/openai-compatible' : '@ai-sdk/anthropic',
        options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
        models: { [model]: { limit: { context: WINDOW, output: 8000 } } },
      }
      const own = { share: 'disabled', enabled_providers: ['mock'], model: `mock/${model}`, provider: { mock } }
      write(join(folder, 'opencode.json'), { ...own, ...settings })
      for (const name of ['package.json', 'package-lock.json'])
        cpSync(join(HOSTS, 'opencode-settings', name), join(folder, name))
      symlinkSync(join(HOSTS, 'opencode-settings/node_modules'), join(folder, 'node_modules'))
      write(
        join(folder, 'plugins/emit.js'),
        `${EMIT}export default async () => ({
          tool: { emit: { description: 'Emits.', args: properties, execute: async args => emit(args) } } })`,
      )
    },
    prompt: ['run'],
    command: (name, line) => ['run', '--continue', '--command', name, ...line.split(' ')],
    async transcript(start, home) {
      const [{ id }] = JSON.parse((await start(['session', 'list', '--format', 'json'])).stdout)
      // Into a pipe, OpenCode may exit before it has written all.
      await start(['-c', 'opencode export "$0" > "$1"', id, join(home, 'export.json')], 'sh')
      return join(home, 'export.json')
    },
  },
}

/**
 * A step of `script` is a text, `[tool, args]`, or a function of the request that gives one. After `{ full: step }` the
 * window is reported as full. Requests without tools, for titles and summaries, go to `sideCalls`.
 */
async function agentModel(thinks) {
  const model = { script: [], requests: [], sideCalls: [], summary: () => `Work went on (${model.sideCalls.length}).` }
  const { url } = await scriptedServer(async ({ body, raw, path }, response) => {
    const isSide = !body.tools?.length
    ;(isSide ? model.sideCalls : model.requests).push(body)
    const next = isSide ? model.summary : (model.script.shift() ?? 'Done.')
    // A step that throws must still be answered, or the agent would wait for ever.
    const given = await (async () => (typeof next === 'function' ? next(body) : next))().catch(String)
    const [step, tokens] = given.full ? [given.full, WINDOW - 5000] : [given, Math.ceil(raw.length / 4)]
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(
        path.includes('/messages')
          ? messagesStream(step, tokens, body.model, thinks && !isSide)
          : chatStream(step, tokens),
      )
  })
  return Object.assign(model, { url })
}

/** The real agent in a home folder of its own, with the plugin installed. Each prompt starts a new process. */
export async function realAgent(
  name,
  { files = {}, model: id = 'm', api = 'messages', thinks = false, settings } = {},
) {
  const [agent, home, cwd, model] = [AGENTS[name], scratch(), scratch(files), await agentModel(thinks)]
  const env = {
    ...agent.env,
    HOME: home,
    TMPDIR: home,
    PWD: cwd,
    SHELL: '/bin/bash',
    PATH: [...agent.path, process.env.PATH].join(delimiter),
    DENSITY_HOME: process.env.DENSITY_HOME,
    DSH_HOME: process.env.DSH_HOME,
  }
  const ours = (...args) => cli(args, { cwd, env: { ...env, PI_CODING_AGENT_DIR: '', XDG_CONFIG_HOME: '' } })
  const start = (args, program = name) => {
    const running = promisify(execFile)(program, args, { cwd, env, maxBuffer: 1 << 26 })
    running.child.stdin.end()
    return running
  }
  agent.setUp(home, { url: model.url, model: id, api, settings })
  expect(ours('install', name).status).toBe(0)
  let [prompts, emitted] = [0, 0]
  const host = {
    model,
    home,
    cwd,
    env,
    ours,
    start,
    /** Resolves with the last request, and what the agent wrote to standard error. */
    async say(prompt, script = [], flags = prompts > 0 ? ['--continue'] : []) {
      prompts++
      model.script = [...script]
      // OpenCode would put quotes around an argument that has a space.
      const { stderr } = await start([...agent.prompt, ...flags, ...(name === 'pi' ? [prompt] : prompt.split(' '))])
      expect(model.script, stderr).toEqual([])
      return { request: model.requests.at(-1), stderr }
    },
    command: (command, line) => start(agent.command(command, line)),
    transcript: () => agent.transcript(start, home),
    /** The calls with which `emit` returns each of `outputs`. */
    emitting: outputs =>
      outputs.map(text => {
        const command = `job ${emitted++}`
        write(join(cwd, command), text)
        return ['emit', { command }]
      }),
    run: async outputs => toolResults((await host.say('Go.', host.emitting(outputs))).request),
    recall: async args => toolResults((await host.say('Look.', [['density_recall', args]])).request).at(-1),
    restart: async () => host,
  }
  return host
}
