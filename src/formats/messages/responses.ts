import type { Item } from '../../core/contract/item.js'
import type { Patch } from '../patch.js'
import { textPatch } from '../patch.js'
import type { Wire } from '../wire.js'
import { attachmentIn, stringOf, textOf } from '../wire.js'
import type { MessageFormat } from './format.js'

const isCall = (type: unknown): boolean => type === 'function_call' || type === 'custom_tool_call'
const isOutput = (type: unknown): boolean => type === 'function_call_output' || type === 'custom_tool_call_output'

/**
 * The input items of OpenAI Responses. A reasoning item and the item after it stand or fall together, so nothing that
 * the model wrote is ever taken out: results and long arguments are stubbed in place.
 */
export const responses: MessageFormat = {
  read({ type, role, content, output, call_id, name, arguments: args, input }: Wire): Item[] {
    const id = stringOf(call_id)
    if (isCall(type))
      return [
        {
          role: 'assistant',
          text: '',
          calls: [{ id, tool: stringOf(name), args: stringOf(args ?? input) }],
          pinned: true,
          callsMayChange: true,
        },
      ]
    if (isOutput(type) && id !== '')
      return [{ role: 'tool', text: textOf(output), callId: id, ...attachmentIn(output) }]
    if (role === 'assistant' || type === 'reasoning')
      return [{ role: 'assistant', text: textOf(content), pinned: true }]
    return [{ role: role === 'user' ? 'user' : 'system', text: textOf(content) }]
  },
  write({ output, arguments: args }, [change]): Patch {
    if (change?.calls) return { fields: { [args === undefined ? 'input' : 'arguments']: { value: change.calls[0] } } }
    return { fields: { output: textPatch(output, change?.text ?? '') } }
  },
  compose: (role, content) => ({ type: 'message', role, content }),
  declare: tool => ({ type: 'function', ...tool }),
  isForeign: ({ role }) => role === 'tool',
}
