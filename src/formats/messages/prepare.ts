import { InputError } from '../../core/base/errors.js'
import type { Item } from '../../core/contract/item.js'
import type { Route } from '../../core/contract/route.js'
import type { Slot } from '../../core/conversation/view.js'
import type { Engine } from '../../core/engine.js'
import { type ModelRequestDraft, type PreparedRequest, requestMade } from '../../core/request/request-made.js'
import { manualAnchors } from '../../stores/anchor-lists.js'
import { anthropic } from './anthropic.js'
import { chat } from './chat.js'
import { readOnce } from './read-once.js'
import { isWire, type MessageFormat, type Wire } from './wire.js'

/** What a request is, and where it goes. */
export interface PrepareOptions extends Route {
  /** The shape of the messages: OpenAI Chat Completions, or Anthropic Messages. */
  readonly format: 'chat' | 'anthropic'
}

/** What to send. */
export interface Prepared<Message> {
  /** The messages. Those that did not change are the objects that came in. */
  readonly messages: Message[]
  /** Tools to put after your own, in the same format: `density_recall`, or none. */
  readonly tools: Record<string, unknown>[]
}

const FORMATS: Record<PrepareOptions['format'], MessageFormat> = { chat, anthropic }

/** Takes a request through the pipeline, and writes the mirror if that is on. */
export async function submitRequest(
  { pipeline, runtime, mirror }: Engine,
  session: string,
  draft: ModelRequestDraft,
): Promise<PreparedRequest> {
  const request = await pipeline.submit(session, requestMade(session, draft, runtime))
  try {
    mirror(session, request)
  } catch (error) {
    pipeline.report(session, 'sink mirror', error)
  }
  return request
}

export async function prepareMessages<Message>(
  engine: Engine,
  session: string,
  given: readonly Message[],
  options: PrepareOptions,
  canRecall: boolean,
): Promise<Prepared<Message>> {
  const format = formatNamed(options?.format)
  const messages = checkMessages(given, format, options.format)
  const itemsByMessage = messages.map(message => readOnce(message, format))
  const prefixBound = format.binding?.(messages, options.model)
  const request = await submitRequest(engine, session, {
    items: flattened(itemsByMessage),
    route: routeOf(options),
    canRecall,
    prefixBound,
    manual: () => manualAnchors(engine, session),
  })
  const sent = outgoing(format, messages, itemsByMessage, request.slots).map(({ message }) => message)
  return { messages: sent as Message[], tools: request.tools.map(format.declare) }
}

/** Several times faster than `flat`, which counts when every request has thousands of messages. */
export function flattened(itemsByMessage: readonly (readonly Item[])[]): Item[] {
  const all: Item[] = []
  for (const items of itemsByMessage) for (const item of items) all.push(item)
  return all
}

/** A message that goes out. `index` is its place in the history, unless it is one of ours. */
export interface Outgoing {
  readonly index?: number
  readonly message: Wire
}

export function outgoing(
  format: MessageFormat,
  messages: readonly Wire[],
  itemsByMessage: readonly (readonly Item[])[],
  allSlots: readonly Slot[],
): Outgoing[] {
  const sent: Outgoing[] = []
  let next = 0
  for (let index = 0; index < messages.length; index++) {
    const [given, count, first] = [messages[index] as Wire, itemsByMessage[index]?.length ?? 0, allSlots[next]]
    if (
      count === 1 &&
      first?.status === 'shown' &&
      first.decision?.type !== 'result-rewritten' &&
      !first.before &&
      first.after.length === 0
    ) {
      sent.push({ index, message: given })
      next++
      continue
    }
    const slots = allSlots.slice(next, next + count)
    next += slots.length
    for (const { before } of slots)
      if (before) sent.push({ message: format.compose('assistant', before.text, messages) })
    const message = format.write(given, slots)
    if (message) sent.push({ index, message })
    for (const { after } of slots)
      for (const { text } of after) sent.push({ message: format.compose('user', text, messages) })
  }
  return sent
}

export function formatNamed(name: string): MessageFormat {
  if (!Object.hasOwn(FORMATS, name)) throw new InputError('"format" must be "chat" or "anthropic"')
  return FORMATS[name as keyof typeof FORMATS]
}

export function checkMessages(messages: unknown, format: MessageFormat, name: string): Wire[] {
  if (!Array.isArray(messages)) throw new InputError('the messages must be a list')
  const wrong = messages.findIndex(
    message => !isWire(message) || typeof message.role !== 'string' || format.isForeign(message),
  )
  if (wrong !== -1) throw new InputError(`the message at index ${wrong} is not in the format "${name}"`)
  return messages
}

export function routeOf({
  format,
  provider = format === 'anthropic' ? format : undefined,
  model,
  contextWindow,
  trigger,
}: Route & { readonly format: string }): Route {
  for (const [name, size] of Object.entries({ contextWindow, trigger })) {
    if (size !== undefined && !(Number.isFinite(size) && size > 0))
      throw new InputError(`"${name}" must be a number above 0`)
  }
  return {
    ...(provider && { provider: String(provider) }),
    ...(model && { model: String(model) }),
    ...(contextWindow && { contextWindow }),
    ...(trigger && { trigger }),
  }
}
