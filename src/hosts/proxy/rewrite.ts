import { isUtf8 } from 'node:buffer'
import { LRUCache } from 'lru-cache'
import { pauseIfHuge } from '../../core/base/deadline.js'
import { isRecallTool } from '../../core/base/marker.js'
import { isDeepSeek } from '../../core/base/model-names.js'
import type { UsageReport } from '../../core/contract/events/history.js'
import type { HostSession, RequestAccount, RequestFacts } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import type { Route } from '../../core/contract/route.js'
import { lastAnswerIn } from '../../formats/messages/answer.js'
import { anthropic } from '../../formats/messages/anthropic.js'
import { statedTtl } from '../../formats/messages/cache-ttl.js'
import { chat } from '../../formats/messages/chat.js'
import { asksForCompaction } from '../../formats/messages/compaction-request.js'
import { declaresEditsByLine } from '../../formats/messages/declared-tools.js'
import type { MessageFormat } from '../../formats/messages/format.js'
import { toolsInInput } from '../../formats/messages/input-tools.js'
import { bindingOf, flattened, outgoing, routeOf } from '../../formats/messages/prepare.js'
import { responses } from '../../formats/messages/responses.js'
import { patched } from '../../formats/patch.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, isWire, objectsIn, stringOf } from '../../formats/wire.js'
import type { Heard } from './listener.js'
import { splice } from './splice.js'
import { ServerEdits } from './unread.js'

export interface Api {
  readonly name: 'chat' | 'anthropic' | 'responses'
  readonly format: MessageFormat
  /** The field of the request that holds the history. */
  readonly field: string
  readonly aside?: RequestFacts['aside']
}

const APIS: Record<string, Api> = {
  '/chat/completions': { name: 'chat', format: chat, field: 'messages' },
  '/messages': { name: 'anthropic', format: anthropic, field: 'messages' },
  '/responses': { name: 'responses', format: responses, field: 'input' },
  '/messages/count_tokens': { name: 'anthropic', format: anthropic, field: 'messages', aside: 'count' },
  '/responses/input_tokens': { name: 'responses', format: responses, field: 'input', aside: 'count' },
  '/responses/compact': { name: 'responses', format: responses, field: 'input', aside: 'compaction' },
}
const REMEMBERED_CALLS = 2000

export function apiAt(path: string): Api | undefined {
  return Object.entries(APIS).find(([ending]) => path.replace(/\/$/, '').endsWith(ending))?.[1]
}

/** What decides which session a request belongs to. */
export interface Asking {
  readonly body: Wire
  readonly items: readonly Item[]
  readonly aside: Api['aside']
  readonly hasTools: boolean
  /** It offers the recall tool. */
  readonly canRecall: boolean
  /** The provider holds the history, and the request only adds to it. */
  readonly serverHolds: boolean
}

/** Whoever sends requests: a client of the proxy, or a session of the library. */
export interface Caller {
  /** Sets its calls apart from those of others. */
  readonly owner: string
  /** What is known of the upstream, and of a model there. */
  routeOf(model: string): Route
  /** `hasRecall` is `false` where the conversation's tools are not known. */
  sessionFor(asking: Asking): Promise<{ readonly session: HostSession; readonly hasRecall: boolean }>
}

export interface Rewritten {
  readonly session: HostSession
  readonly aside: Api['aside']
  /** The body as it came, without its compression. */
  readonly given: Buffer
  /** Nothing if the request goes out as it came. */
  readonly body: Buffer | undefined
  /** The causes of what was off in it. Nothing for a client's chore, such as finding a title, which has no tools. */
  readonly off: readonly string[] | undefined
  readonly tokens: { readonly raw: number; readonly sent: number }
  readonly divergence: RequestAccount['divergence']
  /** Enters the reply's usage in the ledger. */
  book(usage: UsageReport, heard: Heard): Promise<void>
}

/** Turns the body of a model request into the one that goes upstream. */
export class Rewriter {
  /** Where the server holds the history, a result arrives without its call. A cache: without it the result passes. */
  readonly #calls = new LRUCache<string, Item>({ max: REMEMBERED_CALLS })

  noteCalls(owner: string, output: readonly Wire[]): void {
    for (const item of output.flatMap(responses.read))
      for (const { id } of item.calls ?? []) this.#calls.set(`${owner} ${id}`, item)
  }

  /** Nothing for a body that is not such a request: the upstream will say what is wrong with it. */
  async rewrite(
    bytes: Buffer,
    { name, format, field, aside: byPath }: Api,
    caller: Caller,
  ): Promise<Rewritten | undefined> {
    const body = await parse(bytes)
    const aside = byPath ?? (name === 'responses' && asksForCompaction(body) ? 'compaction' : undefined)
    const given = body[field]
    const messages = name === 'responses' && typeof given === 'string' ? [{ role: 'user', content: given }] : given
    if (!Array.isArray(messages) || !messages.every(message => isWire(message) && !format.isForeign(message)))
      return undefined

    const serverHolds = Boolean(
      body.previous_response_id || body.conversation || fieldsOf(body.thread).type === 'continue',
    )
    const read = messages.map(message => format.read(message))
    const { earlier, itemsByMessage } = serverHolds
      ? this.#withTheirCalls(read, caller.owner)
      : { earlier: [], itemsByMessage: read }
    const items = flattened([earlier, ...itemsByMessage])
    const tools = toolNames([...objectsIn(body.tools), ...(name === 'responses' ? toolsInInput(messages) : [])])
    const [hasTools, canRecall] = [tools.length > 0, tools.some(isRecallTool)]
    const { session, hasRecall } = await caller.sessionFor({ body, items, aside, hasTools, canRecall, serverHolds })
    const model = stringOf(body.model)
    const route = routeOf({
      format: name,
      model,
      ...caller.routeOf(model),
      ...statedTtl(messages, body),
    })
    const serverEdits = new ServerEdits(isDeepSeek(route) ? {} : body, items)
    const { changes, account } = await session.request(items, route, {
      editsByLine: objectsIn(body.tools).some(declaresEditsByLine),
      prefixBound: bindingOf(format, messages, route),
      answer: lastAnswerIn(messages),
      hasRecall,
      serverHides: serverEdits.mayHide,
      aside,
    })
    if (!account) return undefined
    await pauseIfHuge(bytes.length)
    const elements = outgoing(format, messages, itemsByMessage, changes, earlier.length)
    const isSame =
      elements.length === messages.length && elements.every(element => 'index' in element && !element.patch)
    const patch = messages === given ? { elements } : { value: patched(messages, { elements }) }
    return {
      session,
      aside,
      given: bytes,
      off: hasTools || items.some(({ role }) => role === 'tool') ? account.sent.off : undefined,
      tokens: account.sent.tokens,
      divergence: account.divergence,
      book(usage, { applied, answer }): Promise<void> {
        const unread = serverEdits.unread(account, changes, applied, usage.context ?? usage.input)
        // It may come after the session's next request, so it names its own.
        return session.usage({
          ...usage,
          ...(unread && { unread }),
          ...(answer && { answer }),
          request: account.sent.checkpoints[0]?.[1] ?? '',
        })
      },
      body: isSame ? undefined : splice(bytes, { fields: { [field]: patch } }),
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

async function parse(bytes: Buffer): Promise<Wire> {
  const text = isUtf8(bytes) ? bytes.toString() : ''
  await pauseIfHuge(bytes.length)
  try {
    return fieldsOf(JSON.parse(text))
  } catch {
    return {}
  } finally {
    await pauseIfHuge(bytes.length)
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
