import type { IncomingMessage, ServerResponse } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { LRUCache } from 'lru-cache'
import { decoded } from './bodies.js'
import type { Rewritten } from './rewrite.js'
import { DROP_BETA, droppingStale, isStaleThinking, RECOVERED_HEADER, staleNotice } from './stale-thinking.js'
import type { Answer, Upstream } from './upstream.js'

const REMEMBERED_SESSIONS = 2000
const LONGEST_ERROR = 1024 * 1024

/** Gets the upstream's answer to a request. It asks once, but for thinking that we may have made stale. */
export class Exchange {
  readonly #upstream: Upstream
  readonly #say: (rewritten: Rewritten, message: string) => void
  /** The sessions that were refused. A cache: without it each of their requests is refused first. */
  readonly #refused = new LRUCache<string, true>({ max: REMEMBERED_SESSIONS })

  constructor(upstream: Upstream, say: (rewritten: Rewritten, message: string) => void) {
    this.#upstream = upstream
    this.#say = say
  }

  async ask(
    request: IncomingMessage,
    body: Buffer,
    rewritten: Rewritten | undefined,
    response: ServerResponse,
  ): Promise<Answer> {
    const send = (): Promise<IncomingMessage> => this.#upstream.send(request, body, rewritten?.body, response)
    if (!rewritten?.divergence) return { reply: await send() }
    const { session, divergence } = rewritten
    const dropping = (): Buffer | undefined => droppingStale(rewritten.body ?? rewritten.given)
    const resend = async (changed: Buffer): Promise<Answer> => ({
      reply: await this.#upstream.send(request, body, changed, response, DROP_BETA),
      headers: [RECOVERED_HEADER, 'drop_block'],
    })
    const known = this.#refused.get(session.id) && dropping()
    if (known) return resend(known)

    const reply = await send()
    if (reply.statusCode !== 400) return { reply }
    const bytes = await buffer(reply)
    if (!isStaleThinking(await decoded(reply, bytes, LONGEST_ERROR).catch(() => undefined))) return { reply, bytes }
    const changed = dropping()
    if (!this.#refused.has(session.id)) this.#say(rewritten, staleNotice(divergence, changed !== undefined))
    this.#refused.set(session.id, true)
    return changed && !response.destroyed ? resend(changed) : { reply, bytes }
  }
}
