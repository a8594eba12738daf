import type { Item } from '../../core/contract/item.js'
import { bindsPrefix, isBoundClaude } from '../messages/anthropic.js'
import { writeContent } from '../messages/format.js'
import type { Patch } from '../patch.js'
import { argumentsPatch, callsPatch } from '../patch.js'
import type { Wire } from '../wire.js'
import { fieldsOf, isWire, objectsIn, stringOf, textOf } from '../wire.js'
import type { AgentFormat } from './format.js'
import type { Logged } from './log.js'

const NO_USAGE = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }

const isCall = (block: unknown): block is Wire => isWire(block) && block.type === 'toolCall'

const attachmentIn = (content: unknown): { hasAttachment: true } | undefined =>
  objectsIn(content).some(({ type }) => !/^(?:text|thinking|toolCall)$/.test(stringOf(type)))
    ? { hasAttachment: true }
    : undefined

function readReply({ content, stopReason }: Wire): Item[] {
  if (stopReason === 'error' || stopReason === 'aborted') return []
  const blocks = objectsIn(content).filter(isCall)
  const calls = blocks.map(({ id, name, arguments: args }) => ({
    id: stringOf(id),
    tool: stringOf(name),
    args: JSON.stringify(args ?? {}),
  }))
  const mayChange = calls.length > 0 && !blocks.some(call => call.thoughtSignature)
  return [
    {
      role: 'assistant',
      text: textOf(content),
      calls,
      ...(mayChange && { callsMayChange: true }),
      ...attachmentIn(content),
    },
  ]
}

/** The system prompt, summaries, the user's own shell commands, and what extensions add. */
function hostText({ content, sections, summary, command, output }: Wire): string {
  return [textOf(content), ...Object.values(fieldsOf(sections)), summary, command, output]
    .map(stringOf)
    .filter(Boolean)
    .join('\n')
}

function isSigned({ content, api, model }: Wire): boolean {
  const binds = api === 'anthropic-messages' ? bindsPrefix : isBoundClaude
  return objectsIn(content).some(block => block.thinkingSignature) && binds(stringOf(model))
}

function messageIn(entry: Wire): Wire | undefined {
  const { type, message, content, summary } = entry
  if (type === 'message') return isWire(message) ? message : undefined
  if (type === 'custom_message') return { role: 'custom', content }
  if (type === 'branch_summary') return { role: 'branchSummary', summary }
  return type === 'compaction' ? { role: 'compactionSummary', summary } : undefined
}

/** The messages of pi, as extensions get them and as its sessions store them. */
export const pi: AgentFormat = {
  read(message: Wire): Item[] {
    const { role, content } = message
    if (role === 'assistant') return readReply(message)
    if (role === 'user') return [{ role, text: textOf(content) }]
    if (role !== 'toolResult') return message.excludeFromContext ? [] : [{ role: 'system', text: hostText(message) }]
    const [callId, isError] = [stringOf(message.toolCallId), message.isError === true]
    return [{ role: 'tool', text: textOf(content), callId, isError, ...attachmentIn(content) }]
  },
  write(message, changes): Patch | 'removed' {
    const calls = changes[0]?.calls
    if (!calls) return writeContent(message, changes)
    const writeCall = (call: Wire, args: string): Patch => ({
      fields: { arguments: argumentsPatch(call.arguments ?? {}, args) },
    })
    return { fields: { content: callsPatch(message.content as unknown[], isCall, calls, writeCall) } }
  },
  compose(role, text, history): Wire {
    const message = { role, content: [{ type: 'text', text }], timestamp: 0 }
    if (role === 'user') return message
    const { api, provider, model } = history.find(each => each.role === role) ?? {}
    const usage = { ...NO_USAGE, totalTokens: 0, cost: { ...NO_USAGE, total: 0 } }
    return { ...message, api, provider, model, usage, stopReason: 'stop' }
  },
  declare: tool => ({ ...tool, label: tool.name }),
  // It goes by the model that wrote each reply, since an edit stays, and the user may switch back to that model.
  binding: (messages, model = '') => (messages.some(isSigned) ? 'now' : isBoundClaude(model) ? 'later' : undefined),
  isForeign: ({ role }) => role === 'tool',
  summaryIn: ({ role, summary }) => (role === 'compactionSummary' ? stringOf(summary) : undefined),
  /** `entries` are one branch. Those of pi's first format have no ids, and are named by their line. */
  readLog(entries): Logged[] {
    const edits = new Map(entries.flatMap(each => (each.type === 'context_edit' ? [[each.targetId, each]] : [])))
    return entries.map((entry, line): Logged => {
      const [message, { replacement }] = [messageIn(entry), edits.get(entry.id) ?? { replacement: {} }]
      const keepsFrom = entry.firstKeptEntryId ?? entry.firstKeptEntryIndex
      return {
        id: entry.id ?? line,
        at: entry.timestamp,
        messages: message && replacement ? [{ ...message, ...fieldsOf(replacement) }] : [],
        stays: message?.role === 'system',
        ...(message?.role === 'assistant' && {
          route: { provider: stringOf(message.provider), model: stringOf(message.model) },
        }),
        ...(entry.type === 'compaction' && { compaction: { summary: stringOf(entry.summary), keepsFrom } }),
      }
    })
  },
}
