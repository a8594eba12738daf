import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import { readMarkerId } from '../../core/base/marker.js'
import type { Engine } from '../../core/contract/engine.js'
import type { HostTools } from '../../core/contract/tools.js'
import { fieldsOf, stringOf } from '../../formats/wire.js'
import { isSecret } from '../proxy/access.js'
import { apiAt } from '../proxy/rewrite.js'
import { KEEP_ALIVE_MS, ProxyServer } from '../proxy/server.js'
import { isWebSocket } from '../proxy/tunnel.js'
import type { Wiring } from './client.js'
import { agentFor } from './network.js'
import { userBehind } from './peer.js'

export const MCP_PATH = '/density/mcp'
const HOST = '127.0.0.1'
/** The provider, and not we, should say when a request is too large. */
const MOST_BYTES = 400 * 1024 * 1024
/** The client is gone by then, and only the ledger is waited for. */
const DRAIN_MS = 2000

export interface FrontOptions {
  /** Of all sessions, whatever credential their requests carry, since a login may be renewed at any time. */
  readonly owner: string
  readonly wiring: Wiring
  readonly contextWindow: number | undefined
  tell(message: string): void
}

/** The one port of a run. Behind it stands a proxy for each upstream that the client turns out to use. */
export class Front {
  readonly secret = randomBytes(24).toString('hex')
  /** What the paths of model requests start with. They get the user's carried words, so others must not make them. */
  readonly prefix = `/${randomBytes(16).toString('hex')}`
  /** The ids of the sessions that requests have come in for. */
  readonly sessions = new Set<string>()
  readonly #engine: Engine
  readonly #options: FrontOptions
  readonly #proxies = new Map<string, ProxyServer>()
  readonly #server: Server

  /** @throws InputError if the upstream is no URL. */
  constructor(engine: Engine, options: FrontOptions) {
    this.#options = options
    this.#engine = {
      ...engine,
      session: (id, setup) => {
        this.sessions.add(id)
        return engine.session(id, setup)
      },
      toolsOf: () => toolsOfRun(engine, options.owner),
    }
    this.#proxyFor({ headers: {} })
    this.#server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) =>
      this.#take(request, response),
    ).on('upgrade', (request: IncomingMessage, socket: Socket, head: Buffer) => this.#upgrade(request, socket, head))
    // Codex takes its base URL only on its command line, where other users can read the prefix.
    this.#server.on('connection', socket => {
      const user = userBehind(socket)
      if (user !== undefined && user !== process.geteuid?.()) socket.destroy()
    })
  }

  /** Returns its URL. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, HOST), 'listening')
    return `http://${HOST}:${(this.#server.address() as AddressInfo).port}`
  }

  async close(): Promise<void> {
    this.#server.close().closeAllConnections()
    await Promise.all([...this.#proxies.values()].map(proxy => proxy.drain(DRAIN_MS)))
  }

  #take(request: IncomingMessage, response: ServerResponse): void {
    const [hadPrefix, given] = [this.#takePrefix(request), request.headers.authorization?.replace(/^Bearer /, '')]
    const isAllowed = pathOf(request) === MCP_PATH ? isSecret(given, this.secret) : hadPrefix
    // Not 401, which would send a client looking for a login.
    if (isAllowed) this.#proxyFor(request).take(request, response)
    else response.writeHead(403).end()
  }

  /** Returns whether the request's path had the prefix, and takes it off. */
  #takePrefix(request: IncomingMessage): boolean {
    const { url = '' } = request
    if (!isSecret(url.slice(0, this.prefix.length), this.prefix)) return false
    request.url = url.slice(this.prefix.length) || '/'
    return true
  }

  /** Codex's own provider tries a WebSocket first, whose traffic would only pass through. At a 426 it turns to HTTP. */
  #upgrade(request: IncomingMessage, socket: Socket, head: Buffer): void {
    // Any other upgrade is declined, and comes again as a plain request.
    const isOurs = !isWebSocket(request) || this.#takePrefix(request)
    if (!isOurs) socket.destroy()
    else if (!apiAt(pathOf(request))) this.#proxyFor(request).upgrade(this.#server, request, socket, head)
    else
      socket
        .on('error', () => socket.destroy())
        .resume()
        .end('HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n')
  }

  #proxyFor({ headers }: Pick<IncomingMessage, 'headers'>): ProxyServer {
    const { owner, wiring, contextWindow, tell } = this.#options
    const upstream = wiring.upstreamOf(headers)
    const proxy =
      this.#proxies.get(upstream) ??
      new ProxyServer(this.#engine, {
        ...{ upstream, host: HOST, port: 0, token: undefined, mostBytes: MOST_BYTES, contextWindow, tell, owner },
        folder: process.cwd(),
        isQuiet: true,
        agent: agentFor(upstream),
        limitsOf: contextWindow ? undefined : wiring.limitsOf,
      })
    this.#proxies.set(upstream, proxy)
    return proxy
  }
}

const pathOf = ({ url = '' }: IncomingMessage): string => url.split('?')[0] as string

/** A session may be resumed from any folder, so any marker is recalled. A search stays within this workspace's runs. */
function toolsOfRun(engine: Engine, owner: string): HostTools {
  return {
    recall: args => engine.toolsOf(readMarkerId(stringOf(fieldsOf(args).marker)) ? undefined : owner).recall(args),
    anchor: args => engine.toolsOf(owner).anchor(args),
  }
}
