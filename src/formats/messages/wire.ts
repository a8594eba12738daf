import type { Item } from '../../core/contract/item.js'
import type { ToolDefinition } from '../../core/contract/tools.js'
import type { Slot } from '../../core/conversation/view.js'

/** An object as it came over the wire. Nothing about it is certain, and unknown fields must survive. */
export type Wire = Readonly<Record<string, unknown>>

/** One provider's shape of messages. */
export interface MessageFormat {
  /** The items of one message. Each message has at least one. */
  read(message: Wire): Item[]
  /** The message as its items' slots have it: the same object if they changed nothing, and none if all are gone. */
  write(message: Wire, slots: readonly Slot[]): Wire | undefined
  /** A message of ours. `history` shows what the provider expects of one. */
  compose(role: 'assistant' | 'user', text: string, history: readonly Wire[]): Wire
  declare(tool: ToolDefinition): Wire
  /** Whether a change to what was already sent would invalidate signed reasoning: `now`, or once there is some. */
  binding?(messages: readonly Wire[], model: string | undefined): 'now' | 'later' | undefined
  /** Whether the message can only be of another format. */
  isForeign(message: Wire): boolean
}

export function isWire(value: unknown): value is Wire {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function objectsIn(value: unknown): Wire[] {
  return Array.isArray(value) ? value.filter(isWire) : []
}

export function fieldsOf(value: unknown): Wire {
  return isWire(value) ? value : {}
}

export function stringOf(value: unknown): string {
  return typeof value === 'string' ? value : ''
}

const origins = new WeakMap<object, unknown>()

/** A copy with other fields, which remembers what it was made from. */
export function changed(original: Wire, fields: Wire): Wire {
  const copy = { ...original, ...fields }
  origins.set(copy, original)
  return copy
}

export function originOf(value: unknown): unknown {
  return isWire(value) ? origins.get(value) : undefined
}

function isTextPart(part: unknown): part is Wire & { text: string } {
  return isWire(part) && typeof part.text === 'string' && /^(?:input_|output_)?text$/.test(stringOf(part.type))
}

/** The text of a content field, which is a string or a list of parts. */
export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return stringOf(content)
  return content
    .filter(isTextPart)
    .map(part => part.text)
    .join('\n')
}

/** A content field in its own shape, with other text. Text parts become one, which keeps their fields; other parts stay. */
export function withText(content: unknown, text: string): unknown {
  if (!Array.isArray(content)) return text
  const first = content.findIndex(isTextPart)
  if (first === -1) return [{ type: 'text', text }, ...content]
  const merged = changed(content[first], Object.assign({}, ...content.filter(isTextPart), { text }))
  return content.flatMap((part: unknown, index) => (index === first ? [merged] : isTextPart(part) ? [] : [part]))
}

export function isUnchanged({ text, known }: Slot): boolean {
  return text === known.item.text
}
