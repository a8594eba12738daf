import http, { type IncomingMessage, type ServerResponse } from 'node:http'
import https from 'node:https'
import { pipeline } from 'node:stream/promises'
import { InputError } from '../../core/base/errors.js'
import { TOKEN_HEADER } from './access.js'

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
const NOT_FORWARDED = ['host', 'content-length', 'expect', TOKEN_HEADER, 'x-density-session']
/** Below the five seconds after which many servers close an idle connection: nothing is retried, so none may be stale. */
const IDLE_MS = 4000

function passedOn({ rawHeaders, headers }: IncomingMessage, dropped: readonly string[]): string[] {
  const named = (headers.connection ?? '').toLowerCase().split(/\s*,\s*/)
  const gone = new Set([...HOP_HEADERS, ...named, ...dropped])
  return rawHeaders.filter((_, index) => !gone.has((rawHeaders[index & ~1] as string).toLowerCase()))
}

/** The one server that requests go to. */
export class Upstream {
  readonly #url: URL
  readonly #client: typeof http | typeof https
  readonly #agent: http.Agent

  constructor(address: string) {
    const url = URL.canParse(address) ? new URL(address) : undefined
    if (!url || !/^https?:$/.test(url.protocol))
      throw new InputError('--upstream must be a URL that starts with http:// or https://')
    if (url.username || url.password)
      throw new InputError('--upstream must hold no password; each client sends its own key')
    this.#url = url
    this.#client = url.protocol === 'https:' ? https : http
    this.#agent = new this.#client.Agent({ keepAlive: true, timeout: IDLE_MS })
  }

  get host(): string {
    return this.#url.host
  }

  /** Sends the request once. `changed` is a body of ours, which is not compressed. Ends the call if the client hangs up. */
  send(
    request: IncomingMessage,
    body: Buffer,
    changed: Buffer | undefined,
    response: ServerResponse,
  ): Promise<IncomingMessage> {
    const { pathname, search, host } = this.#url
    const [target, sent] = [request.url as string, changed ?? body]
    const query = search && `${target.includes('?') ? '&' : '?'}${search.slice(1)}`
    const hasBody = sent.length > 0 || 'content-length' in request.headers
    const headers = [
      ...['Host', host],
      ...passedOn(request, changed ? [...NOT_FORWARDED, 'content-encoding', 'content-md5'] : NOT_FORWARDED),
      ...(hasBody ? ['Content-Length', String(sent.length)] : []),
    ]
    return new Promise((resolve, reject) => {
      const options = {
        method: request.method,
        path: pathname.replace(/\/$/, '') + target + query,
        headers,
        agent: this.#agent,
      }
      const call = this.#client.request(this.#url, options, resolve).on('error', reject)
      response.on('close', () => response.writableFinished || call.destroy())
      call.end(sent)
    })
  }

  close(): void {
    this.#agent.destroy()
  }
}

/** Passes a reply on as it comes. If either side breaks off, so does the other, which is how the client can tell. */
export async function relay(reply: IncomingMessage, response: ServerResponse): Promise<void> {
  response.sendDate = false
  response.writeHead(reply.statusCode ?? 502, reply.statusMessage, passedOn(reply, []))
  if (!reply.complete && reply.readableLength === 0) response.flushHeaders()
  await pipeline(reply, response).catch(() => undefined)
}
