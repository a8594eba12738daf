import { createParser, type EventSourceParser } from 'eventsource-parser'
import { answerDigest } from '../../formats/messages/answer.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, objectsIn } from '../../formats/wire.js'

/** Past this much of a whole reply, or of one event, the listener gives up. The reply itself goes through. */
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

/** Picks what the ledger needs out of a reply or a stream, piece by piece. */
export class Listener {
  readonly #events: EventSourceParser | undefined
  #heard: Heard = { usage: {}, output: [], applied: [] }
  #whole = ''
  #pending = 0

  constructor(contentType: string | null | undefined) {
    const onEvent = ({ data }: { data: string }): void => {
      this.#pending = 0
      this.#take(data)
    }
    this.#events = contentType?.includes('event-stream') ? createParser({ onEvent }) : undefined
  }

  /** Returns whether it still listens. */
  feed(text: string): boolean {
    this.#pending += text.length
    if (this.#pending > MOST_CHARS) return false
    if (this.#events) this.#events.feed(text)
    else this.#whole += text
    return true
  }

  end(): Heard {
    this.#take(this.#whole)
    return this.#heard
  }

  #take(json: string): void {
    try {
      const isWanted =
        json.includes('"usage"') || (!this.#heard.answer && /"(?:content_block_start|signature_delta)"/.test(json))
      const event = isWanted ? fieldsOf(JSON.parse(json)) : {}
      const { usage, output, context_management: managed } = fieldsOf(event.response ?? event.message ?? event)
      // Anthropic gives the input at the start, and the output, with nulls for the rest, at the end.
      const counts = Object.entries(fieldsOf(usage)).filter(([, count]) => count !== null)
      this.#heard = {
        usage: { ...this.#heard.usage, ...Object.fromEntries(counts) },
        output: output ? objectsIn(output) : this.#heard.output,
        applied: managed ? objectsIn(fieldsOf(managed).applied_edits) : this.#heard.applied,
        answer: this.#heard.answer || answerDigest(objectsIn(event.content ?? [event.content_block, event.delta])),
      }
    } catch {
      // Not JSON, and so no usage.
    }
  }
}
