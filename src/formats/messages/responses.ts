import { SCRIPT_TOOL, toolOfScript } from '../../core/content/scripts.js'
import type { Item } from '../../core/contract/item.js'
import { encryptedSummary } from '../../core/contract/item.js'
import type { Patch } from '../patch.js'
import { textPatch } from '../patch.js'
import type { Wire } from '../wire.js'
import { attachmentIn, stringOf, textOf } from '../wire.js'
import type { MessageFormat } from './format.js'
import { hasFailed, piecesOf, piecesPatch } from './script-output.js'

const isCall = (type: unknown): boolean => type === 'function_call' || type === 'custom_tool_call'
const isOutput = (type: unknown): boolean => type === 'function_call_output' || type === 'custom_tool_call_output'

function resultsOf(output: unknown, callId: string): Item[] {
  const pieces = piecesOf(output)
  const marks = { ...attachmentIn(output), ...(pieces.length > 0 && hasFailed(output) && { isError: true }) }
  return (pieces.length > 0 ? pieces : [{ text: textOf(output) }]).map(({ text }) => ({
    role: 'tool',
    text,
    callId,
    ...marks,
  }))
}

/**
 * The input items of OpenAI Responses. A reasoning item and the item after it stand or fall together, so nothing that
 * the model wrote is ever taken out: results and long arguments are stubbed in place.
 */
export const responses: MessageFormat = {
  read({ type, role, content, output, call_id, name, arguments: args, input, tools, encrypted_content }: Wire): Item[] {
    const id = stringOf(call_id)
    const tool = name === SCRIPT_TOOL && typeof input === 'string' ? toolOfScript(input) : stringOf(name)
    if (isCall(type))
      return [
        {
          role: 'assistant',
          text: '',
          calls: [{ id, tool, args: stringOf(args ?? input) }],
          pinned: true,
          callsMayChange: true,
        },
      ]
    if (isOutput(type) && id !== '') return resultsOf(output, id)
    if (type === 'additional_tools') return [{ role: 'system', text: JSON.stringify(tools ?? []) }]
    if (type === 'compaction') return [{ role: 'system', text: encryptedSummary(stringOf(encrypted_content)) }]
    if (role === 'assistant' || type === 'reasoning')
      return [{ role: 'assistant', text: textOf(content), pinned: true }]
    return [{ role: role === 'user' ? 'user' : 'system', text: textOf(content) }]
  },
  write({ output, arguments: args }, changes): Patch {
    const [change] = changes
    if (change?.calls) return { fields: { [args === undefined ? 'input' : 'arguments']: { value: change.calls[0] } } }
    const [pieces, texts] = [piecesOf(output), changes.map(each => each?.text)]
    const patch =
      pieces.length > 0 ? piecesPatch(output as unknown[], pieces, texts) : textPatch(output, texts[0] ?? '')
    return { fields: { output: patch } }
  },
  compose: (role, content) => ({ type: 'message', role, content }),
  declare: tool => ({ type: 'function', ...tool }),
  isForeign: ({ role }) => role === 'tool',
}
