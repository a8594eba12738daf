import { once } from 'node:events'
import { type Agent, createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import { withDeadline } from '../../core/base/deadline.js'
import { InputError, messageOf } from '../../core/base/errors.js'
import { servedAt } from '../../core/base/model-names.js'
import type { Engine } from '../../core/contract/engine.js'
import { fixedLocale } from '../../core/contract/policy.js'
import type { Route } from '../../core/contract/route.js'
import { readUsage } from '../../formats/messages/usage.js'
import { checkBinding, refusalOf } from './access.js'
import { Announcer } from './announcer.js'
import { decoded, readAll, TooLarge } from './bodies.js'
import { namedSession, originOf } from './caller.js'
import { Exchange } from './exchange.js'
import { sessionInLane } from './lanes.js'
import { Metrics } from './metrics.js'
import { Owners } from './owners.js'
import { type Api, apiAt, type Caller, Rewriter, type Rewritten } from './rewrite.js'
import { tap } from './tap.js'
import { declineUpgrade, isWebSocket, responseOn, tunnel } from './tunnel.js'
import { relay, Upstream } from './upstream.js'

const OWN_ROUTES = '/density/'
/** Longer than the idle time of common load balancers, which would otherwise reuse a connection as it closes. */
export const KEEP_ALIVE_MS = 75_000
const NOT_COMPRESSED = {
  en: 'a client opened a WebSocket. Its traffic passes through, and is neither compressed nor counted. Switch the client to HTTP to save tokens.',
  zh: '有客户端打开了 WebSocket。它的流量原样通过，不改写也不统计。要节省 token，请让客户端改用 HTTP。',
}

export interface ProxyOptions {
  readonly upstream: string
  readonly host: string
  readonly port: number
  readonly token: string | undefined
  readonly mostBytes: number
  readonly contextWindow: number | undefined
  /** The client's working folder, where we started it. */
  readonly folder?: string
  /** The owner of all sessions, in place of each request's credential. */
  readonly owner?: string
  /** Headers that hold a caller's key, beside those that are known. */
  readonly keyHeaders?: readonly string[] | undefined
  readonly limitsOf?: ((model: string) => Route) | undefined
  /** The way to the upstream, if that is not direct. */
  readonly agent?: Agent | undefined
  /** Says nothing of a session in which all is on. */
  readonly isQuiet?: boolean
  tell(message: string): void
}

/** In a shape that the clients of both OpenAI and Anthropic read. */
function refuse(response: ServerResponse, status: number, message: string): void {
  const body = { type: 'error', error: { type: 'density_guard_error', message: `density-guard: ${message}` } }
  if (response.headersSent) response.destroy()
  else response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
}

export class ProxyServer {
  readonly #engine: Engine
  readonly #options: ProxyOptions
  readonly #upstream: Upstream
  readonly #exchange: Exchange
  readonly #owners: Owners
  readonly #rewriter = new Rewriter()
  readonly #metrics: Metrics
  readonly #server: Server
  readonly #serving = new Set<Promise<void>>()
  readonly #announcer = new Announcer()
  /** The server lets go of a connection that asks for an upgrade. */
  readonly #upgraded = new Set<Socket>()
  #saidNotCompressed = false
  #draining = false

  constructor(engine: Engine, options: ProxyOptions) {
    checkBinding(options.host, options.token)
    this.#engine = engine
    this.#options = options
    this.#upstream = new Upstream(options.upstream, options.agent)
    this.#exchange = new Exchange(this.#upstream, ({ session, aside }, message) =>
      aside ? options.tell(message) : engine.report(session.id, 'signed thinking', message),
    )
    this.#owners = new Owners(options.keyHeaders ?? [], words => options.tell(words[engine.userLocale()]))
    this.#metrics = new Metrics(engine)
    this.#server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) =>
      this.take(request, response),
    )
    this.#server.on('upgrade', (request: IncomingMessage, socket: Socket, head: Buffer) =>
      this.upgrade(this.#server, request, socket, head),
    )
  }

  /** Returns its URL. */
  async listen(): Promise<string> {
    const { host, port } = this.#options
    await once(this.#server.listen({ host, port, backlog: 2048 }), 'listening').catch((error: unknown) => {
      throw new InputError(`cannot listen: ${messageOf(error)}`)
    })
    return `http://${host.includes(':') ? `[${host}]` : host}:${(this.#server.address() as AddressInfo).port}`
  }

  /** Takes no new connection, and gives the requests in hand so long to finish. */
  async drain(ms: number): Promise<void> {
    this.#draining = true
    this.#server.close()
    const finished = async (): Promise<void> => {
      while (this.#serving.size > 0) await Promise.all(this.#serving)
    }
    await withDeadline(finished(), ms, 'draining').catch(() =>
      this.#options.tell(
        { en: `${this.#serving.size} request(s) were cut off`, zh: `有 ${this.#serving.size} 个请求被中断` }[
          this.#engine.userLocale()
        ],
      ),
    )
    this.#server.closeAllConnections()
    for (const socket of this.#upgraded) socket.destroy()
    await finished()
    this.#upstream.close()
  }

  /** Takes a request for an upgrade that `server` has let go of. */
  upgrade(server: Server, request: IncomingMessage, socket: Socket, head: Buffer): void {
    socket.unshift(head)
    if (!isWebSocket(request)) {
      declineUpgrade(server, request, socket)
      return
    }
    this.#upgraded.add(socket.on('error', () => socket.destroy()).on('close', () => this.#upgraded.delete(socket)))
    this.take(request, responseOn(request, socket))
  }

  /** Serves a request, also one that came in at another server's port. */
  take(request: IncomingMessage, response: ServerResponse): void {
    const work = this.#serve(request, response).finally(() => {
      this.#serving.delete(work)
      this.#metrics.inFlight.set(this.#serving.size)
    })
    this.#metrics.inFlight.set(this.#serving.add(work).size)
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = ''] = (request.url ?? '').split('?')
    const api = request.method === 'POST' ? apiAt(path) : undefined
    const isUpgrade = this.#upgraded.has(request.socket)
    const { token, mostBytes } = this.#options
    if (this.#draining) response.setHeader('connection', 'close')
    try {
      // A load balancer's probe has no token.
      const refusal = path === `${OWN_ROUTES}health` && token !== undefined ? undefined : refusalOf(request, token)
      if (refusal) return refuse(response, ...refusal)
      if (!path.startsWith('/') || /(?:[/\\]|%2f|%5c)(?:\.|%2e){2}(?:[/\\]|%2f|%5c|$)/i.test(path))
        return refuse(response, 400, 'the path must start with / and must not climb')
      if (isUpgrade && path.startsWith(OWN_ROUTES))
        return refuse(response, 400, `no route under ${OWN_ROUTES} takes a WebSocket`)
      if (isUpgrade) return await this.#passWebSocket(request, response)
      if (Number(request.headers['content-length']) > mostBytes) throw new TooLarge()
      const body = await readAll(request, mostBytes)
      if (path.startsWith(OWN_ROUTES)) await this.#ownRoute(path.slice(OWN_ROUTES.length), request, body, response)
      else await this.#forward(request, body, api, response)
    } catch (error) {
      if (error instanceof TooLarge) refuse(response, 413, `the request is larger than ${mostBytes} bytes`)
      else
        refuse(
          response,
          502,
          `${this.#upstream.host} did not answer (${(error as NodeJS.ErrnoException).code ?? 'error'})`,
        )
    } finally {
      const status = response.headersSent || response.statusCode === 101 ? response.statusCode : 'cancelled'
      const kind = isUpgrade ? 'websocket' : (api?.aside ?? api?.name ?? 'other')
      if (!path.startsWith(OWN_ROUTES)) this.#metrics.requests.inc({ api: kind, status })
    }
  }

  async #passWebSocket(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { reply, socket } = await this.#upstream.upgrade(request, response)
    if (!socket) return relay({ reply }, response)
    if (!this.#saidNotCompressed) this.#options.tell(NOT_COMPRESSED[this.#engine.userLocale()])
    this.#saidNotCompressed = true
    response.statusCode = 101
    response.detachSocket(request.socket)
    await tunnel(request.socket, reply, socket)
  }

  async #forward(
    request: IncomingMessage,
    body: Buffer,
    api: Api | undefined,
    response: ServerResponse,
  ): Promise<void> {
    const owner = this.#options.owner ?? this.#owners.of(request)
    const rewritten = api && (await this.#rewrite(request, body, api, owner))
    if (response.destroyed) return
    const answer = await this.#exchange.ask(request, body, rewritten, response)
    if (!rewritten || answer.reply.statusCode !== 200) return relay(answer, response)
    const [heard] = await Promise.all([tap(answer.reply), relay(answer, response)])
    this.#rewriter.noteCalls(owner, heard.output)
    const counts = readUsage(heard.usage)
    if (!counts) return
    for (const kind of ['input', 'cacheRead', 'cacheWrite', 'output'] as const)
      this.#metrics.usage.inc({ kind }, counts[kind])
    if (!rewritten.aside) await rewritten.book(counts, heard)
  }

  /** Whatever goes wrong here, the request still goes out as it came. */
  async #rewrite(request: IncomingMessage, body: Buffer, api: Api, owner: string): Promise<Rewritten | undefined> {
    const stop = this.#metrics.rewriting.startTimer()
    const plain = await decoded(request, body, this.#options.mostBytes)
    const origin = originOf(request, this.#options.folder)
    const { upstream, contextWindow, limitsOf } = this.#options
    const caller: Caller = {
      owner,
      routeOf: model => ({
        ...servedAt(String(upstream)),
        ...(contextWindow && { contextWindow }),
        ...limitsOf?.(model),
      }),
      sessionFor: asking => sessionInLane(this.#engine, { owner, origin, named: namedSession(request) }, asking),
    }
    const rewritten = await (plain && this.#rewriter.rewrite(plain, api, caller))?.catch((error: unknown) =>
      this.#engine.report(owner, 'proxy', error),
    )
    stop()
    if (!rewritten || rewritten.aside) return rewritten || undefined
    for (const side of ['raw', 'sent'] as const) this.#metrics.estimated.inc({ side }, rewritten.tokens[side])
    const { session, off } = rewritten
    const news = off && this.#announcer.newsOf(session.id, origin, off, fixedLocale(this.#engine.policy()))
    if (news && !(this.#options.isQuiet && off.length === 0)) this.#options.tell(news)
    return rewritten
  }

  async #ownRoute(route: string, request: IncomingMessage, body: Buffer, response: ServerResponse): Promise<void> {
    const { registry } = this.#metrics
    if (route === 'mcp')
      return (await import('../mcp/http.js')).serveMcp(this.#engine, this.#owners.of(request), request, body, response)
    if (route === 'metrics')
      return void response.setHeader('content-type', registry.contentType).end(await registry.metrics())
    if (route !== 'health') return refuse(response, 404, `the routes under ${OWN_ROUTES} are health, metrics and mcp`)
    // Without its store the proxy still serves, so that is no reason to take it out of service.
    const store = await this.#engine.records.read('health', 0).then(
      () => 'up',
      () => 'down',
    )
    const status = this.#draining ? 'draining' : 'ok'
    response
      .writeHead(this.#draining ? 503 : 200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ status, store }))
  }
}
