import type { Item } from '../../core/contract/item.js'
import { codexLimits, USABLE_SHARE } from '../codex-limits.js'
import { toChatMessage } from '../messages/chat.js'
import { responses } from '../messages/responses.js'
import type { Wire } from '../wire.js'
import { fieldsOf, objectsIn, stringOf } from '../wire.js'
import type { LogReader, Recording } from './transcript.js'

const FROM_THE_HOST = /^\s*(?:<(?:environment_context|user_instructions|turn_aborted|skill)|# AGENTS\.md instructions)/
/** Items that go to the model, and that the proxy reads as we do here. */
const SENT = /^(?:(?:agent_)?message|additional_tools|compaction|(?:function|custom_tool)_call(?:_output)?)$/
/** Items that the provider makes and keeps for itself. */
const OPAQUE = /^(?:reasoning|web_search_call|tool_search_call|tool_search_output|ghost_snapshot)$/
const BOOKKEEPING = /^(?:world_state|token_usage_record|inter_agent_communication_metadata)$/

function itemsOf(payload: Wire): Item[] {
  const { type, call_id, action } = payload
  if (type === 'local_shell_call')
    return [
      {
        role: 'assistant',
        text: '',
        calls: [{ id: stringOf(call_id), tool: 'shell', args: JSON.stringify(action ?? {}) }],
      },
    ]
  if (!SENT.test(stringOf(type))) return []
  return responses
    .read(payload)
    .map(item => (item.role === 'user' && FROM_THE_HOST.test(item.text) ? { ...item, role: 'system' } : item))
}

export const codex: LogReader = {
  format: 'codex',
  recognises: ({ type, payload }) =>
    payload !== undefined && /^(?:session_meta|response_item|event_msg|turn_context)$/.test(stringOf(type)),
  read(records: readonly Wire[], recording: Recording): void {
    // Where the tools stand in the history, so do the instructions.
    const holdsInstructions = records.some(({ payload }) => fieldsOf(payload).type === 'additional_tools')
    const firstOwn = Number(fieldsOf(records[0]?.payload).subagent_history_start_ordinal)
    for (const { type, payload: given, timestamp, ordinal } of records) {
      recording.isInheriting = Number(ordinal) < firstOwn
      const payload = fieldsOf(given)
      const items = type === 'response_item' ? itemsOf(payload) : []
      const [[first], last] = [items, recording.history.at(-1)]
      if (first?.role === 'assistant' && last?.role === 'assistant') recording.extend(last, first)
      else if (first) for (const item of items) recording.say(item, timestamp)
      else if (type === 'compacted') compact(payload, recording, holdsInstructions)
      else if (type === 'session_meta') {
        const text = holdsInstructions ? '' : stringOf(fieldsOf(payload.base_instructions).text)
        if (text && recording.history.length === 0) recording.say({ role: 'system', text }, timestamp)
      } else if (type === 'turn_context')
        recording.route = { ...recording.route, provider: 'openai', model: stringOf(payload.model) }
      else if (type === 'event_msg')
        recording.route = { ...recording.route, ...codexLimits(Number(payload.model_context_window) / USABLE_SHARE) }
      else if (!OPAQUE.test(stringOf(payload.type)) && !BOOKKEEPING.test(stringOf(type))) recording.skippedLines++
    }
  },
}

function compact({ message, replacement_history }: Wire, recording: Recording, holdsInstructions: boolean): void {
  const kept = objectsIn(replacement_history).flatMap(itemsOf).map(toChatMessage)
  const replacesAll = holdsInstructions && kept.length > 0
  recording.compact(
    stringOf(message),
    recording.history.filter(({ role }, index) => replacesAll || role !== 'system' || index > 0),
    kept.length > 0 ? kept : undefined,
  )
}
