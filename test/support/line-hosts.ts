import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { onTestFinished } from 'vitest'
import { TESTED_VERSION } from '../../src/hosts/claude-code/versions.js'
import { BIN } from './cli.js'
import { scratch } from './scratch.js'
import { answer, step, user } from './sessions.js'

const SUMMARY = 'Work went on.'

/** The built command, asked one line at a time. `ask` gives nothing if the process ends first. */
export function lineProcess(command, { env = {}, cwd = scratch() } = {}) {
  const child = spawn(process.execPath, [BIN, command], { cwd, env: { ...process.env, ...env } })
  const [ended, lines] = [once(child, 'close'), createInterface({ input: child.stdout })[Symbol.asyncIterator]()]
  onTestFinished(() => void child.kill('SIGKILL'))
  child.stdin.on('error', () => undefined)
  const host = {
    child,
    ended,
    said: '',
    async ask(request) {
      child.stdin.write(`${JSON.stringify({ v: 1, ...request })}\n`)
      const { value = '' } = await lines.next()
      // A kill may tear the line.
      try {
        return JSON.parse(value)
      } catch {
        return undefined
      }
    },
  }
  child.stderr.on('data', chunk => (host.said += chunk))
  return host
}

// An act is `{ say }`, `{ tool, args, text }` or `{ compact: true }`. Each of these yields the requests that its host
// makes for them, and is given the answers. A request holds the whole history, so that any process can take it.

export function* asBridgeHost(acts) {
  let messages = []
  for (const [nth, { say, tool, args, text, compact }] of acts.entries()) {
    if (compact) yield { op: 'compacted', session: 's', format: 'chat', hidden: messages, summary: SUMMARY }
    if (compact) messages = [user(SUMMARY)]
    else messages = [...messages, ...(tool ? step(tool, args, text, `call${nth}`) : [user(say), answer('OK.')])]
    yield { op: 'prepare', session: 's', format: 'chat', keep: 0, messages, tools: ['density_recall'] }
  }
}

export function* asClaudeCode(acts, session = 's') {
  const context = { version: TESTED_VERSION, workspace: '.', session, canRecall: true, failures: [] }
  let [fresh, handles] = [[], 0]
  const message = (role, text, more) => ({ role, text, toolUses: [], handle: `m${handles++}`, ...more })
  const told = op => ({ ...context, op, history: { keep: 0, fresh } })
  for (const [nth, { say, tool, args, text, compact }] of acts.entries()) {
    if (compact) {
      const after = [message('user', SUMMARY)]
      const { notices } = yield { ...context, op: 'compacted', before: fresh, after }
      fresh = [...after, ...notices.map(notice => message('user', notice))]
    } else if (tool) {
      const result = { tool_use_id: `call${nth}`, text, isError: false }
      fresh = [...fresh, message('assistant', '', { toolUses: [{ tool_use_id: `call${nth}`, tool, input: args }] })]
      const shown = yield { ...told('result'), result }
      fresh = [...fresh, message('user', '', { toolResults: [{ ...result, text: shown.text }] })]
    } else fresh = [...fresh, message('user', say), message('assistant', 'OK.')]
    yield told('step')
  }
}

/** Has `ask` answer all of a host's requests, and gives the answers. */
export async function played(requests, ask) {
  const answers = []
  for (let next = requests.next(); !next.done; next = requests.next(answers.at(-1)))
    answers.push(await ask(next.value, answers.length))
  return answers
}
