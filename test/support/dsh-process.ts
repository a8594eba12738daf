import { execFile, spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { cpSync, existsSync, readdirSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { promisify } from 'node:util'
import { onTestFinished, vi } from 'vitest'
import { BIN, ROOT } from './cli.js'
import { dshModel } from './dsh-model.js'
import { scratch } from './scratch.js'

export const FIRST = '0.1.0-rc.8'
/** How long to wait for a condition, on a busy machine. */
export const PATIENCE = 180_000
export const LATER = ['0.1.5', '0.2.1']

const WEB_SEARCH = ['web-search-deepseek', 'tool-web', 'session-title-llm']
const REPORTING = [
  'web-fetch-http',
  'session-telemetry-otel',
  'session-log-deepseek',
  'plugin-package-inventory-deepseek',
]
const ACCOUNT = [
  'web-deepseek-api',
  'deepseek-account',
  'llm-deepseek-account',
  'product-analytics',
  'desktop-product-telemetry',
]
/** The rows that would reach past the scripted model. */
const ONLINE = {
  [FIRST]: WEB_SEARCH,
  '0.1.5': [...WEB_SEARCH, ...REPORTING],
  '0.2.1': [...WEB_SEARCH, ...REPORTING, ...ACCOUNT],
}

export const contentsOf = request =>
  request.messages.map(({ content }) => (typeof content === 'string' ? content : JSON.stringify(content)))

/** The program of a wheel can neither serve a working page nor migrate a log. The files unpacked from it can. */
function unpackedEntry(version) {
  const root = `${ROOT}.hosts/dsh-${version}`
  return join(
    root,
    readdirSync(root).find(name => name.startsWith('unpacked-')),
    'dsh.js',
  )
}

/**
 * Makes a later DSH run from a copy in its workspace. Its code mode starts DSH's own program in a sandbox that hides
 * the rest of /tmp, where this checkout may be.
 */
export function runFromWorkspace({ cwd, env }, version) {
  const lib = `${ROOT}.hosts/dsh-${version}/lib`
  const name = 'deepseek_harness_runtime'
  env.PYTHONPATH = join(cwd, '.packages')
  cpSync(join(lib, readdirSync(lib)[0], 'site-packages', name), join(env.PYTHONPATH, name), { recursive: true })
}

/** The real `dsh` command in a home of its own, with a scripted model on loopback. */
export async function realDsh({
  version = FIRST,
  files = {},
  cwd = scratch(files),
  patch = [],
  variables = {},
  ...modelOptions
} = {}) {
  const dsh = Object.assign(await dshModel(modelOptions), { cwd })
  const bin = version === FIRST ? 'dsh/host/node_modules/.bin' : `dsh-${version}/bin`
  if (!existsSync(`${ROOT}.hosts/${bin}/dsh`)) throw new Error('Run node scripts/install-later-dsh.mjs first.')
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(?:npm_(?!config_(registry|cache|userconfig))|NODE_|VITEST)(?!EXTRA_CA)/i.test(name),
  )
  const env = {
    ...Object.fromEntries(inherited),
    ...variables,
    PATH: [`${ROOT}.hosts/dsh/tools/node_modules/.bin`, `${ROOT}.hosts/${bin}`, process.env.PATH].join(delimiter),
    ...{
      DSH_TELEMETRY_DISABLED: '1',
      DEEPSEEK_API_KEY: 'test',
      DEEPSEEK_BASE_URL: dsh.url,
      DEEPSEEK_SEARCH_BASE_URL: dsh.url,
    },
  }
  const options = { cwd: dsh.cwd, env }
  const offline = ONLINE[version].map(id => ({ id, disabled: true }))
  const configure = rows => writeFileSync(join(env.DSH_HOME, 'cordis.patch.yml'), JSON.stringify([...offline, ...rows]))
  configure(patch)

  return Object.assign(dsh, {
    env,
    configure,
    run: (...args) => promisify(execFile)('dsh', args, options),
    shell: (line, more) => promisify(execFile)('sh', ['-c', line], { ...options, env: { ...env, ...more } }),
    unpacked: (...args) => promisify(execFile)(process.execPath, [unpackedEntry(version), ...args], options),
    node: (...args) => promisify(execFile)(process.execPath, args, options),
    guard: (...args) => promisify(execFile)(process.execPath, [BIN, ...args], options),
    async web() {
      const [program, ...args] = [
        ...(version === FIRST ? ['dsh'] : [process.execPath, unpackedEntry(version)]),
        'web',
        '--no-open',
        '--port',
        '0',
      ]
      const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] })
      const stop = async () => child.exitCode === null && child.kill() && (await once(child, 'exit'))
      onTestFinished(stop)
      let printed = ''
      for (const stream of [child.stdout, child.stderr]) stream.on('data', chunk => (printed += chunk))
      const address = () => /dsh web: (http:\/\/127\S+)\s/.exec(printed)?.[1]
      await vi.waitUntil(() => address() || child.exitCode !== null, { timeout: PATIENCE })
      const login = address() ?? (await Promise.reject(new Error(printed)))
      const url = new URL(login).origin
      // Later versions give a cookie for the token in the address that they print.
      const cookies = (await fetch(login, { redirect: 'manual' })).headers.getSetCookie()
      const headers = { 'content-type': 'application/json', cookie: cookies.map(line => line.split(';')[0]).join('; ') }
      const call = async (method, payload) => {
        const body = JSON.stringify({ type: 'client-request', rpcId: randomUUID(), method, payload })
        const { result } = await (await fetch(`${url}/api/${method}`, { method: 'POST', headers, body })).json()
        return result.ok ? result.value : Promise.reject(new Error(JSON.stringify(result)))
      }
      const turn = async (sessionId, text, ...script) => {
        const expected = dsh.requests.length + script.length + 1
        const request = { sessionId, mode: 'queue', content: [{ type: 'text', text }] }
        dsh.script = script
        if (version === FIRST) await call('session.prompt', request)
        else await call('session/prompt', { args: { request: { requestId: randomUUID(), ...request } } })
        await vi.waitUntil(() => dsh.requests.length >= expected, { timeout: PATIENCE })
        return dsh.requests.at(-1)
      }
      return { url, login, headers, call, turn, stop }
    },
  })
}

export const bash = command => ['bash', { command, description: 'Run it' }]
export const smallWindow = size => ({ id: 'llm-deepseek', config: { defaultContextWindow: size, models: [] } })

/** Rows that make a later DSH compact at 80% of `size`. By default 0.2.1 keeps more than that in reserve. */
export const tightWindow = (version, size) => [
  { id: 'llm-deepseek', config: { defaultContextWindow: size, maxTokens: 2000, models: [] } },
  ...(version === '0.2.1' ? [{ id: 'compaction-basic', config: { headroomTokens: 2000 } }] : []),
]

/** Rows that put DSH on a Claude that signs its thinking. */
export function onClaude({ url }, more = {}) {
  const model = { id: 'claude-opus-5-5', contextWindow: 200_000, maxTokens: 2000 }
  const anthropic = { apiKeyEnv: 'DEEPSEEK_API_KEY', baseURL: url, models: [model], ...more }
  return [
    { id: 'llm-pi-ai', config: { providers: { anthropic } } },
    { id: 'agent-default-model', config: { provider: 'anthropic', model: model.id } },
  ]
}
