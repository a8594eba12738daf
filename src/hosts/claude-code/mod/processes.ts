import type { ModMessage } from '../../../formats/messages/claude-code-mod.js'
import type { Context, HistoryUpdate, Operation } from '../protocol.js'
import { MOST_HISTORIES } from '../protocol.js'
import type { Child, Host } from './api.js'
import { sharedStart } from './messages.js'

/** The hook's command line, which `install` writes above the bundle. */
declare const HOOK: readonly string[]

/** Longer than the default `deadlineMs`, so that a slow strategy is named by the process itself. */
const TIMEOUT_MS = 15_000
const MOST_IDLE = 2
const LAST_WRITES_MS = 1000

interface Worker {
  readonly child: Child
  /** What it has been told of each conversation, the latest last. */
  readonly histories: Map<string, readonly ModMessage[]>
}

/** Processes that wait for a request. Each takes one at a time, so one that hangs holds up no other conversation. */
const idle: Worker[] = []

async function inTime<Value>($: Host, ms: number, work: Promise<Value>): Promise<Value> {
  let timer: { cancel(): void } | undefined
  const late = new Promise<never>((_, reject) => {
    timer = $.clock.after(ms, () => reject(new Error(`no answer in ${ms / 1000} seconds`)))
  })
  try {
    return await Promise.race([work, late])
  } finally {
    timer?.cancel()
  }
}

/** The next reply of a process. @throws if it refuses the request, or ends first. */
async function replyOf($: Host, child: Child): Promise<unknown> {
  const written = { stdout: '', stderr: '' }
  for (;;) {
    const piece = await $.process.read(child)
    if ('exit' in piece) {
      const { code, signal } = piece.exit
      throw new Error(/^\w*Error\b.*/m.exec(written.stderr)?.[0] ?? signal ?? `exit status ${code}`)
    }
    written[piece.stream] += piece.text
    const [start, end] = [written.stdout.indexOf('{"v":'), written.stdout.lastIndexOf('\n')]
    if (start === -1 || end < start) continue
    const { ok, error } = JSON.parse(written.stdout.slice(start, written.stdout.indexOf('\n', start)))
    if (error) throw new Error(error.message)
    return ok
  }
}

/** One that knows the conversation, if any is free. */
async function workerFor($: Host, conversation: string, cwd: string): Promise<Worker> {
  const place = idle.findLastIndex(({ histories }) => histories.has(conversation))
  const [free] = idle.splice(place, 1)
  return free ?? { child: { token: (await $.process.open({ argv: HOOK, cwd })).token }, histories: new Map() }
}

function update({ histories }: Worker, conversation: string, messages: readonly ModMessage[]): HistoryUpdate {
  const keep = sharedStart(histories.get(conversation) ?? [], messages)
  histories.delete(conversation)
  histories.set(conversation, messages)
  for (const oldest of [...histories.keys()].slice(0, -MOST_HISTORIES)) histories.delete(oldest)
  return { keep, fresh: messages.slice(keep) }
}

/** Has a process answer the request. Of `messages`, only what is new to that process is sent. */
export async function exchange(
  $: Host,
  request: Context & { readonly op: Operation },
  messages: readonly ModMessage[] | undefined,
): Promise<unknown> {
  const conversation = `${request.session} ${request.agent ?? ''}`
  const worker = await workerFor($, conversation, request.workspace)
  const { child } = worker
  try {
    const history = messages && update(worker, conversation, messages)
    const sent = $.process.send({ ...child, text: `${JSON.stringify({ ...request, history })}\n` })
    // If it cannot be sent, the process has ended, and its output says why.
    const [, reply] = await inTime($, TIMEOUT_MS, Promise.all([sent.catch(() => undefined), replyOf($, child)]))
    if (idle.length < MOST_IDLE) idle.push(worker)
    else await retire($, child)
    return reply
  } catch (error) {
    await $.process.close(child).catch(() => undefined)
    throw error
  }
}

/** Lets a process write its ledgers, which trail its replies. */
async function retire($: Host, child: Child): Promise<void> {
  await $.process.end(child).catch(() => undefined)
  await inTime($, LAST_WRITES_MS, replyOf($, child)).catch(() => undefined)
  await $.process.close(child).catch(() => undefined)
}

export async function retireAll($: Host): Promise<void> {
  await Promise.all(idle.splice(0).map(({ child }) => retire($, child)))
}
