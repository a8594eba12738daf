import { execFile } from 'node:child_process'
import { readFileSync, writeFileSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { BIN, ROOT } from './cli.js'
import { scratch } from './scratch.js'
import { scriptedServer } from './server.js'

export const textOf = ({ content }) =>
  Array.isArray(content) ? content.map(part => part.text).join('') : (content ?? '')
export const wholeText = request => request.messages.map(textOf).join('\n')

const PARAMETER = { shell: 'command', ipython: 'code', read: 'path' }
let calls = 0

/** A call is `[tool, body]`, where the body is the tool's one argument or an object of them. */
function replyOf(step, format) {
  if (typeof step === 'string') return { content: step }
  const made = Array.isArray(step[0]) ? step : [step]
  if (format === 'tool') {
    const tool_calls = made.map(([name, body], index) => {
      const args = JSON.stringify(typeof body === 'string' ? { [PARAMETER[name]]: body } : body)
      return { index, id: `call_${++calls}`, type: 'function', function: { name, arguments: args } }
    })
    return { tool_calls }
  }
  const written = made.map(([name, given]) => {
    const body = typeof given === 'string' ? given : JSON.stringify(given)
    const escaped = body.replaceAll('&', '&amp;').replaceAll('<', '&lt;')
    return format === 'xml'
      ? `<tool-use>\n<${name}>\n${escaped}\n</${name}>\n</tool-use>`
      : `\`\`\`${name}\n${body}\n\`\`\``
  })
  return { content: written.join('\n\n') }
}

/** The real `gptme` command in a home of its own, with the plugin installed and a scripted model on loopback. */
export async function realGptme({ format = 'markdown', files = {}, config = '', variables = {} } = {}) {
  const home = scratch({ '.config/gptme/config.toml': config })
  const gptme = { home, cwd: scratch(files), script: [], requests: [], summaries: [], compactions: [] }
  const answer = body => {
    const [first, last] = [textOf(body.messages[0]), textOf(body.messages.at(-1))]
    if (/conversation titles/.test(first)) return 'A title'
    if (first.startsWith('You keep the notes'))
      return gptme.summaries.push(body) && (typeof gptme.summary === 'function' ? gptme.summary(body) : gptme.summary)
    if (/## Objective/.test(last)) return gptme.compactions.push(body) && '## Objective\nLook after the service.'
    gptme.requests.push(body)
    const next = gptme.script.shift() ?? ['complete', {}]
    return typeof next === 'function' ? next(body) : next
  }
  const model = await scriptedServer(async ({ body, raw, path }, response) => {
    if (!body) return void response.setHeader('content-type', 'text/html').end(gptme.pages?.[path])
    const step = await answer(body)
    if (step === undefined) return void response.writeHead(400).end('{}')
    if (step.refusal)
      return void response
        .writeHead(400, { 'content-type': 'application/json' })
        .end(JSON.stringify({ error: step.refusal }))
    const delta = replyOf(step.said ?? step, format)
    const usage = { prompt_tokens: Math.ceil(raw.length / 4), completion_tokens: step.tokens ?? 20, total_tokens: 0 }
    const finish_reason = delta.tool_calls ? 'tool_calls' : 'stop'
    if (!body.stream) return { choices: [{ index: 0, message: { role: 'assistant', ...delta }, finish_reason }], usage }
    const chunks = [{ choices: [{ index: 0, delta }] }, { choices: [{ index: 0, delta: {}, finish_reason }], usage }]
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(`${chunks.map(chunk => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n`)
  })
  const env = {
    PATH: `${ROOT}.hosts/gptme/bin${delimiter}${process.env.PATH}`,
    HOME: home,
    LANG: 'C.UTF-8',
    COLUMNS: '400',
    DENSITY_HOME: process.env.DENSITY_HOME,
    DSH_HOME: process.env.DSH_HOME,
    OPENAI_BASE_URL: `${model.url}/v1`,
    GPTME_TIKTOKEN_TIMEOUT: '0',
    GPTME_DISABLE_PATH_INCLUDE: '1',
    GPTME_BREAK_ON_TOOLUSE: '0',
    ...variables,
  }
  const start = (program, args, more = {}) =>
    new Promise(resolve => {
      gptme.process = execFile(program, args, { cwd: gptme.cwd, env: { ...env, ...more } }, (error, out, err) =>
        resolve({ status: error ? error.code : 0, out, printed: out + err }),
      )
      gptme.process.stdin.end()
    })
  const launchFile = join(env.DENSITY_HOME, 'gptme/density_guard/launch.json')
  Object.assign(gptme, {
    url: model.url,
    guard: (args, more) => start(process.execPath, [BIN, ...args], more),
    /** Prompts and slash commands run in turn, in one conversation that a later run resumes. */
    run(prompts, script, { args = [], ...more } = {}) {
      gptme.script = [...script]
      const flags = [
        '--non-interactive',
        '--name',
        'chat',
        '-m',
        'local/mock',
        '--tool-format',
        format,
        '-w',
        gptme.cwd,
      ]
      return start(
        'gptme',
        [...flags, '--system', 'short', ...args, ...prompts.flatMap(prompt => ['-', prompt]).slice(1)],
        more,
      )
    },
    launchWith(...command) {
      writeFileSync(launchFile, JSON.stringify({ ...JSON.parse(readFileSync(launchFile, 'utf8')), command }))
    },
  })
  await gptme.guard(['install', 'gptme'])
  return gptme
}

/** The ids of calls that are not followed at once by their result, and of results that have no call. */
export function unpaired({ messages }) {
  const open = new Set()
  const faults = []
  for (const { role, tool_calls = [], tool_call_id } of messages) {
    if (role === 'tool' && !open.delete(tool_call_id)) faults.push(tool_call_id)
    if (role !== 'tool') faults.push(...open)
    for (const { id } of tool_calls) open.add(id)
  }
  return [...faults, ...open]
}
