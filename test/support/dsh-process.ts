import { execFile, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { promisify } from 'node:util'
import { onTestFinished, vi } from 'vitest'
import { BIN, ROOT } from './cli.js'
import { scratch } from './scratch.js'
import { scriptedServer } from './server.js'

const OFFLINE = ['web-search-deepseek', 'tool-web', 'session-title-llm'].map(id => ({ id, disabled: true }))

export const contentsOf = request =>
  request.messages.map(({ content }) => (typeof content === 'string' ? content : JSON.stringify(content)))

/** The real `dsh` command in a home of its own, with a scripted model on loopback. A step is a text or `[tool, args]`. */
export async function realDsh({ files = {}, patch = [], summary = 'Work went on.', variables = {} } = {}) {
  const dsh = { cwd: scratch(files), script: [], requests: [] }
  const model = await scriptedServer(({ body, headers, raw }, response) => {
    const isSummary = 'x-deepseek-harness-compact' in headers
    if (!isSummary) dsh.requests.push(body)
    const next = isSummary ? summary : (dsh.script.shift() ?? 'Done.')
    const step = typeof next === 'function' ? next(body) : next
    const call = Array.isArray(step) && {
      index: 0,
      id: randomUUID(),
      type: 'function',
      function: { name: step[0], arguments: JSON.stringify(step[1]) },
    }
    const usage = { prompt_tokens: Math.ceil(Buffer.byteLength(raw) / 4), completion_tokens: 20 }
    const chunks = [
      { choices: [{ delta: call ? { tool_calls: [call] } : { content: step } }] },
      { choices: [{ delta: {}, finish_reason: call ? 'tool_calls' : 'stop' }], usage },
    ]
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(`${chunks.map(chunk => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n`)
  })
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(?:npm_(?!config_(registry|cache|userconfig))|NODE_|VITEST)(?!EXTRA_CA)/i.test(name),
  )
  const env = {
    ...Object.fromEntries(inherited),
    ...variables,
    PATH:
      ['tools', 'host'].map(folder => `${ROOT}.hosts/dsh/${folder}/node_modules/.bin${delimiter}`).join('') +
      process.env.PATH,
    ...{
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_API_KEY: 'test',
      DEEPSEEK_BASE_URL: model.url,
      DEEPSEEK_SEARCH_BASE_URL: model.url,
    },
  }
  const options = { cwd: dsh.cwd, env }
  writeFileSync(join(env.DSH_HOME, 'cordis.patch.yml'), JSON.stringify([...OFFLINE, ...patch]))

  return Object.assign(dsh, {
    run: (...args) => promisify(execFile)('dsh', args, options),
    node: (...args) => promisify(execFile)(process.execPath, args, options),
    guard: (...args) => promisify(execFile)(process.execPath, [BIN, ...args], options),
    async web() {
      const child = spawn('dsh', ['web', '--no-open', '--port', '0'], { ...options, stdio: ['ignore', 'pipe', 'pipe'] })
      const stop = async () => child.exitCode === null && child.kill() && (await once(child, 'exit'))
      onTestFinished(stop)
      let printed = ''
      for (const stream of [child.stdout, child.stderr]) stream.on('data', chunk => (printed += chunk))
      const address = () => /http:\/\/127\S+/.exec(printed)?.[0]
      await vi.waitUntil(() => address() || child.exitCode !== null, { timeout: 90_000 })
      const url = address() ?? (await Promise.reject(new Error(printed)))
      const call = async (method, payload) => {
        const body = JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload })
        const { result } = await (
          await fetch(`${url}/api/${method}`, { method: 'POST', headers: { 'content-type': 'application/json' }, body })
        ).json()
        return result.ok ? result.value : Promise.reject(new Error(JSON.stringify(result)))
      }
      const turn = async (sessionId, text, ...script) => {
        const expected = dsh.requests.length + script.length + 1
        dsh.script = script
        await call('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text }] })
        await vi.waitUntil(() => dsh.requests.length >= expected, { timeout: 90_000 })
        return dsh.requests.at(-1)
      }
      return { url, call, turn, stop }
    },
  })
}

export const bash = command => ['bash', { command, description: 'Run it' }]
export const smallWindow = size => ({ id: 'llm-deepseek', config: { defaultContextWindow: size, models: [] } })
