import type { Readable, Writable } from 'node:stream'
import { InputError, messageOf } from '../../core/base/errors.js'
import { linesOf } from '../../files/lines.js'
import type { Wire } from '../../formats/wire.js'
import { isWire, stringOf } from '../../formats/wire.js'

export const PROTOCOL_VERSION = 1

/** A request that is refused for a reason on which the host can act. */
export class Refusal extends Error {
  readonly code: 'version' | 'out-of-step'

  constructor(code: Refusal['code'], message: string) {
    super(message)
    this.code = code
  }
}

/** Puts a question to the host while it waits for a reply. */
export type Ask = (what: 'model' | 'earlier', question?: Wire) => Promise<unknown>
export type Handler = (request: Wire, ask: Ask) => Promise<Wire>

/** Answers JSON lines, side by side, until the input ends. Resolves once the last has its reply. */
export async function serveLines(input: Readable, output: Writable, handle: Handler): Promise<void> {
  const send = (line: Wire): void => void output.write(`${JSON.stringify({ v: PROTOCOL_VERSION, ...line })}\n`)
  const questions = new Map<unknown, (answer: Wire) => void>()
  const working = new Set<Promise<void>>()
  let [asked, ended] = [0, false]

  const askFor =
    (id: unknown): Ask =>
    async (what, question) => {
      const ask = ++asked
      const answer = new Promise<Wire>(resolve => questions.set(ask, resolve))
      if (!ended) send({ id, ask, what, ...question })
      const { ok, error } = ended ? { ok: undefined, error: 'the host has gone' } : await answer
      questions.delete(ask)
      if (error !== undefined) throw new Error(stringOf(error))
      return ok
    }
  const reply = async (request: Wire | undefined): Promise<void> => {
    const id = request?.id ?? null
    try {
      if (!request) throw new InputError('a line must hold one JSON object')
      if (request.v !== PROTOCOL_VERSION)
        throw new Refusal(
          'version',
          `the host speaks version ${JSON.stringify(request.v)}, and the bridge ${PROTOCOL_VERSION}`,
        )
      send({ id, ok: await handle(request, askFor(id)) })
    } catch (error) {
      const code = error instanceof Refusal ? error.code : error instanceof InputError ? 'bad-request' : 'failed'
      send({ id, error: { code, message: messageOf(error) } })
    }
  }

  for await (const line of linesOf(input)) {
    if (line.trim() === '') continue
    const request = parse(line)
    if (request && 'answer' in request) questions.get(request.answer)?.(request)
    else {
      const work = reply(request).finally(() => working.delete(work))
      working.add(work)
    }
  }
  ended = true
  for (const answer of questions.values()) answer({ error: 'the host has gone' })
  await Promise.all(working)
}

function parse(line: string): Wire | undefined {
  try {
    const value: unknown = JSON.parse(line)
    return isWire(value) ? value : undefined
  } catch {
    return undefined
  }
}
