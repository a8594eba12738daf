import type { Engine } from '../../core/engine.js'
import { InputError } from '../../core/errors.js'
import type { Route } from '../../core/history/events.js'
import { type ModelRequestDraft, type PreparedRequest, requestMade } from '../../core/history/request-made.js'
import { manualAnchors } from '../anchors/lists.js'
import { anthropic, prefixBinding } from './anthropic.js'
import { chat } from './chat.js'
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
    mirror?.(session, request)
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
): Promise<{ prepared: Prepared<Message>; request: PreparedRequest }> {
  const [format, messages] = checkedMessages(given, options?.format)
  const itemsByMessage = messages.map(message => format.read(message))
  const prefixBound = format === anthropic ? prefixBinding(messages, options.model) : undefined
  const request = await submitRequest(engine, session, {
    items: itemsByMessage.flat(),
    route: routeOf(options),
    canRecall,
    prefixBound,
    manual: () => manualAnchors(engine, session),
  })
  const sent: Wire[] = []
  let next = 0
  for (const [index, message] of messages.entries()) {
    const slots = request.slots.slice(next, next + (itemsByMessage[index]?.length ?? 0))
    next += slots.length
    for (const { before } of slots) if (before) sent.push(format.compose('assistant', before.text, messages))
    const written = format.write(message, slots)
    if (written) sent.push(written)
    for (const slot of slots) for (const { text } of slot.after) sent.push(format.compose('user', text, messages))
  }
  return { request, prepared: { messages: sent as Message[], tools: request.tools.map(format.declare) } }
}

export function checkedMessages(messages: unknown, name: PrepareOptions['format']): [MessageFormat, Wire[]] {
  if (!Object.hasOwn(FORMATS, name)) throw new InputError('"format" must be "chat" or "anthropic"')
  if (!Array.isArray(messages)) throw new InputError('the messages must be a list')
  const wrong = messages.findIndex(
    message => !isWire(message) || typeof message.role !== 'string' || FORMATS[name].isForeign(message),
  )
  if (wrong !== -1) throw new InputError(`the message at index ${wrong} is not in the format "${name}"`)
  return [FORMATS[name], messages]
}

function routeOf({
  format,
  provider = format === 'anthropic' ? format : undefined,
  model,
  contextWindow,
  trigger,
}: PrepareOptions): Route {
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
