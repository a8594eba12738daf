import type { Item } from '../../core/contract/item.js'
import type { Wire } from '../wire.js'
import { attachmentIn, fieldsOf, objectsIn, stringOf, textOf } from '../wire.js'

/** A DSH message as an item. Up to log format 3 a result is a block inside a user message; from 4 it is flat. */
export function readDshMessage(message: Wire): Item {
  const blocks = objectsIn(message.content)
  if (message.role === 'assistant') {
    const calls = blocks
      .filter(block => block.type === 'tool-call')
      .map(({ id, name, arguments: args }) => ({ id: stringOf(id), tool: stringOf(name), args: stringOf(args) }))
    return { role: 'assistant', text: textOf(blocks), calls, ...attachmentIn(blocks) }
  }
  const result = message.role === 'tool' ? message : blocks.find(block => block.type === 'tool-result')
  if (result)
    return {
      role: 'tool',
      text: textOf(result.content),
      callId: stringOf(result.toolCallId),
      isError: result.isError === true,
      ...(attachmentIn(result.content) ?? attachmentIn(blocks)),
    }
  return { role: fieldsOf(message.source).kind === 'user' ? 'user' : 'system', text: textOf(message.content) }
}
