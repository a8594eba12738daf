import { CACHE_TTLS } from '../../core/base/cost.js'
import { InputError } from '../../core/base/errors.js'
import { isDeepSeek } from '../../core/base/model-names.js'
import type { Change, HostSession, RequestFacts } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import type { Route } from '../../core/contract/route.js'
import type { Element } from '../patch.js'
import { elementOf } from '../patch.js'
import type { Wire } from '../wire.js'
import { isWire } from '../wire.js'
import { aiSdk } from './ai-sdk.js'
import { anthropic } from './anthropic.js'
import { isCacheTtl, statedTtl } from './cache-ttl.js'
import { chat } from './chat.js'
import type { MessageFormat } from './format.js'
import { otherThan } from './likely-format.js'
import { responses } from './responses.js'

/** What a request is, and where it goes. */
export interface PrepareOptions extends Route {
  /** The shape of the messages: OpenAI Chat Completions, Anthropic Messages, the input of OpenAI Responses, or the AI SDK's model messages. */
  readonly format: 'chat' | 'anthropic' | 'responses' | 'ai-sdk'
}

/** What to send. */
export interface Prepared<Message> {
  /** The messages. Those that did not change are the objects that came in. */
  readonly messages: Message[]
  /** Tools to put after your own, in the same format: `density_recall`, or none. */
  readonly tools: Record<string, unknown>[]
}

const FORMATS: Record<PrepareOptions['format'], MessageFormat> = { chat, anthropic, responses, 'ai-sdk': aiSdk }

/** Takes a history in any format through a session. It is all that a host with a list of messages needs. */
export async function prepareWith(
  format: MessageFormat,
  session: HostSession,
  given: readonly Wire[],
  route: Route,
): Promise<Prepared<Wire>> {
  // The caller may add to its list before this resolves.
  const messages = [...given]
  const itemsByMessage = messages.map(message => format.read(message))
  const prefixBound = bindingOf(format, messages, route)
  const { changes, tools } = await session.request(
    flattened(itemsByMessage),
    { ...statedTtl(messages), ...route },
    { prefixBound },
  )
  return {
    messages: outgoing(format, messages, itemsByMessage, changes).map(element => elementOf(messages, element) as Wire),
    tools: tools.map(format.declare),
  }
}

/** DeepSeek checks no signature, whatever name it answers to. */
export function bindingOf(format: MessageFormat, messages: readonly Wire[], route: Route): RequestFacts['prefixBound'] {
  return isDeepSeek(route) ? undefined : format.binding?.(messages, route.model)
}

/** The list of messages as `changes` have it. `firstItem` is the index of the first message's first item. */
export function outgoing(
  format: MessageFormat,
  messages: readonly Wire[],
  itemsByMessage: readonly (readonly Item[])[],
  changes: readonly Change[],
  firstItem = 0,
): Element[] {
  const sent: Element[] = []
  let [end, next] = [firstItem, changes.findLastIndex(({ index }) => index < firstItem) + 1]
  for (let index = 0; index < messages.length; index++) {
    const start = end
    end += itemsByMessage[index]?.length ?? 0
    if ((changes[next]?.index ?? Infinity) >= end) {
      sent.push({ index })
      continue
    }
    const own: (Change | undefined)[] = []
    for (let item = start; item < end; item++) own.push(changes[next]?.index === item ? changes[next++] : undefined)
    for (const change of own)
      if (change?.before !== undefined) sent.push({ value: format.compose('assistant', change.before, messages) })
    const patch = own.some(change => change?.kind ?? change?.removed ?? change?.calls)
      ? format.write(messages[index] as Wire, own)
      : undefined
    if (patch !== 'removed') sent.push(patch ? { index, patch } : { index })
    for (const change of own)
      for (const text of change?.after ?? []) sent.push({ value: format.compose('user', text, messages) })
  }
  return sent
}

/** Several times faster than `flat`, which counts when every request has thousands of messages. */
export function flattened(itemsByMessage: readonly (readonly Item[])[]): Item[] {
  const all: Item[] = []
  for (const items of itemsByMessage) for (const item of items) all.push(item)
  return all
}

export function formatNamed(name: string): MessageFormat {
  if (!Object.hasOwn(FORMATS, name)) throw new InputError(`"format" must be one of ${Object.keys(FORMATS).join(', ')}`)
  return FORMATS[name as keyof typeof FORMATS]
}

/** A history comes again and again, with the same messages. */
const checkedAs = new WeakMap<Wire, MessageFormat>()

export function checkMessages(messages: unknown, format: MessageFormat, name: string): Wire[] {
  if (!Array.isArray(messages)) throw new InputError('the messages must be a list')
  for (let index = 0; index < messages.length; index++) {
    const message = messages[index]
    if (checkedAs.get(message) === format) continue
    const other = isWire(message) ? otherThan(name, message) : undefined
    // Of the items of Responses, only messages have a role.
    const isKnown = isWire(message) && typeof (message.role ?? (format === responses && message.type)) === 'string'
    if (other || !isKnown || format.isForeign(message))
      throw new InputError(
        `the message at index ${index} is not in the format "${name}"${other ? `. It looks like ${other}` : ''}`,
      )
    checkedAs.set(message, format)
  }
  return messages
}

export function routeOf({
  format,
  provider = format === 'anthropic' ? format : undefined,
  model,
  servedBy,
  cacheTtl,
  contextWindow,
  trigger,
}: Route & { readonly format: string }): Route {
  for (const [name, size] of Object.entries({ contextWindow, trigger })) {
    if (size !== undefined && !(Number.isFinite(size) && size > 0))
      throw new InputError(`"${name}" must be a number above 0`)
  }
  if (cacheTtl !== undefined && !isCacheTtl(cacheTtl))
    throw new InputError(`"cacheTtl" must be one of ${CACHE_TTLS.join(', ')}`)
  return {
    ...(provider && { provider: String(provider) }),
    ...(model && { model: String(model) }),
    ...(servedBy && { servedBy: String(servedBy) }),
    ...(cacheTtl && { cacheTtl }),
    ...(contextWindow && { contextWindow }),
    ...(trigger && { trigger }),
  }
}
