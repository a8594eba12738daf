import type { Item } from '../../core/contract/item.js'
import type { Route } from '../../core/contract/route.js'
import { toChatMessage } from '../messages/chat.js'
import type { Wire } from '../wire.js'
import { stringOf } from '../wire.js'

/** A message in Chat Completions shape, and when it was written if the recording says. */
export interface Said {
  readonly message: Wire
  readonly at: number | undefined
  /** What the recording had said of the model by then. */
  readonly route?: Route
  /** A subagent took it over from its parent, and so made no request for it. */
  readonly isInherited?: boolean
}

/** The host replaced `hidden` by a summary. `history` is what the model saw afterwards. */
export interface RecordedCompaction {
  readonly summary: string
  readonly hidden: readonly Wire[]
  readonly history: readonly Wire[]
}

export interface Transcript {
  readonly format: string
  readonly route: Route
  readonly steps: readonly (Said | RecordedCompaction)[]
  /** Lines that were torn, or of a type that the reader does not know. */
  readonly skippedLines: number
}

export const isAnswer = ({ message, isInherited }: Said): boolean => message.role === 'assistant' && !isInherited

export function requestsIn({ steps }: Transcript): number {
  return steps.filter(step => 'message' in step && isAnswer(step)).length
}

/** Reads one host's JSON Lines. */
export interface LogReader {
  readonly format: string
  recognises(record: Wire): boolean
  read(records: readonly Wire[], recording: Recording): void
}

/** Milliseconds since 1970, from such a number or from a date as text. */
export function timeOf(time: unknown): number | undefined {
  const at = typeof time === 'number' ? time : Date.parse(stringOf(time))
  return Number.isFinite(at) ? at : undefined
}

/** Collects what a reader finds. */
export class Recording {
  readonly steps: (Said | RecordedCompaction)[] = []
  route: Route = {}
  skippedLines = 0
  isInheriting = false
  history: Wire[] = []

  say(item: Item, time?: unknown): Wire {
    const message = toChatMessage(item)
    this.steps.push({ message, at: timeOf(time), route: this.route, ...(this.isInheriting && { isInherited: true }) })
    this.history.push(message)
    return message
  }

  /** Adds to an assistant message that a log spreads over several lines. */
  extend(message: Wire, { text, calls = [] }: Item): void {
    const { tool_calls: more = [] } = toChatMessage({ role: 'assistant', text, calls })
    // Neither the calls nor the text so far are copied: one message may have very many lines.
    const tool_calls = (message.tool_calls as Wire[] | undefined) ?? []
    for (const call of more as Wire[]) tool_calls.push(call)
    const before = stringOf(message.content)
    Object.assign(
      message,
      { content: before && text ? `${before}\n${text}` : before || text },
      tool_calls.length > 0 && { tool_calls },
    )
  }

  /** `replacement` takes the place of the first hidden message. A summary is the host's word, not the user's. */
  compact(
    summary: string,
    hidden: readonly Wire[],
    replacement: readonly Wire[] = [{ role: 'system', content: summary }],
  ): void {
    const gone = new Set(hidden)
    const place = Math.max(0, hidden[0] ? this.history.indexOf(hidden[0]) : this.history.length)
    const staying = this.history.filter(message => !gone.has(message))
    this.history = [...staying.slice(0, place), ...replacement, ...staying.slice(place)]
    this.steps.push({ summary, hidden, history: [...this.history] })
  }
}
