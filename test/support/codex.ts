import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { delimiter, join } from 'node:path'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished } from 'vitest'
import { BIN, ROOT } from './cli.js'
import { streamItem, words } from './responses-model.js'
import { filesBelow, scratch } from './scratch.js'
import { scriptedServer } from './server.js'

const OFFLINE = `check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = { apps = false, plugins = false, remote_plugin = false, daemon_auto_start = false, daemon_updates = false }
`

/** What a user's config.toml says of the provider. */
export const ownProvider = url => `openai_base_url = "${url}/v1"\n`
export const otherProvider = url => `model_provider = "gateway"
model_providers.gateway = { name = "Gateway", base_url = "${url}/v1", env_key = "CODEX_API_KEY" }
`

export const isCompaction = ({ headers }) => JSON.parse(headers['x-codex-turn-metadata']).request_kind === 'compaction'
export const isSubagent = ({ headers }) => 'x-openai-subagent' in headers

/** A network proxy that lets nothing through, and notes what was tried. */
async function fence() {
  const tried = []
  const refuse = request => {
    tried.push(request.url)
    request.socket.destroy()
  }
  const server = createServer(refuse).on('connect', refuse)
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())
  const url = `http://127.0.0.1:${server.address().port}`
  return { tried, env: { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1' } }
}

/** The real Codex in a scratch home, with its default model, sandbox and approvals. Only the model is scripted. */
export async function codex(files = {}, { provider = ownProvider, homeFiles = {}, env: more = {} } = {}) {
  let answer
  const model = await scriptedServer(async (request, response) => {
    if (request.body?.input) streamItem(response, (await answer(request)) ?? words('Done.'))
    // To a WebSocket's handshake, this says to use HTTP.
    else response.writeHead(request.headers.upgrade ? 426 : 404).end()
  })
  const outside = await fence()
  const [workspace, home] = [
    scratch(files),
    scratch({ '.codex/config.toml': provider(model.url) + OFFLINE, ...homeFiles }),
  ]
  const env = {
    PATH: `${ROOT}.hosts/codex/node_modules/.bin${delimiter}${process.env.PATH}`,
    HOME: home,
    SHELL: '/bin/bash',
    CODEX_API_KEY: 'dummy',
    DENSITY_HOME: process.env.DENSITY_HOME,
    ...outside.env,
    ...more,
  }

  /** Starts `codex exec`. A step may be a function of the request. `ours` are the flags of `run`, or null for no `run`. */
  function start(args, steps, { ours = [], subagent = [], summary = words('The log was read.') } = {}) {
    const [requests, own, theirs] = [[], [...steps], [...subagent]]
    answer = request => {
      requests.push(request)
      const step = isCompaction(request) ? summary : (isSubagent(request) ? theirs : own).shift()
      return typeof step === 'function' ? step(request) : step
    }
    const client = ['codex', 'exec', '--skip-git-repo-check', ...args]
    const [program, ...rest] = ours ? [process.execPath, BIN, 'run', ...ours, '--', ...client] : client
    const child = spawn(program, rest, { cwd: workspace, env, stdio: ['ignore', 'pipe', 'pipe'] })
    onTestFinished(() => void child.kill())
    const ended = Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]).then(
      ([out, err, [status, signal]]) => {
        expect(outside.tried).toEqual([])
        return { requests, last: requests.at(-1), out, err, status, signal, said: err.trimEnd().split('\n').at(-1) }
      },
    )
    return { child, ended }
  }

  async function run(...given) {
    const ran = await start(...given).ended
    expect(ran.status, ran.err.slice(-3000)).toBe(0)
    return ran
  }

  const transcripts = () => filesBelow(join(home, '.codex/sessions'))
  return { workspace, home, model, start, run, transcripts }
}
