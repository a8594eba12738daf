import { claudeModel, gptVersion, isDeepSeek, isOSeries, REASONING_TOKENS, servedAt } from '../core/base/model-names.js'
import type { ModelEndpoint } from '../core/contract/settings.js'
import type { Api, Fields } from './dialects.js'

const LIMIT_FIELDS = ['max_tokens', 'max_completion_tokens'] as const

/** How an endpoint is asked. It is guessed from the URL and the model's name, and corrected by what comes back. */
export interface Manner {
  readonly api: Api
  /** The first is used; the next if that is not found. */
  readonly urls: readonly string[]
  readonly limitField: (typeof LIMIT_FIELDS)[number]
  /** Tokens for reasoning, on top of the reply's. */
  readonly room: number
  /** The fields that ask for as little reasoning as the model allows. */
  readonly brevity: Fields
}

export function mannerFor({ api: given, url, name }: ModelEndpoint): Manner {
  const { hostname, pathname } = new URL(url)
  const atDeepSeek = isDeepSeek(servedAt(url))
  const api = given ?? (atDeepSeek && pathname.startsWith('/anthropic') ? 'anthropic' : 'openai')
  const plain = { api, urls: urlsOf(url, api), limitField: 'max_tokens', room: 0, brevity: {} } as const
  if (atDeepSeek) return { ...plain, brevity: { thinking: { type: 'disabled' } } }
  if ((claudeModel(name)?.version ?? 0) >= 5)
    return {
      ...plain,
      room: REASONING_TOKENS,
      brevity: api === 'anthropic' ? { output_config: { effort: 'low' } } : {},
    }
  if (api === 'openai' && (isOSeries(name) || (gptVersion(name) ?? 0) >= 5))
    return {
      ...plain,
      limitField: 'max_completion_tokens',
      room: REASONING_TOKENS,
      brevity: { reasoning_effort: 'low' },
    }
  // OpenAI has retired the name that every compatible server knows.
  if (hostname === 'api.openai.com') return { ...plain, limitField: 'max_completion_tokens' }
  return { ...plain, room: isDeepSeek({ model: name }) ? REASONING_TOKENS : 0 }
}

/** By the SDKs' conventions, OpenAI's base holds the version and Anthropic's does not. Either may be given with it. */
function urlsOf(url: string, api: Api): string[] {
  const base = new URL(url).pathname.replace(/\/+$/, '')
  const ending = api === 'openai' ? '/chat/completions' : '/messages'
  const lacksVersion = base === '' || (api === 'anthropic' && !/\/v\d+$/.test(base))
  const paths = base.endsWith(ending)
    ? [base]
    : [...(lacksVersion ? [`${base}/v1${ending}`] : []), ...(base === '' ? [] : [base + ending])]
  return paths.map(pathname => Object.assign(new URL(url), { pathname }).href)
}

/** What the user's own fields settle is left to them. */
export function fieldsFor({ limitField, room, brevity }: Manner, maxTokens: number, own: Fields = {}): Fields {
  const hasLimit = LIMIT_FIELDS.some(field => field in own)
  return { ...(!hasLimit && { [limitField]: maxTokens + room }), ...brevity, ...own }
}

/** Another manner to try after a refusal, if its status or its words point to a guess of ours. */
export function corrected(manner: Manner, status: number, words: string): Manner | undefined {
  const { api, urls, limitField, brevity } = manner
  if (status === 404 && urls.length > 1) return { ...manner, urls: urls.slice(1) }
  if (status !== 400 && status !== 422) return undefined
  if (Object.keys(brevity).length > 0 && /effort|output_config|thinking/.test(words)) return { ...manner, brevity: {} }
  if (api !== 'openai' || !words.includes('max_completion_tokens')) return undefined
  return { ...manner, limitField: limitField === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens' }
}
