import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { onTestFinished } from 'vitest'
import { BIN } from './cli.js'
import { scratch } from './scratch.js'

/** The built bridge, spoken to as a host would. `answer` takes its questions. */
export async function startBridge({ hello = {}, cwd = scratch(), answer = () => ({ error: 'none' }) } = {}) {
  const child = spawn(process.execPath, [BIN, 'bridge'], { cwd, stdio: ['pipe', 'pipe', 'ignore'] })
  const ended = once(child, 'exit')
  const end = () => child.stdin.end() && ended
  onTestFinished(end)
  const waiting = new Map()
  let requests = 0
  createInterface({ input: child.stdout }).on('line', async text => {
    const line = JSON.parse(text)
    if (line.ask) child.stdin.write(`${JSON.stringify({ v: 1, answer: line.ask, ...(await answer(line)) })}\n`)
    else waiting.get(line.id)(line)
  })
  const raw = (id, text) =>
    new Promise(resolve => {
      waiting.set(id, resolve)
      child.stdin.write(`${text}\n`)
    })
  const send = (op, fields) => raw(++requests, JSON.stringify({ v: 1, id: requests, op, session: 's', ...fields }))
  const prepare = async (keep, messages, fields) =>
    (await send('prepare', { format: 'gptme', keep, messages, tools: ['density_recall'], ...fields })).ok
  return { raw, send, prepare, end, greeting: (await send('hello', hello)).ok }
}
