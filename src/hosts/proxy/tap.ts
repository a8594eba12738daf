import type { IncomingMessage } from 'node:http'
import { createParser } from 'eventsource-parser'
import { answerDigest } from '../../formats/messages/answer.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, objectsIn } from '../../formats/wire.js'
import { decoderFor } from './bodies.js'

/** Past this much of a whole reply, or of one event, the tap gives up. The reply itself goes through. */
const MOST_CHARS = 16 * 1024 * 1024

export interface Heard {
  readonly usage: Wire
  /** The output items of a reply of the Responses API. */
  readonly output: readonly Wire[]
  /** What Anthropic says that it cleared. */
  readonly applied: readonly Wire[]
  /** The digest of an answer of Anthropic's. */
  readonly answer?: string | undefined
}

/** Listens to a reply on its way to the client. It resolves when the reply ends or breaks off, and never rejects. */
export function tap(reply: IncomingMessage): Promise<Heard> {
  let heard: Heard = { usage: {}, output: [], applied: [] }
  const take = (json: string): void => {
    try {
      const isWanted =
        json.includes('"usage"') || (!heard.answer && /"(?:content_block_start|signature_delta)"/.test(json))
      const event = isWanted ? fieldsOf(JSON.parse(json)) : {}
      const { usage, output, context_management: managed } = fieldsOf(event.response ?? event.message ?? event)
      // Anthropic gives the input at the start, and the output, with nulls for the rest, at the end.
      const counts = Object.entries(fieldsOf(usage)).filter(([, count]) => count !== null)
      heard = {
        usage: { ...heard.usage, ...Object.fromEntries(counts) },
        output: output ? objectsIn(output) : heard.output,
        applied: managed ? objectsIn(fieldsOf(managed).applied_edits) : heard.applied,
        answer: heard.answer || answerDigest(objectsIn(event.content ?? [event.content_block, event.delta])),
      }
    } catch {
      // Not JSON, and so no usage.
    }
  }
  const decoder = decoderFor(reply)
  if (!decoder) return Promise.resolve(heard)
  let [whole, pending] = ['', 0]
  const onEvent = ({ data }: { data: string }): void => {
    pending = 0
    take(data)
  }
  const events = reply.headers['content-type']?.includes('event-stream') ? createParser({ onEvent }) : undefined
  decoder.setEncoding('utf8').on('data', (text: string) => {
    pending += text.length
    if (pending > MOST_CHARS) decoder.destroy()
    else if (events) events.feed(text)
    else whole += text
  })
  reply.on('data', chunk => decoder.destroyed || decoder.write(chunk)).on('close', () => decoder.end())
  return new Promise(resolve => {
    decoder
      .on('error', () => undefined)
      .on('close', () => {
        take(whole)
        resolve(heard)
      })
  })
}
