import type { Item } from '../../core/contract/item.js'
import type { Element, Patch } from '../patch.js'
import { argumentsPatch, callsPatch, textPatch } from '../patch.js'
import type { Wire } from '../wire.js'
import { attachmentIn, isWire, objectsIn, stringOf, textOf } from '../wire.js'
import type { MessageFormat } from './format.js'

const isCall = (block: unknown): block is Wire => isWire(block) && block.type === 'tool_use'
const isResult = (block: unknown): block is Wire => isWire(block) && block.type === 'tool_result'

function writeCall({ input }: Wire, args: string): Patch {
  if (args === JSON.stringify(input ?? {})) return { fields: {} }
  return { fields: { input: typeof input === 'string' ? { value: JSON.parse(args) } : argumentsPatch(input, args) } }
}

/** Anthropic Messages. A user message gives an item for each result, and one more for all else that it holds. */
export const anthropic: MessageFormat = {
  read({ role, content }: Wire): Item[] {
    const blocks = objectsIn(content)
    if (role === 'assistant') {
      const calls = blocks
        .filter(isCall)
        .map(({ id, name, input }) => ({ id: stringOf(id), tool: stringOf(name), args: JSON.stringify(input ?? {}) }))
      // The provider's own compaction stands for all before it, and its own tools may answer in a later message.
      const pinned = blocks.some(
        ({ type }) => type === 'compaction' || /^(?:server|mcp)_tool_use$|._tool_result$/.test(stringOf(type)),
      )
      // A compaction that failed has no content, and replaces nothing.
      const summary = stringOf(blocks.findLast(({ type }) => type === 'compaction')?.content)
      return [
        {
          role,
          text: [summary, textOf(content)].filter(Boolean).join('\n'),
          calls,
          pinned,
          ...(summary && { summary }),
          ...(calls.length > 0 && !pinned && { callsMayChange: true }),
          ...attachmentIn(content),
        },
      ]
    }
    const results = blocks.filter(isResult).map(
      (block): Item => ({
        role: 'tool',
        text: textOf(block.content),
        callId: stringOf(block.tool_use_id),
        isError: block.is_error === true,
        ...attachmentIn(block.content),
      }),
    )
    if (results.length > 0 && results.length === blocks.length) return results
    return [...results, { role: role === 'user' ? 'user' : 'system', text: textOf(content) }]
  },
  write({ content }, changes): Patch | 'removed' {
    if (changes.every(change => change?.removed)) return 'removed'
    const calls = changes[0]?.calls
    if (calls) return { fields: { content: callsPatch(content as unknown[], isCall, calls, writeCall) } }
    const ofResults = changes.values()
    const elements = (content as unknown[]).flatMap((block, index): Element[] => {
      const { text, removed } = (isResult(block) && ofResults.next().value) || {}
      if (removed) return []
      if (text === undefined) return [{ index }]
      return [{ index, patch: { fields: { content: textPatch((block as Wire).content, text) } } }]
    })
    return { fields: { content: { elements } } }
  },
  compose: (role, text) => ({ role, content: [{ type: 'text', text }] }),
  declare: ({ name, description, parameters }) => ({ name, description, input_schema: parameters }),
  binding(messages, model): 'now' | 'later' | undefined {
    if (!bindsPrefix(model)) return undefined
    const signed = messages.some(({ role, content }) => role === 'assistant' && objectsIn(content).some(isSigned))
    return signed ? 'now' : 'later'
  },
  isForeign: ({ role, tool_calls }) => role === 'tool' || Array.isArray(tool_calls),
}

/** The models that are known not to check that signed reasoning follows the text it was made for. Any other may. */
const UNBOUND_MODEL = /claude-(?:[23]|(?:opus|sonnet|haiku)-(?:4|5(?![-.]\d(?!\d))))|deepseek/i

export function bindsPrefix(model: string | undefined): boolean {
  return model === undefined || !UNBOUND_MODEL.test(model)
}

/** For a recording or a host that names a model but not its API. */
export function isBoundClaude(model: string): boolean {
  return /claude/i.test(model) && bindsPrefix(model)
}

function isSigned({ type, signature }: Wire): boolean {
  return type === 'redacted_thinking' || (type === 'thinking' && Boolean(signature))
}
