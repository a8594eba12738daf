import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../core/base/errors.js'
import { REASONING_TOKENS } from '../core/base/model-names.js'
import { PlainError } from '../core/base/unquoted.js'
import type { Model, ModelReply, ModelRequest } from '../core/contract/services.js'
import type { ModelEndpoint } from '../core/contract/settings.js'
import { DIALECTS, type Fields, fieldsOf, type Heard } from './dialects.js'
import { corrected, fieldsFor, type Manner, mannerFor } from './manner.js'
import { statedPause, usualPause } from './retry-after.js'

const MOST_TRIES = 4
/** A wrong header must not silence the model until a restart. */
const LONGEST_PAUSE_MS = 3_600_000

interface Answer {
  readonly response: Response
  readonly body: unknown
}

/** A model behind an OpenAI-compatible or Anthropic endpoint. Errors quote neither the key nor the reply. */
export class EndpointModel implements Model {
  readonly #endpoint: ModelEndpoint
  readonly #env: NodeJS.ProcessEnv
  /** The manner that last got an answer. */
  #manner: Manner | undefined
  /** By `performance.now()`, for all sessions: a rate limit is the key's. */
  #notBefore = 0

  constructor(endpoint: ModelEndpoint, env: NodeJS.ProcessEnv) {
    this.#endpoint = endpoint
    this.#env = env
  }

  async complete(request: ModelRequest): Promise<ModelReply> {
    const [key, { host }] = [this.#key(), new URL(this.#endpoint.url)]
    const end = performance.now() + (request.deadlineMs ?? LONGEST_PAUSE_MS)
    let [manner, wasted, failure] = [this.#manner ?? mannerFor(this.#endpoint), 0, 'is busy']
    for (let tries = 1; tries <= MOST_TRIES; tries++) {
      const pause = this.#notBefore - performance.now()
      if (pause > 0 && this.#notBefore >= end)
        throw new PlainError(`${host} ${failure}, and a wait of ${Math.ceil(pause / 1000)} s would pass the deadline`)
      if (pause > 0) await sleep(Math.ceil(pause), undefined, { signal: request.signal })
      const { response, body } = await this.#post(manner, request, key)
      if (response.ok) {
        const { lackedRoom, ...reply } = read(manner, body, host)
        const needsRoom = lackedRoom && manner.room === 0
        manner = this.#manner = needsRoom ? { ...manner, room: REASONING_TOKENS } : manner
        const tokens = wasted + (reply.tokens ?? 0)
        if (!needsRoom || tries === MOST_TRIES) return { ...reply, ...(wasted > 0 && { tokens }) }
        wasted = tokens
        continue
      }
      failure = `answered with status ${response.status}${codeIn(body, key)}`
      const other = corrected(manner, response.status, JSON.stringify(body ?? ''))
      const wait = statedPause(response.headers, Date.now()) ?? usualPause(response.status, tries)
      if (other) manner = other
      else if (wait === undefined) break
      else this.#notBefore = Math.max(this.#notBefore, performance.now() + Math.min(wait, LONGEST_PAUSE_MS))
    }
    throw new PlainError(`${host} ${failure}`)
  }

  #key(): string | undefined {
    const { keyEnv } = this.#endpoint
    const key = keyEnv === undefined ? undefined : this.#env[keyEnv]?.trim()
    if (keyEnv !== undefined && !/^[!-~]+$/.test(key ?? ''))
      throw new PlainError(`the environment variable ${keyEnv} holds no key`)
    return key
  }

  async #post(manner: Manner, request: ModelRequest, key: string | undefined): Promise<Answer> {
    const [{ name, body }, dialect, target] = [this.#endpoint, DIALECTS[manner.api], new URL(manner.urls[0] as string)]
    const response = await fetch(target, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...dialect.headers(key) },
      body: JSON.stringify({
        model: name,
        ...dialect.question(request),
        ...fieldsFor(manner, request.maxTokens, body),
      }),
      // A redirect would carry the text, and the key, to a host that nobody named.
      redirect: 'error',
      signal: request.signal ?? null,
    }).catch((error: Error & { cause?: { code?: string } }) => {
      throw new PlainError(`${target.host} cannot be reached (${error.cause?.code ?? error.name})`)
    })
    return { response, body: await response.json().catch(() => undefined) }
  }
}

function read({ api }: Manner, body: unknown, host: string): Heard {
  if (typeof body !== 'object' || body === null) throw new PlainError(`${host} did not answer in JSON`)
  try {
    return DIALECTS[api].read(body as Fields)
  } catch (error) {
    throw new PlainError(`${host} ${messageOf(error)}`)
  }
}

/** An error's code, such as `insufficient_quota`. Its message may quote the request. */
function codeIn(body: unknown, key: string | undefined): string {
  const { code, type } = fieldsOf(fieldsOf(body).error)
  const isCode = (word: unknown): boolean =>
    typeof word === 'string' && /^[A-Za-z_]{1,50}$/.test(word) && !(key && word.includes(key))
  const found = [code, type].find(isCode)
  return found ? ` (${found})` : ''
}
