import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync } from 'node:fs'
import { createServer } from 'node:http'
import { delimiter, join } from 'node:path'
import { json, text } from 'node:stream/consumers'
import { expect, onTestFinished } from 'vitest'
import { cli, ROOT } from './cli.js'
import { scratch } from './scratch.js'

const FOLDER = `${ROOT}.hosts/claude-code/node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}`
const OFFLINE = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
  DISABLE_AUTOUPDATER: '1',
  DISABLE_ERROR_REPORTING: '1',
  DISABLE_TELEMETRY: '1',
}

export const RECALL = 'mcp__density-guard__density_recall'
export const bash = command => ({ name: 'Bash', input: { command } })
export const toolNames = request => request.tools.map(tool => tool.name)

const blocksOf = request =>
  request.messages.flatMap(({ content }) => (Array.isArray(content) ? content : [{ text: content }]))
const textOf = content => (Array.isArray(content) ? content.map(part => part.text).join('\n') : content)

/** The tool results that a request shows the model, oldest first. */
export const resultsOf = request =>
  blocksOf(request)
    .filter(block => block.type === 'tool_result')
    .map(block => ({ text: textOf(block.content), isError: block.is_error === true }))
export const lastResult = request => resultsOf(request).at(-1).text
export const textsOf = request => blocksOf(request).flatMap(block => block.text ?? [])

/** A step is the model's words, a call, or several calls. `tokens` is the size that it reports for the request. */
function stream(response, { model, messages }, step) {
  const ttl = blocksOf({ messages }).findLast(block => block.cache_control)?.cache_control.ttl ?? '5m'
  const send = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`)
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  const usage = {
    input_tokens: (step.tokens ?? 100) - 10,
    cache_creation_input_tokens: 10,
    cache_creation: {
      ephemeral_5m_input_tokens: 0,
      ephemeral_1h_input_tokens: 0,
      [`ephemeral_${ttl}_input_tokens`]: 10,
    },
    output_tokens: 1,
  }
  send('message_start', {
    message: { id: randomUUID(), type: 'message', role: 'assistant', model, content: [], usage },
  })
  // The default model signs its thinking.
  send('content_block_start', { index: 0, content_block: { type: 'thinking', thinking: '', signature: '' } })
  send('content_block_delta', { index: 0, delta: { type: 'signature_delta', signature: btoa(randomUUID()) } })
  send('content_block_stop', { index: 0 })
  for (const [nth, part] of [step].flat().entries()) {
    const index = nth + 1
    const [content_block, delta] = part.name
      ? [
          { type: 'tool_use', id: `toolu_${randomUUID()}`, name: part.name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(part.input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: part },
        ]
    send('content_block_start', { index, content_block })
    send('content_block_delta', { index, delta })
    send('content_block_stop', { index })
  }
  send('message_delta', { delta: { stop_reason: typeof step === 'string' ? 'end_turn' : 'tool_use' }, usage })
  send('message_stop')
  response.end()
}

/** The real Claude Code in a scratch home, with our plugin installed by the README's command. */
export function claudeCode(files = {}, homeFiles = {}) {
  const [workspace, home] = [scratch(files), scratch(homeFiles)]
  mkdirSync(join(home, 'tmp'))
  const env = {
    ...OFFLINE,
    PATH: `${FOLDER}${delimiter}${process.env.PATH}`,
    HOME: home,
    TMPDIR: join(home, 'tmp'),
    SHELL: '/bin/bash',
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    DENSITY_HOME: join(home, '.density'),
  }
  const ours = (...args) => cli(args, { cwd: workspace, env })
  expect(ours('install', 'claude-code')).toMatchObject({ status: 0 })

  /**
   * Runs `claude -p`. A step may be a function of the request. `said` is what the user is told beside the answer.
   * A `prompt` of two texts has the second typed during the first request.
   */
  async function run(prompt, steps, flags = []) {
    const requests = []
    const [first, typedLater] = [prompt].flat()
    const typed = content => `${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`
    const server = createServer(async (request, response) => {
      if (request.url.split('?')[0] !== '/v1/messages') return response.writeHead(404).end()
      const body = await json(request)
      if (typedLater && requests.length === 0) child.stdin.end(typed(typedLater))
      const step = steps[requests.push(body) - 1] ?? 'Done.'
      return stream(response, body, typeof step === 'function' ? step(body) : step)
    })
    // The server is the proxy for all other hosts too, and forwards nothing.
    const outward = []
    server.on('connect', ({ url }, socket) => outward.push(url) && socket.destroy())
    await once(server.listen(0, '127.0.0.1'), 'listening')
    const url = `http://127.0.0.1:${server.address().port}`
    const args = [
      '-p',
      ...(typedLater ? ['--input-format', 'stream-json'] : [first]),
      '--output-format',
      'stream-json',
      '--verbose',
      ...flags,
    ]
    const child = spawn(`${FOLDER}/claude`, [...args, '--allowedTools', 'Bash,Read,Edit,Agent'], {
      cwd: workspace,
      env: { ...env, ANTHROPIC_API_KEY: 'dummy', ANTHROPIC_BASE_URL: url, HTTPS_PROXY: url, NO_PROXY: '127.0.0.1' },
      stdio: [typedLater ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    })
    child.stdin?.write(typed(first))
    onTestFinished(() => void child.kill('SIGKILL'))
    const [out, err, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')])
    server.close().closeAllConnections()
    expect(status, err + out.slice(-2000)).toBe(0)
    expect(outward).toEqual([])
    const events = out.split('\n').flatMap(line => (line === '' ? [] : JSON.parse(line)))
    const { result, session_id: id } = events.findLast(event => event.type === 'result')
    const said = events
      .filter(event => event.subtype === 'ui_log')
      .map(event => event.text)
      .join('\n')
    return { requests, last: requests.at(-1), result, said, session: `claude-code-${id}` }
  }

  const ledger = session => JSON.parse(ours('stats', session, '--json').out).sessions[0]
  const doctor = () => JSON.parse(ours('doctor', '--json').out).findings.filter(({ part }) => part === 'claude-code')
  return { workspace, home, env, ours, run, ledger, doctor }
}
