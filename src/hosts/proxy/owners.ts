import type { IncomingMessage } from 'node:http'
import { inputError } from '../../core/base/errors.js'
import type { Words } from '../../core/base/locale.js'
import { digestOf } from '../../core/base/text.js'

/** A secret of the client's own, which stands in for a key that changes. */
export const OWNER_HEADER = 'x-density-owner'
const PROVIDER_HEADERS = ['authorization', 'x-api-key', 'api-key', 'x-goog-api-key']
const PROVIDER_PARAMETERS = ['key', 'api_key']
/** How the names of gateways' credentials end, and the words of those that change from request to request, or are ours. */
const KEY_NAME = /(?:key|token|secret|auth|authorization|authentication|credentials?|pass|password|jwt|assertion)$/i
const COOKIE_NAME = /session|sess_?id|sid$|auth/i
const NO_KEY_NAME =
  /idempoten|request|trace|correlation|nonce|[cx]srf|captcha|cache|dedup|routing|affinity|partition|bypass|^(?:sec|proxy|x-density)-/i
const MOST_NAMES_TOLD = 20

type Sent = Pick<IncomingMessage, 'headers' | 'url'>
type Field = readonly [name: string, value: string]

/** SDKs want a key even where a gateway needs none, and get one such as `unused`, which many callers share. */
const isPlaceholder = (key: string): boolean => key.length < 20 || !/\d/.test(key)

const keysIn = (values: readonly unknown[]): string[] =>
  values.flatMap(value => (value ? [String(value).replace(/^Bearer\s+/i, '')] : []))

/** The headers, parameters and cookies whose names say that they hold a credential, but for the providers' own. */
function gatewayFields({ headers }: Sent, query: URLSearchParams): Field[] {
  const cookies = (headers.cookie ?? '').split(/;\s*/).map((pair): Field => {
    const [name = '', ...value] = pair.split('=')
    return [name, value.join('=')]
  })
  const fields = [
    ...Object.entries(headers).flatMap(([name, value]): Field[] =>
      PROVIDER_HEADERS.includes(name) ? [] : [[name, String(value)]],
    ),
    ...[...query].filter(([name]) => !PROVIDER_PARAMETERS.includes(name)),
  ]
  return [
    ...fields.filter(([name]) => KEY_NAME.test(name)),
    ...cookies.filter(([name]) => KEY_NAME.test(name) || COOKIE_NAME.test(name)),
  ].filter(([name, value]) => value !== '' && !NO_KEY_NAME.test(name))
}

/** Tells callers apart by their credentials, and says once where it may not. */
export class Owners {
  readonly #named: readonly string[]
  readonly #tell: (message: Words) => void
  readonly #told = new Set<string>()

  /** `named` are the headers that the operator says hold a key. */
  constructor(named: readonly string[], tell: (message: Words) => void) {
    if (!named.every(name => /^[\w.-]+$/.test(name)))
      throw inputError({
        en: '--key-header takes the name of a header alone, such as x-tenant',
        zh: '--key-header 只接受请求头的名字，如 x-tenant',
      })
    this.#named = named.map(name => name.toLowerCase())
    this.#tell = tell
  }

  /** What the ids of all of one credential's sessions start with. A key gives the same whichever header carries it. */
  of(request: Sent): string {
    const keys = new Set(this.#keysOf(request))
    return `proxy-${digestOf(JSON.stringify(['density-guard owner', ...[...keys].sort()])).slice(0, 24)}`
  }

  #keysOf(request: Sent): string[] {
    const { headers, url = '' } = request
    if (headers[OWNER_HEADER]) return keysIn([headers[OWNER_HEADER]])
    const query = new URLSearchParams(url.split('?')[1])
    const named = keysIn(this.#named.map(name => headers[name]))
    const known = keysIn([
      ...PROVIDER_HEADERS.map(name => headers[name]),
      ...PROVIDER_PARAMETERS.map(name => query.get(name)),
    ])
    if (named.length > 0) return [...known, ...named]
    const others = gatewayFields(request, query)
    if (known.length + others.length === 0)
      this.#once({
        en: 'a request has no key, and all such callers share one archive. If keys travel in a header of your own, name it with --key-header.',
        zh: '有请求没带密钥，这类调用方会共用一份归档。如果密钥放在自定义的请求头里，请用 --key-header 指明。',
      })
    if (known.every(isPlaceholder)) return [...known, ...keysIn(others.map(([, value]) => value))]
    // A provider's key stands alone: it is all that the MCP client is given, and what stored sessions belong to.
    for (const [name] of others.filter(([name]) => Object.hasOwn(headers, name)))
      this.#once({
        en: `callers with one provider key share one archive, whatever their ${name}. To set them apart, pass --key-header ${name}, and send that header to /density/mcp too.`,
        zh: `使用同一个服务商密钥的调用方共用一份归档，不论 ${name} 是什么。如要区分，请加上 --key-header ${name}，并在访问 /density/mcp 时也带上这个请求头。`,
      })
    return known
  }

  #once(message: Words): void {
    if (this.#told.has(message.en) || this.#told.size >= MOST_NAMES_TOLD) return
    this.#told.add(message.en)
    this.#tell(message)
  }
}
