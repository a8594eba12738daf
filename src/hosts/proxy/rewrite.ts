import { isUtf8 } from 'node:buffer'
import { LRUCache } from 'lru-cache'
import { isRecallTool } from '../../core/base/marker.js'
import { isDeepSeek, servedAt } from '../../core/base/model-names.js'
import type { Engine } from '../../core/contract/engine.js'
import type { UsageReport } from '../../core/contract/events/history.js'
import type { HostSession, RequestAccount, RequestFacts } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import type { Route } from '../../core/contract/route.js'
import type { Origin } from '../../core/contract/status.js'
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
import { fieldsOf, isWire, objectsIn, stringOf, textOf } from '../../formats/wire.js'
import { type Named, sessionId } from './caller.js'
import { splice } from './splice.js'
import type { Heard } from './tap.js'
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

/** What sets apart the requests that share a name and not a history. */
interface Lane {
  readonly hasTools: boolean
  readonly canRecall: boolean
}

const LANES: readonly Lane[] = [
  { hasTools: true, canRecall: true },
  { hasTools: true, canRecall: false },
  { hasTools: false, canRecall: false },
]

export interface Caller {
  readonly owner: string
  readonly named: Named | undefined
  readonly origin: Origin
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
  readonly #engine: Engine
  /** What holds for every request, since there is one upstream. */
  readonly #route: Route
  readonly #limitsOf: ((model: string) => Route) | undefined
  /** Where the server holds the history, a result arrives without its call. A cache: without it the result passes. */
  readonly #calls = new LRUCache<string, Item>({ max: REMEMBERED_CALLS })

  constructor(
    engine: Engine,
    upstream: string,
    contextWindow: number | undefined,
    limitsOf?: (model: string) => Route,
  ) {
    this.#limitsOf = limitsOf
    this.#engine = engine
    this.#route = { ...servedAt(upstream), ...(contextWindow && { contextWindow }) }
  }

  noteCalls(owner: string, output: readonly Wire[]): void {
    for (const item of output.flatMap(responses.read))
      for (const { id } of item.calls ?? []) this.#calls.set(`${owner} ${id}`, item)
  }

  /** Nothing for a body that is not such a request: the upstream will say what is wrong with it. */
  async rewrite(
    bytes: Buffer,
    { name, format, field, aside: byPath }: Api,
    { owner, named, origin }: Caller,
  ): Promise<Rewritten | undefined> {
    const body = parse(bytes)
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
      ? this.#withTheirCalls(read, owner)
      : { earlier: [], itemsByMessage: read }
    const items = flattened([earlier, ...itemsByMessage])
    const tools = toolNames([...objectsIn(body.tools), ...(name === 'responses' ? toolsInInput(messages) : [])])
    const identity = named?.name ?? body.conversation ?? openingOf(body, items)
    // Another tool list is another cache anyway. This keeps lossy rewrites from a request that cannot recall, and a
    // client's own chores, such as finding a title, from passing for a compaction.
    const idOf = ({ hasTools, canRecall }: Lane): string =>
      sessionId(owner, identity, [named?.agent, hasTools, canRecall])
    const stated: Lane = { hasTools: tools.length > 0, canRecall: tools.some(isRecallTool) }
    // While the store is down nothing new is decided, and the session itself reports it.
    const lane = aside && !stated.hasTools ? await this.#lastLane(idOf).catch(() => LANES[0]) : stated
    // Where the tools are not known, all that went out before goes out again, and nothing new needs recall.
    const canRecall = lane?.canRecall ?? true
    const session = this.#engine.session(idOf(lane ?? stated), {
      owner,
      origin,
      isSubagent: named?.isSubagent,
      can: {
        recall: canRecall,
        edit: serverHolds ? 'new' : 'all',
        // Without a name, the request after a compaction opens another session.
        compactions: named !== undefined && !serverHolds ? 'inferred' : 'unseen',
      },
    })
    const model = stringOf(body.model)
    const route = routeOf({
      format: name,
      model,
      ...this.#route,
      ...this.#limitsOf?.(model),
      ...statedTtl(messages, body),
    })
    const serverEdits = new ServerEdits(isDeepSeek(route) ? {} : body, items)
    const { changes, account } = await session.request(items, route, {
      editsByLine: objectsIn(body.tools).some(declaresEditsByLine),
      prefixBound: bindingOf(format, messages, route),
      answer: lastAnswerIn(messages),
      hasRecall: lane !== undefined,
      serverHides: serverEdits.mayHide,
      aside,
    })
    if (!account) return undefined
    const elements = outgoing(format, messages, itemsByMessage, changes, earlier.length)
    const isSame =
      elements.length === messages.length && elements.every(element => 'index' in element && !element.patch)
    const patch = messages === given ? { elements } : { value: patched(messages, { elements }) }
    return {
      session,
      aside,
      given: bytes,
      off: tools.length > 0 || items.some(({ role }) => role === 'tool') ? account.sent.off : undefined,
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

  /** A count or a compaction need not repeat its conversation's tools, so it goes by those of the last request. */
  async #lastLane(idOf: (lane: Lane) => string): Promise<Lane | undefined> {
    const used = await Promise.all(
      LANES.map(async lane => {
        const { events } = await this.#engine.records.read(idOf(lane), 0)
        return { lane, last: events.findLast(({ type }) => type === 'request-sent') }
      }),
    )
    // A client's chores offer no tools, and may come later than its conversation's last step.
    const rank = ({ lane, last }: (typeof used)[number]): number => (lane.hasTools ? (last?.at ?? 0) : 0)
    return used.filter(({ last }) => last).sort((a, b) => rank(b) - rank(a))[0]?.lane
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
