import type { Item, ToolCall } from '../../core/contract/item.js'
import type { Patch } from '../patch.js'
import { argumentsPatch, callsPatch } from '../patch.js'
import type { Wire } from '../wire.js'
import { attachmentIn, fieldsOf, isWire, objectsIn, stringOf, textOf } from '../wire.js'
import type { MessageFormat } from './format.js'
import { writeContent } from './format.js'

function readCall(call: Wire): ToolCall {
  const { name, arguments: args, input } = fieldsOf(call.function ?? call.custom)
  const given = args ?? input ?? ''
  return {
    id: stringOf(call.id),
    tool: stringOf(name),
    args: typeof given === 'string' ? given : JSON.stringify(given),
  }
}

function writeCall(call: Wire, args: string): Patch {
  const kind = call.function ? 'function' : 'custom'
  const { arguments: given, input } = fieldsOf(call[kind])
  if (args === readCall(call).args) return { fields: {} }
  return { fields: { [kind]: { fields: { [given ? 'arguments' : 'input']: argumentsPatch(given ?? input, args) } } } }
}

/** Gemini signs its calls, and gateways pass that on in fields of their own. */
function isSigned({ tool_calls, reasoning_details }: Wire): boolean {
  const signs = (call: Wire): boolean => Boolean(call.extra_content ?? call.provider_specific_fields)
  return objectsIn(reasoning_details).length > 0 || objectsIn(tool_calls).some(signs)
}

/** OpenAI Chat Completions, which DeepSeek and most local servers speak too. */
export const chat: MessageFormat = {
  read(message: Wire): Item[] {
    const { role, content } = message
    const text = textOf(content)
    if (role === 'tool') {
      const item: Item = { role, text, callId: stringOf(message.tool_call_id), isError: message.is_error === true }
      return [Object.assign(item, attachmentIn(content))]
    }
    if (role === 'assistant') {
      const calls = objectsIn(message.tool_calls).map(readCall)
      // The retired form of a call has no id to pair it by, so it is never taken out.
      const pinned = Boolean(message.function_call)
      const item: Item =
        calls.length > 0 && !isSigned(message)
          ? { role, text, calls, pinned, callsMayChange: true }
          : { role, text, calls, pinned }
      return [Object.assign(item, attachmentIn(content) ?? attachmentIn(message.audio) ?? attachmentIn(message.images))]
    }
    return [{ role: message.role === 'user' ? 'user' : 'system', text }]
  },
  write(message, changes): Patch | 'removed' {
    const calls = changes[0]?.calls
    if (!calls) return writeContent(message, changes)
    return { fields: { tool_calls: callsPatch(message.tool_calls as unknown[], isWire, calls, writeCall) } }
  },
  compose(role, content, history): Wire {
    // DeepSeek refuses an assistant message without this field when others have it.
    const reasons = role === 'assistant' && history.some(message => 'reasoning_content' in message)
    return { role, content, ...(reasons && { reasoning_content: '' }) }
  },
  declare: tool => ({ type: 'function', function: tool }),
  isForeign: ({ content }) => objectsIn(content).some(({ type }) => type === 'tool_use' || type === 'tool_result'),
}

/** An item as a message, for transcripts that were recorded in another shape. */
export function toChatMessage({ role, text, calls = [], callId, isError }: Item): Wire {
  if (role === 'tool') return { role, tool_call_id: callId, content: text, ...(isError && { is_error: true }) }
  const tool_calls = calls.map(({ id, tool, args }) => ({
    id,
    type: 'function',
    function: { name: tool, arguments: args },
  }))
  return { role, content: text, ...(calls.length > 0 && { tool_calls }) }
}
