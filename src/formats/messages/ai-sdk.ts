import type { Item } from '../../core/contract/item.js'
import type { Element, Patch } from '../patch.js'
import { argumentsPatch, callsPatch, textPatch } from '../patch.js'
import type { Wire } from '../wire.js'
import { attachmentIn, fieldsOf, isWire, objectsIn, stringOf, textOf } from '../wire.js'
import { bindsPrefix, isBoundClaude } from './anthropic.js'
import type { MessageFormat } from './format.js'

const isCall = (part: unknown): part is Wire => isWire(part) && part.type === 'tool-call' && !part.providerExecuted
const isResult = (part: unknown): part is Wire => isWire(part) && part.type === 'tool-result'
const argumentsOf = ({ input }: Wire): string => JSON.stringify(input ?? {})
const isFailure = ({ type }: Wire): boolean => stringOf(type).startsWith('error-')

/** A call that its provider has stored is sent by its id, and one that it has signed must not change. */
const isProviders = ({ providerOptions }: Wire): boolean =>
  Object.values(fieldsOf(providerOptions)).some(own =>
    Object.keys(fieldsOf(own)).some(key => /^itemId$|signature/i.test(key)),
  )

function readResult({ toolCallId, output }: Wire): Item {
  const { type, value, reason } = fieldsOf(output)
  const result = { role: 'tool', callId: stringOf(toolCallId), isError: isFailure({ type }) } as const
  if (type === 'json' || type === 'error-json') return { ...result, text: JSON.stringify(value) ?? '' }
  if (type === 'text' || type === 'error-text' || type === 'content')
    return { ...result, text: textOf(value), ...attachmentIn(value) }
  return { ...result, text: stringOf(reason), pinned: true }
}

function writeOutput(output: Wire, text: string): Patch {
  if (output.type === 'content') return { fields: { value: textPatch(output.value, text) } }
  return { fields: { type: { value: isFailure(output) ? 'error-text' : 'text' }, value: { value: text } } }
}

function isSigned({ type, providerOptions }: Wire): boolean {
  const { signature, redactedData } = fieldsOf(fieldsOf(providerOptions).anthropic ?? fieldsOf(providerOptions).bedrock)
  return type === 'reasoning' && Boolean(signature ?? redactedData)
}

/** The model messages of Vercel's AI SDK. A tool message gives an item for each result, and one more for its approvals. */
export const aiSdk: MessageFormat = {
  read({ role, content }: Wire): Item[] {
    const parts = objectsIn(content)
    if (role === 'tool') {
      const results = parts.filter(isResult).map(readResult)
      const isAll = results.length > 0 && results.length === parts.length
      return isAll ? results : [...results, { role: 'system', text: '' }]
    }
    if (role !== 'assistant') return [{ role: role === 'user' ? 'user' : 'system', text: textOf(content) }]
    const made = parts.filter(isCall)
    // An approval, or a result of the provider's own tool, is answered or cited in another message.
    const pinned = parts.some(
      part => part.providerExecuted || part.type === 'tool-result' || part.type === 'tool-approval-request',
    )
    return [
      {
        role,
        text: textOf(content),
        calls: made.map(call => ({
          id: stringOf(call.toolCallId),
          tool: stringOf(call.toolName),
          args: argumentsOf(call),
        })),
        pinned,
        ...(made.length > 0 && !pinned && !made.some(isProviders) && { callsMayChange: true }),
        ...attachmentIn(content),
      },
    ]
  },
  write({ content }, changes): Patch | 'removed' {
    if (changes.every(change => change?.removed)) return 'removed'
    const calls = changes[0]?.calls
    const writeCall = ({ input }: Wire, args: string): Patch => ({
      fields: { input: isWire(input) ? argumentsPatch(input, args) : { value: JSON.parse(args) } },
    })
    if (calls) return { fields: { content: callsPatch(content as unknown[], isCall, calls, writeCall) } }
    const ofResults = changes.values()
    const elements = (content as unknown[]).flatMap((part, index): Element[] => {
      const { text, removed } = (isResult(part) && ofResults.next().value) || {}
      if (removed) return []
      if (text === undefined) return [{ index }]
      return [{ index, patch: { fields: { output: writeOutput(fieldsOf((part as Wire).output), text) } } }]
    })
    return { fields: { content: { elements } } }
  },
  compose: (role, text) => ({ role, content: [{ type: 'text', text }] }),
  declare: ({ name, description, parameters }) => ({ type: 'function', name, description, inputSchema: parameters }),
  binding(messages, model): 'now' | 'later' | undefined {
    if (bindsPrefix(model) && messages.some(({ content }) => objectsIn(content).some(isSigned))) return 'now'
    return isBoundClaude(model ?? '') ? 'later' : undefined
  },
  isForeign: ({ role, content }) => role === 'tool' && !Array.isArray(content),
}
