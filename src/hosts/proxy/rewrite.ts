import { isUtf8 } from 'node:buffer'
import { LRUCache } from 'lru-cache'
import { isRecallTool } from '../../core/base/marker.js'
import type { Item } from '../../core/contract/item.js'
import type { Engine } from '../../core/engine.js'
import { anthropic } from '../../formats/messages/anthropic.js'
import { chat } from '../../formats/messages/chat.js'
import { flattened, outgoing, routeOf, submitRequest } from '../../formats/messages/prepare.js'
import { responses } from '../../formats/messages/responses.js'
import {
  fieldsOf,
  isWire,
  type MessageFormat,
  objectsIn,
  stringOf,
  textOf,
  type Wire,
} from '../../formats/messages/wire.js'
import { manualAnchors } from '../../stores/anchor-lists.js'
import { storedList } from '../anchors/stored-list.js'
import { type Named, sessionId } from './caller.js'
import { splice } from './splice.js'

export interface Api {
  readonly name: 'chat' | 'anthropic' | 'responses'
  readonly format: MessageFormat
  /** The field of the request that holds the history. */
  readonly field: string
}

const APIS: Record<string, Api> = {
  '/chat/completions': { name: 'chat', format: chat, field: 'messages' },
  '/messages': { name: 'anthropic', format: anthropic, field: 'messages' },
  '/responses': { name: 'responses', format: responses, field: 'input' },
}
const REMEMBERED_CALLS = 2000

export function apiAt(path: string): Api | undefined {
  return Object.entries(APIS).find(([ending]) => path.replace(/\/$/, '').endsWith(ending))?.[1]
}

export interface Caller {
  readonly owner: string
  readonly named: Named | undefined
}

export interface Rewritten {
  readonly session: string
  /** Nothing if the request goes out as it came. */
  readonly body: Buffer | undefined
  /** It has tool results, and the model has no way to recall them. */
  readonly lacksRecall: boolean
  readonly tokens: { readonly raw: number; readonly sent: number }
}

/** Turns the body of a model request into the one that goes upstream. */
export class Rewriter {
  readonly #engine: Engine
  readonly #contextWindow: number | undefined
  /** Where the server holds the history, a result arrives without its call. A cache: without it the result passes. */
  readonly #calls = new LRUCache<string, Item>({ max: REMEMBERED_CALLS })

  constructor(engine: Engine, contextWindow: number | undefined) {
    this.#engine = engine
    this.#contextWindow = contextWindow
  }

  noteCalls(owner: string, output: readonly Wire[]): void {
    for (const item of output.flatMap(responses.read))
      for (const { id } of item.calls ?? []) this.#calls.set(`${owner} ${id}`, item)
  }

  /** Nothing for a body that is not such a request: the upstream will say what is wrong with it. */
  async rewrite(bytes: Buffer, { name, format, field }: Api, { owner, named }: Caller): Promise<Rewritten | undefined> {
    const body = parse(bytes)
    const given = body[field]
    const messages = name === 'responses' && typeof given === 'string' ? [{ role: 'user', content: given }] : given
    if (!Array.isArray(messages) || !messages.every(message => isWire(message) && !format.isForeign(message)))
      return undefined

    const serverHolds = Boolean(
      body.previous_response_id || body.conversation || fieldsOf(body.thread).type === 'continue',
    )
    const read = messages.map(message => format.read(message))
    const { earlier, itemsByMessage } = serverHolds
      ? this.#withTheirCalls(read, owner)
      : { earlier: [], itemsByMessage: read }
    const items = flattened([earlier, ...itemsByMessage])
    const tools = toolNames(body.tools)
    const [engine, model, canRecall] = [this.#engine, stringOf(body.model), tools.some(isRecallTool)]
    // Another tool list is another cache anyway. This keeps lossy rewrites from a request that cannot recall, and a
    // client's own chores, such as finding a title, from passing for a compaction.
    const lane = [named?.agent, tools.length > 0, canRecall]
    const session = sessionId(owner, named?.name ?? body.conversation ?? openingOf(body, items), lane)
    const { slots, sent } = await submitRequest(engine, session, {
      items,
      route: routeOf({ format: name, model, ...(this.#contextWindow && { contextWindow: this.#contextWindow }) }),
      canRecall,
      prefixBound: format.binding?.(messages, model || undefined),
      frozen: serverHolds ? 'sent' : undefined,
      watchesCompactions: named !== undefined && !serverHolds,
      manual: async () => [
        ...manualAnchors(engine, session),
        ...(await storedList(engine, owner)
          .read()
          .catch(() => [])),
      ],
    })
    const result = outgoing(format, messages, itemsByMessage, slots.slice(earlier.length)).map(({ message }) => message)
    const isSame = result.length === messages.length && result.every((message, index) => message === messages[index])
    return {
      session,
      lacksRecall: !canRecall && items.some(({ role }) => role === 'tool'),
      tokens: sent.tokens,
      body: isSame ? undefined : splice(bytes, body, { ...body, [field]: result }),
    }
  }

  /** A result whose tool is not known may be protected, so it is left as it is. */
  #withTheirCalls(read: readonly Item[][], owner: string): { earlier: Item[]; itemsByMessage: Item[][] } {
    const present = new Set(read.flat().flatMap(({ calls = [] }) => calls.map(({ id }) => id)))
    const earlier: Item[] = []
    const withCall = (item: Item): Item => {
      if (item.role !== 'tool' || present.has(item.callId ?? '')) return item
      const call = this.#calls.get(`${owner} ${item.callId}`)
      if (call) earlier.push(call)
      return call ? item : { ...item, pinned: true }
    }
    return { itemsByMessage: read.map(items => items.map(withCall)), earlier }
  }
}

function parse(bytes: Buffer): Wire {
  try {
    return isUtf8(bytes) ? fieldsOf(JSON.parse(bytes.toString())) : {}
  } catch {
    return {}
  }
}

/** The tools that the client runs itself, also those in a namespace. */
function toolNames(tools: unknown): string[] {
  return objectsIn(tools).flatMap(tool => {
    if (Array.isArray(tool.tools)) return toolNames(tool.tools)
    const isOwn = tool.type === undefined || tool.type === 'function' || tool.type === 'custom'
    return isOwn ? [stringOf(fieldsOf(tool.function ?? tool.custom ?? tool).name)] : []
  })
}

/** All up to the user's first message. Clients move cache markers about, so only the text counts. */
function openingOf({ system, instructions }: Wire, items: readonly Item[]): string[] {
  const first = items.findIndex(({ role }) => role !== 'system')
  return [
    textOf(system ?? instructions),
    ...items.slice(0, first + 1).map(({ text, calls }) => text + (calls?.[0]?.id ?? '')),
  ]
}
