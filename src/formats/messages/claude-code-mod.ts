import type { Compaction } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'

export interface ModResult {
  readonly tool_use_id: string
  /** As the model reads it. */
  readonly text: string
  readonly isError: boolean
}

/** A message as Claude Code hands it to a mod. */
export interface ModMessage {
  readonly role: 'user' | 'assistant'
  readonly text: string
  readonly toolUses: readonly { readonly tool_use_id: string; readonly tool: string; readonly input: unknown }[]
  readonly toolResults?: readonly ModResult[]
  readonly uuid?: string | undefined
  /** The same before and after a compaction that keeps the message. */
  readonly handle?: string | undefined
}

const TAGGED = /^<density-guard session="([\w-]+)">\n(.*)\n<\/density-guard>\s*$/s

/** A notice goes in the user's role. The tag tells it from the user's words, and tells a fork whose words it carries. */
export function taggedNotice(notice: string, session: string): string {
  return `<density-guard session="${session}">\n${notice}\n</density-guard>`
}

export function noticeIn({ role, text }: ModMessage): { session: string; text: string } | undefined {
  const [, session, notice] = (role === 'user' && TAGGED.exec(text)) || []
  return session && notice ? { session, text: notice } : undefined
}

export function resultItem({ text, tool_use_id, isError }: ModResult): Item {
  return { role: 'tool', text, callId: tool_use_id, isError }
}

export function itemsOf(message: ModMessage): Item[] {
  const { role, text, toolUses, toolResults = [] } = message
  if (role === 'assistant') {
    const calls = toolUses.map(use => ({ id: use.tool_use_id, tool: use.tool, args: JSON.stringify(use.input ?? {}) }))
    return [{ role, text, calls }]
  }
  const results = toolResults.map(resultItem)
  if (text === '') return results
  const notice = noticeIn(message)
  return [...results, notice === undefined ? { role, text } : { role: 'system', text: notice.text, isOurs: true }]
}

/** What is only in `before` was hidden, and what is only in `after` is the summary. */
export function compactionBetween(before: readonly ModMessage[], after: readonly ModMessage[]): Compaction {
  const [old, present] = [before, after].map(messages => new Set(messages.map(message => message.handle)))
  return {
    hidden: before.filter(({ handle }) => !present?.has(handle)).flatMap(itemsOf),
    kept: after.filter(({ handle }) => old?.has(handle)).flatMap(itemsOf),
    head: 0,
    summary: after.flatMap(({ handle, text }) => (old?.has(handle) ? [] : text)).join('\n\n'),
  }
}
