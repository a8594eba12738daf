import { digestOf } from '../../core/base/text.js'
import { type Block, type BlockSyntax, CLOSING_TAG, replaceBlocks } from '../../core/content/blocks.js'
import { stringsOf, stubbableArguments } from '../../core/content/call-arguments.js'
import { describeCall } from '../../core/content/tool-call.js'
import type { Item, ToolCall } from '../../core/contract/item.js'
import { bindsPrefix } from '../messages/anthropic.js'
import type { MessageFormat } from '../messages/format.js'
import { writeContent } from '../messages/format.js'
import type { Patch } from '../patch.js'
import type { Wire } from '../wire.js'
import { fieldsOf, stringOf } from '../wire.js'

export const RESUME_NOTICE = 'Previous conversation resumed from'
/** What gptme's rule-based compaction leaves in place of a result. */
export const TRIMMED_BY_GPTME: RegExp =
  /^\[(?:Large tool output removed|Stale tool output pruned|Content truncated) - /m

const TRIMMED_BY_PLUGIN = /^\[(?:Tool output trimmed|Headroom compressed|Summarized previous tool outputs)/
/** System messages that gptme puts among the results, and that are none. */
const NOTICE = new RegExp(
  `^(?:${[
    '<(?:system_warning|system_info|budget:|system-reminder|system>|agent-instructions|lesson)',
    RESUME_NOTICE,
    'Interrupted by user|Context is approaching its compaction budget|Tool results dropped from the active context',
    '# Relevant Lessons',
  ].join('|')})`,
)
const TOOL_CALL = /^@([\w.-]+)\(([^()\s]+)\): (?=\{)/gm
const XML_BLOCK: BlockSyntax = { opening: /<(tool-use|function_calls)(?=>)/g, headEnd: '>', closing: CLOSING_TAG }
const XML_CALL: BlockSyntax = { opening: /<([\w.-]+)(?=[\s>])/g, headEnd: '>', closing: CLOSING_TAG }
const FENCED_CALL: BlockSyntax = { opening: /^(`{3,})([\w.-]+)(?: +|(?=\n))/gm, headEnd: '\n', closing: /^(`{3,})$/gm }
/** A fence may just as well show code. These tags, and the dotted ones of MCP tools, run it. */
const RUNNABLE =
  /^(?:shell|ipython|py|read|save|append|patch|morph|tmux|browser|gh|rag|mcp|todo\w*|density_recall|premise_anchor|[\w-]+\.[\w-]+)$/
const ENTITIES: Record<string, string> = { '&lt;': '<', '&gt;': '>', '&quot;': '"', '&amp;': '&' }

/** What a running gptme knows and its logs do not say. */
export interface GptmeSetup {
  /** The tags of the fences that it runs. */
  readonly blockTypes?: readonly string[]
  /** Shell commands that start with one of these are never touched. */
  readonly rawCommands?: readonly string[]
}

function asArguments(tool: string, header: string | undefined, body: string): string {
  if (tool === 'shell' || tool === 'tmux') return JSON.stringify({ command: body })
  if (tool === 'read') return JSON.stringify({ path: header?.split(' ')[0] || body.trim() })
  return JSON.stringify(header ? { path: header, content: body } : { code: body })
}

/** Takes the calls out of an assistant's text, in any of gptme's three tool formats. */
function readAssistant(content: string, { blockTypes = [] }: GptmeSetup): Item {
  const named = [...content.matchAll(TOOL_CALL)]
  if (named.length > 0) {
    const calls = named.map((match, nth) => ({
      id: match[2] as string,
      tool: match[1] as string,
      args: content.slice(match.index + match[0].length, named[nth + 1]?.index).trim(),
    }))
    return { role: 'assistant', text: content.slice(0, named[0]?.index), calls }
  }
  const calls: ToolCall[] = []
  // From the content and not the position, so that a result keeps its key, and its bytes, through a compaction.
  const stem = `call-${digestOf(content).slice(0, 8)}`
  const take = (tool: string, header: string | undefined, body: string): string => {
    calls.push({ id: `${stem}-${calls.length}`, tool, args: asArguments(tool, header, body) })
    return ''
  }
  const takeXml = ({ opening: [, tag = ''], head: attributes, body }: Block): string => {
    const attribute = (name: string): string | undefined =>
      new RegExp(`\\s${name}=(["'])(.*?)\\1`).exec(attributes)?.[2]
    const plain = body.replace(/^\n|\n$/g, '').replace(/&(?:lt|gt|quot|amp);/g, entity => ENTITIES[entity] as string)
    return take((tag === 'invoke' && attribute('name')) || tag, attribute('args'), plain)
  }
  const takeFenced = ({ opening: [, , tool = ''], head, body, whole }: Block): string =>
    blockTypes.includes(tool) || RUNNABLE.test(tool) ? take(tool, head, body.replace(/\n$/, '')) : whole
  const withoutXml = replaceBlocks(content, XML_BLOCK, ({ body }) => replaceBlocks(body, XML_CALL, takeXml).trim())
  const text = replaceBlocks(withoutXml, FENCED_CALL, takeFenced)
  return { role: 'assistant', text, calls }
}

/**
 * Reads one history, a message at a time and in order. gptme's results are system messages, paired by `call_id` where
 * there is one and otherwise by their order after the calls.
 */
export function gptmeReader(setup: GptmeSetup = {}): (message: Wire) => Item {
  let calls: readonly ToolCall[] = []
  let byId: Map<string, ToolCall> | undefined
  let answered = 0
  return message => {
    const [text, metadata] = [stringOf(message.content), fieldsOf(message.metadata)]
    const attached = Array.isArray(message.files) && message.files.length > 0 && { hasAttachment: true }
    if (message.role === 'assistant') {
      const item = readAssistant(text, setup)
      ;[calls, byId, answered] = [item.calls ?? [], undefined, 0]
      const pinned = message.pinned === true || 'anthropic_compaction_block' in metadata
      const mayChange = !pinned && calls.length > 0 && calls.every(call => spellingOf(call, text) !== undefined)
      return { ...item, pinned, ...(mayChange && { callsMayChange: true }), ...attached }
    }
    if (message.role === 'user') {
      ;[calls, byId] = [[], undefined]
      return { role: text.startsWith('<system>') || 'compaction_checkpoint_view' in metadata ? 'system' : 'user', text }
    }
    const givenId = stringOf(message.call_id)
    // A hidden message may be a secret that the user typed, which must stay out of the archive.
    const secret = message.hide === true && { isSecret: true }
    if (!givenId && (NOTICE.test(text) || secret)) return { role: 'system', text, ...secret }
    byId ??= new Map(calls.toReversed().map(made => [made.id, made]))
    const call = givenId ? byId.get(givenId) : (calls[answered] ?? calls.at(-1))
    const callId = givenId || call?.id
    if (callId === undefined) return { role: 'system', text }
    // In the tool format only a tool's last message has the id.
    if (givenId || callId.startsWith('call-')) answered++
    const isTrimmed = TRIMMED_BY_PLUGIN.test(text) || TRIMMED_BY_GPTME.test(text)
    const isKept = message.pinned === true || message.hide === true
    return { role: 'tool', text, callId, pinned: isKept || isTrimmed || isExempt(call, setup), ...secret, ...attached }
  }
}

/** How a call's long arguments stand in the message: inside its JSON, or as the text of a block. Nothing if one is escaped, or stands twice. */
function spellingOf(call: ToolCall, content: string): 'json' | 'text' | undefined {
  const standsOnce = (text: string): boolean =>
    content.includes(text) && content.indexOf(text) === content.lastIndexOf(text)
  if (standsOnce(call.args)) return 'json'
  return stubbableArguments(call).every(({ text }) => standsOnce(text)) ? 'text' : undefined
}

function withCalls(given: string, calls: readonly string[], setup: GptmeSetup): string {
  let content = given
  for (const [nth, call] of (readAssistant(given, setup).calls ?? []).entries()) {
    const args = calls[nth] as string
    if (spellingOf(call, given) === 'json') content = content.replace(call.args, () => args)
    else
      for (const { field, text } of stubbableArguments(call))
        content = content.replace(text, () => stringsOf(args).find(each => each.field === field)?.text ?? text)
  }
  return content
}

function isExempt(call: ToolCall | undefined, { rawCommands = [] }: GptmeSetup): boolean {
  if (call?.tool !== 'shell' || rawCommands.length === 0) return false
  const command = describeCall(call.tool, call.args).command?.trimStart()
  return rawCommands.some(prefix => command?.startsWith(prefix))
}

/** gptme's own messages. It reads one history only, since a result is known by what came before it. */
export function gptmeFormat(setup: GptmeSetup): MessageFormat {
  const read = gptmeReader(setup)
  return {
    read: message => [read(message)],
    write(message, changes): Patch | 'removed' {
      const calls = changes[0]?.calls
      return calls
        ? { fields: { content: { value: withCalls(stringOf(message.content), calls, setup) } } }
        : writeContent(message, changes)
    },
    compose: (role, content) => ({ role: role === 'user' ? 'system' : role, content }),
    declare: tool => ({ ...tool }),
    binding(messages, model = ''): 'now' | 'later' | undefined {
      if (!/claude/i.test(model) || !bindsPrefix(model)) return undefined
      const isSigned = ({ role, content }: Wire): boolean =>
        role === 'assistant' && stringOf(content).includes('<!-- think-sig:')
      return messages.some(isSigned) ? 'now' : 'later'
    },
    isForeign: ({ role, content }) => role === 'tool' || typeof content !== 'string',
  }
}
