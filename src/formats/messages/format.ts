import type { Change } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import type { ToolDefinition } from '../../core/contract/tools.js'
import type { Patch } from '../patch.js'
import { textPatch } from '../patch.js'
import type { Wire } from '../wire.js'

/** One provider's shape of messages. */
export interface MessageFormat {
  /** The items of one message. Each message that the model gets has at least one. */
  read(message: Wire): Item[]
  /** What becomes of a message, given a change for each of its items that has one. At least one is new text, new arguments or a removal. */
  write(message: Wire, changes: readonly (Change | undefined)[]): Patch | 'removed'
  /** A message of ours. `history` shows what the provider expects of one. */
  compose(role: 'assistant' | 'user', text: string, history: readonly Wire[]): Wire
  declare(tool: ToolDefinition): Wire
  /** Whether a change to what was already sent would invalidate signed reasoning: `now`, or once there is some. */
  binding?(messages: readonly Wire[], model: string | undefined): 'now' | 'later' | undefined
  /** Whether the message can only be of another format. */
  isForeign(message: Wire): boolean
}

/** `write` for a message that is one item, whose text is in `content`. */
export function writeContent(message: Wire, [change]: readonly (Change | undefined)[]): Patch | 'removed' {
  return change?.text === undefined ? 'removed' : { fields: { content: textPatch(message.content, change.text) } }
}
