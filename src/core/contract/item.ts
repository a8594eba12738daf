import { abridged, digestOf, isLarge } from '../base/text.js'
import { Document } from '../content/document.js'

/** A call that the assistant made. */
export interface ToolCall {
  /** The id that pairs it with its result. Some providers reuse ids. */
  readonly id: string
  /** The tool's name. */
  readonly tool: string
  /** The arguments, as JSON or free text. */
  readonly args: string
}

/** One piece of a conversation, in no provider's shape. A message with several tool results is several items. */
export interface Item {
  /** `system` is also whatever a host, and not a person, wrote in the user's role. */
  readonly role: 'system' | 'user' | 'assistant' | 'tool'
  /** Its text, without images or reasoning. */
  readonly text: string
  /** For the assistant, the calls that it made. */
  readonly calls?: readonly ToolCall[]
  /** For a result, the id of its call. */
  readonly callId?: string
  /** For a result, whether the host flagged it as an error. */
  readonly isError?: boolean
  /** A notice of ours, which the host keeps in its own history. */
  readonly isOurs?: boolean
  /** The summary of a provider's own compaction, which ignores all items before this one. `text` has it too. */
  readonly summary?: string
  /** The host forbids any change to it. */
  readonly pinned?: boolean
  /** The host can send its calls with other arguments, even if it is `pinned` in its place. */
  readonly callsMayChange?: boolean
  /** It has an image or another part that is no text. The archive cannot hold that, so no card or removal may take the item. */
  readonly hasAttachment?: boolean
  /** The host does not show it, and it may hold a secret, so a compaction does not archive it. */
  readonly isSecret?: boolean
}

/** The text of an item that is a summary which only its provider can read. */
export const encryptedSummary = (content: string): string => `[encrypted summary ${digestOf(content).slice(0, 12)}]`

/** The strings in a call's arguments, one to a line, as the model meant them and not as JSON escapes them. */
export function argumentText({ args }: ToolCall): string {
  const strings: string[] = []
  const collect = (value: unknown): void => {
    if (typeof value === 'object' && value !== null) Object.values(value).forEach(collect)
    else strings.push(String(value))
  }
  try {
    collect(JSON.parse(args))
    return strings.join('\n')
  } catch {
    return args
  }
}

/** All that the model reads of an item. */
export function fullText(item: Item): string {
  return [item.text, ...(item.calls ?? []).map(argumentText)].join('\n')
}

/** A stretch of conversation as plain text, for the archive and for people. */
export function renderItems(items: readonly Item[]): string {
  const blocks = items.map(({ role, text, calls = [], isError }) => {
    const called = calls.map(call => `\n[call ${call.tool}]\n${argumentText(call)}`)
    return `[${role}${isError ? ', error' : ''}]\n${text}${called.join('')}`
  })
  return blocks.join('\n\n').toWellFormed()
}

/** Works something out once for each item. An item is frozen, and what is noted of it goes when the item does. */
export function perItem<Entry extends { readonly item: Item }, Value>(
  workOut: (entry: Entry) => Value,
): (entry: Entry) => Value {
  const values = new WeakMap<Item, Value>()
  return entry => {
    const known = values.get(entry.item)
    if (known !== undefined) return known
    const value = workOut(entry)
    values.set(entry.item, value)
    return value
  }
}

type Result = { readonly item: Item; readonly call: ToolCall | undefined }

/** A result of the history, taken apart. Of a large one, only the start and the end are read. */
export const skimOf: (result: Result) => Document = perItem(
  ({ item, call }) => new Document(abridged(item.text), call ?? { tool: '' }),
)

/** The same with every line. That of a large result is not kept. */
export function documentOf(result: Result): Document {
  return isLarge(result.item.text) ? new Document(result.item.text, result.call ?? { tool: '' }) : skimOf(result)
}
