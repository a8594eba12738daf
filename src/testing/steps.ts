import { digestOf } from '../core/base/text.js'

/** A message in Chat Completions shape. */
export type Step = Readonly<Record<string, unknown>>

/** A call and its result, as the two messages of a history. */
export function toolStep(tool: string, args: Readonly<Record<string, unknown>>, result: string): [Step, Step] {
  const id = `call_${digestOf(JSON.stringify([tool, args, result])).slice(0, 8)}`
  const call = { id, type: 'function', function: { name: tool, arguments: JSON.stringify(args) } }
  return [
    { role: 'assistant', content: null, tool_calls: [call] },
    { role: 'tool', tool_call_id: id, content: result },
  ]
}
