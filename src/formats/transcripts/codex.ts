import type { Item } from '../../core/contract/item.js'
import { toChatMessage } from '../messages/chat.js'
import type { Wire } from '../wire.js'
import { fieldsOf, objectsIn, stringOf, textOf } from '../wire.js'
import type { LogReader, Recording } from './transcript.js'

const FROM_THE_HOST = /^\s*(?:<(?:environment_context|user_instructions|turn_aborted|skill)|# AGENTS\.md instructions)/
/** Items that the provider makes and keeps for itself. */
const OPAQUE = /^(?:reasoning|web_search_call|tool_search_call|tool_search_output|compaction|ghost_snapshot)$/

function itemOf({
  type,
  role,
  content,
  call_id,
  name,
  arguments: args,
  input,
  output,
  action,
}: Wire): Item | undefined {
  if (type === 'message') {
    const text = textOf(content)
    if (role === 'assistant') return { role, text }
    return { role: role === 'user' && !FROM_THE_HOST.test(text) ? 'user' : 'system', text }
  }
  if (type === 'function_call_output' || type === 'custom_tool_call_output')
    return { role: 'tool', callId: stringOf(call_id), text: textOf(output) }
  if (type !== 'function_call' && type !== 'custom_tool_call' && type !== 'local_shell_call') return undefined
  const call = {
    id: stringOf(call_id),
    tool: stringOf(name) || 'shell',
    args: stringOf(args) || JSON.stringify(action ?? { input }),
  }
  return { role: 'assistant', text: '', calls: [call] }
}

export const codex: LogReader = {
  format: 'codex',
  recognises: ({ type, payload }) =>
    payload !== undefined && /^(?:session_meta|response_item|event_msg|turn_context)$/.test(stringOf(type)),
  read(records: readonly Wire[], recording: Recording): void {
    for (const { type, payload: given, timestamp } of records) {
      const payload = fieldsOf(given)
      const item = type === 'response_item' ? itemOf(payload) : undefined
      const last = recording.history.at(-1)
      if (item?.role === 'assistant' && last?.role === 'assistant') recording.extend(last, item)
      else if (item) recording.say(item, timestamp)
      else if (type === 'compacted') compact(payload, recording)
      else if (type === 'session_meta') {
        const text = stringOf(fieldsOf(payload.base_instructions).text)
        if (text && recording.history.length === 0) recording.say({ role: 'system', text }, timestamp)
      } else if (type === 'turn_context')
        recording.route = { ...recording.route, provider: 'openai', model: stringOf(payload.model) }
      else if (type === 'event_msg') {
        const contextWindow = payload.model_context_window
        if (typeof contextWindow === 'number' && contextWindow > 0)
          recording.route = { ...recording.route, contextWindow }
      } else if (!OPAQUE.test(stringOf(payload.type))) recording.skippedLines++
    }
  },
}

function compact({ message, replacement_history }: Wire, recording: Recording): void {
  const kept = objectsIn(replacement_history)
    .flatMap(payload => itemOf(payload) ?? [])
    .map(toChatMessage)
  recording.compact(
    stringOf(message),
    recording.history.filter(({ role }, index) => role !== 'system' || index > 0),
    kept.length > 0 ? kept : undefined,
  )
}
