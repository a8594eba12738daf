import http, { type IncomingMessage, type ServerResponse } from 'node:http'
import https from 'node:https'
import type { Socket } from 'node:net'
import { pipeline } from 'node:stream/promises'
import { InputError } from '../../core/base/errors.js'
import { TOKEN_HEADER } from './access.js'
import { deliver, mayReuse, Undelivered } from './delivery.js'
import { OWNER_HEADER } from './owners.js'

/** They describe one connection, and end with it. */
const HOP_HEADERS = [
  'connection',
  'keep-alive',
  'proxy-authenticate',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
]
const NOT_FORWARDED = ['host', 'content-length', 'expect', TOKEN_HEADER, OWNER_HEADER, 'x-density-session']
const BETA_HEADER = 'anthropic-beta'
/** Below the five seconds after which many servers close an idle connection. */
const IDLE_MS = 4000

function passedOn({ rawHeaders, headers }: IncomingMessage, dropped: readonly string[]): string[] {
  const named = (headers.connection ?? '').toLowerCase().split(/\s*,\s*/)
  const gone = new Set([...HOP_HEADERS, ...named, ...dropped])
  return rawHeaders.filter((_, index) => !gone.has((rawHeaders[index & ~1] as string).toLowerCase()))
}

export interface Answer {
  readonly reply: IncomingMessage
  /** Its body, if that has been read already. */
  readonly bytes?: Buffer
  /** Headers of ours, as names and values in turn. */
  readonly headers?: readonly string[]
}

/** The one server that requests go to. */
export class Upstream {
  readonly #url: URL
  readonly #client: typeof http | typeof https
  readonly #agent: http.Agent
  /** Through a network proxy. */
  readonly #way: http.Agent | undefined

  constructor(address: string, way?: http.Agent) {
    const url = URL.canParse(address) ? new URL(address) : undefined
    if (!url || !/^https?:$/.test(url.protocol))
      throw new InputError('--upstream must be a URL that starts with http:// or https://')
    if (url.username || url.password)
      throw new InputError('--upstream must hold no password; each client sends its own key')
    this.#url = url
    this.#client = url.protocol === 'https:' ? https : http
    this.#way = way
    this.#agent = way ?? new this.#client.Agent({ keepAlive: true, timeout: IDLE_MS })
  }

  get host(): string {
    return this.#url.host
  }

  /**
   * Delivers the request once. `changed` is a body of ours, which is not compressed, and `beta` one that it needs.
   * Ends the call if the client hangs up.
   */
  send(
    request: IncomingMessage,
    body: Buffer,
    changed: Buffer | undefined,
    response: ServerResponse,
    beta?: string,
  ): Promise<IncomingMessage> {
    const sent = changed ?? body
    const hasBody = sent.length > 0 || 'content-length' in request.headers
    const betas = new Set([...String(request.headers[BETA_HEADER] ?? '').split(/\s*,\s*/), beta].filter(Boolean))
    const replaced = [...(changed ? ['content-encoding', 'content-md5'] : []), ...(beta ? [BETA_HEADER] : [])]
    const headers = [
      ...passedOn(request, [...NOT_FORWARDED, ...replaced]),
      ...(beta ? [BETA_HEADER, [...betas].join()] : []),
      ...(hasBody ? ['Content-Length', String(sent.length)] : []),
    ]
    const anew = (): Promise<IncomingMessage> =>
      deliver(this.#call(request, headers, this.#way ?? false, response), sent)
    if (!mayReuse(request.method, sent)) return anew()
    return deliver(this.#call(request, headers, this.#agent, response), sent).catch((error: unknown) =>
      error instanceof Undelivered && !response.destroyed ? anew() : Promise.reject(error),
    )
  }

  /** Sends a WebSocket's handshake. If it is accepted, the connection comes with the reply. */
  upgrade(request: IncomingMessage, response: ServerResponse): Promise<{ reply: IncomingMessage; socket?: Socket }> {
    const headers = [...passedOn(request, NOT_FORWARDED), 'Connection', 'Upgrade', 'Upgrade', 'websocket']
    return new Promise((resolve, reject) => {
      this.#call(request, headers, this.#way ?? false, response)
        .on('response', reply => resolve({ reply }))
        .on('upgrade', (reply, socket, head) => {
          socket.unshift(head)
          resolve({ reply, socket })
        })
        .on('error', reject)
        .end()
    })
  }

  #call(
    { method, url = '' }: IncomingMessage,
    headers: readonly string[],
    agent: http.Agent | false,
    response: ServerResponse,
  ): http.ClientRequest {
    const { pathname, search, host } = this.#url
    const path = pathname.replace(/\/$/, '') + url + (search && `${url.includes('?') ? '&' : '?'}${search.slice(1)}`)
    const call = this.#client.request(this.#url, { method, path, headers: ['Host', host, ...headers], agent })
    response.on('close', () => response.writableFinished || call.destroy())
    return call
  }

  close(): void {
    this.#agent.destroy()
  }
}

/** Passes a reply on as it comes. If either side breaks off, so does the other, which is how the client can tell. */
export async function relay({ reply, bytes, headers = [] }: Answer, response: ServerResponse): Promise<void> {
  response.sendDate = false
  response.writeHead(reply.statusCode ?? 502, reply.statusMessage, [...passedOn(reply, []), ...headers])
  if (bytes) return void response.end(bytes)
  if (!reply.complete && reply.readableLength === 0) response.flushHeaders()
  await pipeline(reply, response).catch(() => undefined)
}
