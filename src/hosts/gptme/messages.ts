import type { Item, ToolCall } from '../../core/history/item.js'
import { stringOf, type Wire } from '../messages/wire.js'

/** System messages that gptme puts among the results, and that are none. */
const NOTICE =
  /^(?:<(?:system_warning|system_info|budget:|system-reminder)|Previous conversation resumed from|Interrupted by user)/
const TOOL_CALL = /^@([\w.-]+)\(([^()\s]+)\): (?=\{)/gm
const XML_CALL = /<tool-use>\s*<([\w.-]+)(?: args="([^"]*)")?[^>]*>\n?([\s\S]*?)\n?<\/\1>\s*<\/tool-use>/g
const FENCED_CALL = /^(`{3,})([\w.-]+)(?: +([^\n]*))?\n([\s\S]*?)\n?^\1$/gm
/** A fence may just as well show code. These tags, and the dotted ones of MCP tools, run it. */
const RUNNABLE =
  /^(?:shell|ipython|py|read|save|append|patch|morph|tmux|browser|gh|rag|mcp|todo\w*|density_recall|premise_anchor|[\w-]+\.[\w-]+)$/

export const RESUME_NOTICE = 'Previous conversation resumed from'

function asArguments(tool: string, header: string | undefined, body: string): string {
  if (tool === 'shell' || tool === 'tmux') return JSON.stringify({ command: body })
  if (tool === 'read') return JSON.stringify({ path: header?.split(' ')[0] || body.trim() })
  return JSON.stringify(header ? { path: header, content: body } : { code: body })
}

/** Takes the calls out of an assistant's text, in any of gptme's three tool formats. */
function readAssistant(content: string, index: number): Item {
  const calls: ToolCall[] = []
  const take = (tool: string, header: string | undefined, body: string): string => {
    calls.push({ id: `call-${index}-${calls.length}`, tool, args: asArguments(tool, header, body) })
    return ''
  }
  const named = [...content.matchAll(TOOL_CALL)]
  if (named.length > 0) {
    const argsOf = (match: RegExpExecArray, nth: number): string =>
      content.slice(match.index + match[0].length, named[nth + 1]?.index).trim()
    const made = named.map((match, nth) => ({
      id: match[2] as string,
      tool: match[1] as string,
      args: argsOf(match, nth),
    }))
    return { role: 'assistant', text: content.slice(0, named[0]?.index), calls: made }
  }
  const text = content
    .replace(XML_CALL, (_, tool: string, header: string | undefined, body: string) => take(tool, header, body))
    .replace(FENCED_CALL, (block, _, tool: string, header: string | undefined, body: string) =>
      RUNNABLE.test(tool) ? take(tool, header, body) : block,
    )
  return { role: 'assistant', text, calls }
}

/**
 * One item for each message. gptme's results are system messages, paired by `call_id` where there is one and
 * otherwise by their order after the calls.
 */
export function readGptmeMessages(messages: readonly Wire[]): Item[] {
  let calls: readonly ToolCall[] = []
  let answered = 0
  return messages.map((message, index): Item => {
    const text = stringOf(message.content)
    const pinned = message.pinned === true
    if (message.role === 'assistant') {
      const item = readAssistant(text, index)
      ;[calls, answered] = [item.calls ?? [], 0]
      return { ...item, pinned }
    }
    if (message.role === 'user') {
      calls = []
      return { role: text.startsWith('<system>') ? 'system' : 'user', text }
    }
    const callId = stringOf(message.call_id) || (NOTICE.test(text) ? undefined : (calls[answered] ?? calls.at(-1))?.id)
    if (callId === undefined) return { role: 'system', text }
    // In the tool format only a tool's last message has the id.
    if (message.call_id || callId.startsWith('call-')) answered++
    return { role: 'tool', text, callId, pinned }
  })
}
