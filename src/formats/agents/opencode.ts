import type { Change } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import { bindsPrefix, isBoundClaude } from '../messages/anthropic.js'
import type { Element, Patch } from '../patch.js'
import { argumentsPatch } from '../patch.js'
import type { Wire } from '../wire.js'
import { fieldsOf, objectsIn, stringOf, textOf } from '../wire.js'
import type { AgentFormat } from './format.js'
import type { Logged } from './log.js'

/** A skill is instructions, which OpenCode's own pruning spares too. */
const SKILL_TOOL = 'skill'

const isTool = ({ type }: Wire): boolean => type === 'tool'
const runsAtProvider = ({ metadata }: Wire): boolean => Boolean(fieldsOf(metadata).providerExecuted)
/** Gemini signs its calls, and gateways pass that on in fields of their own. */
const hasSignedCall = ({ metadata }: Wire): boolean =>
  Object.values(fieldsOf(metadata)).some(own => fieldsOf(own).thoughtSignature ?? fieldsOf(own).reasoning_details)

function readResult(part: Wire): Item {
  const { status, output, error, time, metadata, attachments } = fieldsOf(part.state)
  const result = { role: 'tool', callId: stringOf(part.callID) } as const
  const { interrupted, output: sofar } = fieldsOf(metadata)
  // OpenCode sends these from another place than the one that we would change.
  if (fieldsOf(time).compacted) return { ...result, text: '[Old tool result content cleared]', pinned: true }
  if (status !== 'completed' && (status !== 'error' || interrupted))
    return { ...result, text: stringOf(sofar ?? error), isError: true, pinned: true }
  return {
    ...result,
    text: stringOf(status === 'error' ? error : output),
    isError: status === 'error',
    ...((part.tool === SKILL_TOOL || runsAtProvider(part)) && { pinned: true }),
    ...(objectsIn(attachments).length > 0 && { hasAttachment: true }),
  }
}

function readReply({ error, summary }: Wire, parts: readonly Wire[]): Item[] {
  const hasContent = parts.some(part => part.type === 'text' || isTool(part))
  if (!hasContent || (error && fieldsOf(error).name !== 'MessageAbortedError')) return []
  if (summary) return [{ role: 'system', text: textOf(parts) }]
  const tools = parts.filter(isTool)
  const calls = tools.map(({ callID, tool, state }) => ({
    id: stringOf(callID),
    tool: stringOf(tool),
    args: JSON.stringify(fieldsOf(state).input ?? {}),
  }))
  const pinned = tools.some(runsAtProvider)
  const mayChange = calls.length > 0 && !pinned && !tools.some(hasSignedCall)
  return [
    { role: 'assistant', text: textOf(parts), calls, pinned, ...(mayChange && { callsMayChange: true }) },
    ...tools.map(readResult),
  ]
}

/** The parts that OpenCode adds to a prompt, such as an attached file's text, are not the user's words. */
function readPrompt(parts: readonly Wire[]): Item[] {
  const sent = parts.filter(part => !part.ignored)
  const [own, added] = [textOf(sent.filter(part => !part.synthetic)), textOf(sent.filter(part => part.synthetic))]
  const items: Item[] = [
    { role: 'user', text: own },
    { role: 'system', text: added },
  ]
  const hasFile = sent.some(({ type }) => type === 'file')
  return items.filter(({ role, text }) => text !== '' || (role === 'user' && hasFile))
}

function writeTool(part: Wire, args: string | undefined, change: Change | undefined): Patch {
  const { status, input } = fieldsOf(part.state)
  const fields = {
    ...(args !== undefined && { input: argumentsPatch(input ?? {}, args) }),
    ...(change?.text !== undefined && { [status === 'error' ? 'error' : 'output']: { value: change.text } }),
  }
  return { fields: { state: { fields } } }
}

function isSigned({ info, parts }: Wire): boolean {
  const model = stringOf(fieldsOf(info).modelID)
  const signs = ([api, own]: [string, unknown]): boolean =>
    Boolean(fieldsOf(own).signature ?? fieldsOf(own).redactedData) &&
    (api === 'anthropic' ? bindsPrefix(model) : isBoundClaude(model))
  return objectsIn(parts).some(part => part.type === 'reasoning' && Object.entries(fieldsOf(part.metadata)).some(signs))
}

function summaryIn({ info, parts }: Wire): string | undefined {
  const { role, summary, finish, error } = fieldsOf(info)
  return role === 'assistant' && summary && finish && !error ? textOf(parts) : undefined
}

/** The messages of OpenCode, each `{info, parts}`. A call and its result are one part of the assistant's message. */
export const opencode: AgentFormat = {
  read: ({ info, parts }) =>
    fieldsOf(info).role === 'assistant' ? readReply(fieldsOf(info), objectsIn(parts)) : readPrompt(objectsIn(parts)),
  write({ parts }, [own, ...ofResults]): Patch | 'removed' {
    if (own?.removed) return 'removed'
    let nth = -1
    const elements = (parts as unknown[]).map((given, index): Element => {
      const part = fieldsOf(given)
      if (!isTool(part)) return { index }
      nth++
      return { index, patch: writeTool(part, own?.calls?.[nth], ofResults[nth]) }
    })
    return { fields: { parts: { elements } } }
  },
  compose(role, text, history): Wire {
    const model = history.map(({ info }) => fieldsOf(info)).find(info => info.role === role && info.summary !== true)
    const { error: _, ...info } = model ?? {}
    return { info: { ...info, role }, parts: [{ type: 'text', text, synthetic: true }] }
  },
  declare: tool => ({ ...tool }),
  binding: (messages, model = '') => (messages.some(isSigned) ? 'now' : isBoundClaude(model) ? 'later' : undefined),
  isForeign: ({ parts }) => !Array.isArray(parts),
  summaryIn,
  /** A compaction is two messages: one in the user's role that asks for it and says what stays, and the summary. */
  readLog(messages): Logged[] {
    const idOf = ({ info }: Wire): unknown => fieldsOf(info).id
    const byId = new Map(messages.map(message => [idOf(message), message]))
    const askerOf = ({ info }: Wire): Wire => byId.get(fieldsOf(info).parentID) ?? {}
    const askers = new Set(messages.filter(message => summaryIn(message) !== undefined).map(askerOf))
    return messages.map((message): Logged => {
      const { id, role, time, providerID, modelID } = fieldsOf(message.info)
      const { created, completed = created } = fieldsOf(time)
      const [summary, entry] = [summaryIn(message), { id, at: completed }]
      if (summary === undefined) {
        const route = { provider: stringOf(providerID), model: stringOf(modelID) }
        return { ...entry, messages: askers.has(message) ? [] : [message], ...(role === 'assistant' && { route }) }
      }
      const asker = askerOf(message)
      const keepsFrom = objectsIn(asker.parts).find(({ type }) => type === 'compaction')?.tail_start_id
      return { ...entry, messages: [asker, message], compaction: { summary, keepsFrom } }
    })
  },
}
