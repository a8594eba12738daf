import { claudeModel, gptVersion, isDeepSeek } from './model-names.js'

/** What an input token costs, as multiples of any one unit. */
export interface Prices {
  /** A token that the provider reads from its prompt cache. */
  readonly cached: number
  /** A token that it does not. */
  readonly uncached: number
  /** How long the cache outlives a request. For ever if absent. */
  readonly cacheSeconds?: number
}

/** Multiples of each provider's plain input price. `none` is a provider without a cache. */
export const PRICE_TABLES = {
  anthropic: { cached: 0.1, uncached: 1.25, cacheSeconds: 300 },
  'anthropic-1h': { cached: 0.1, uncached: 2, cacheSeconds: 3600 },
  openai: { cached: 0.1, uncached: 1.25, cacheSeconds: 1800 },
  deepseek: { cached: 0.02, uncached: 1, cacheSeconds: 86_400 },
  none: { cached: 1, uncached: 1 },
} as const satisfies Record<string, Prices>

/** A price table by name, one of your own, or `auto` to go by the provider and model. */
export type PriceSetting = Prices | 'anthropic' | 'anthropic-1h' | 'openai' | 'deepseek' | 'none' | 'auto'

export const CACHE_TTLS = ['5m', '1h', '30m', '12h', '24h', 'in_memory', 'none'] as const

/** A cache lifetime in Anthropic's words (`5m`, `1h`) or OpenAI's, or `none` if nothing is to be cached. */
export type CacheTtl = '5m' | '1h' | '30m' | '12h' | '24h' | 'in_memory' | 'none'

/** What prices go by. */
interface Priced {
  readonly provider?: string | undefined
  readonly model?: string | undefined
  readonly servedBy?: string | undefined
  readonly cacheTtl?: CacheTtl | undefined
}

const [HOUR, DAY] = [3600, 86_400]

export function pricesFor(setting: PriceSetting, route: Priced): Prices {
  if (setting !== 'auto') return typeof setting === 'string' ? PRICE_TABLES[setting] : setting
  const { provider = '', model = '', cacheTtl } = route
  // DeepSeek caches whatever a request says, and answers to Opus's name with Pro.
  if (isDeepSeek(route)) return { ...PRICE_TABLES.deepseek, ...(/\b(?:pro|opus)\b/i.test(model) && { cached: 0.033 }) }
  const gpt = gptVersion(model)
  if (gpt !== undefined) return openAiPrices(model, gpt, cacheTtl)
  if (cacheTtl === 'none') return PRICE_TABLES.none
  if (/claude|anthropic/i.test(`${provider} ${model}`) || cacheTtl === '5m' || cacheTtl === '1h')
    return { ...PRICE_TABLES[cacheTtl === '1h' ? 'anthropic-1h' : 'anthropic'], cached: claudeRead(model) }
  return cacheTtl ? openAiPrices(model, Infinity, cacheTtl) : PRICE_TABLES.openai
}

/** A version that is newer than those known gets the price of the newest. */
function claudeRead(model: string): number {
  const { family = '', version = 0 } = claudeModel(model) ?? {}
  if (/fable|mythos/.test(family) && version >= 5.1) return 0.025
  return /opus|sonnet/.test(family) && version >= 5.5 ? 0.05 : 0.1
}

/** OpenAI's `ttl` is only a minimum. To take a warm cache for lost would break it, so its lifetime is the maximum. */
function openAiPrices(model: string, version: number, ttl: CacheTtl | undefined): Prices {
  const cacheSeconds = ttl === 'in_memory' && (version < 5.5 || version === Infinity) ? HOUR : DAY
  if (version >= 5.6)
    return ttl === 'none' ? PRICE_TABLES.none : { cached: 0.1, uncached: ttl === '12h' ? 2.5 : 1.25, cacheSeconds }
  const cached = version >= 5 ? 0.1 : /gpt-4o|\bo1\b|\bo3-mini/i.test(model) ? 0.5 : 0.25
  return { cached, uncached: 1, cacheSeconds }
}

export function billOf(tokens: number, uncachedTokens: number, prices: Prices): number {
  return (tokens - uncachedTokens) * prices.cached + uncachedTokens * prices.uncached
}

export function hasExpired(prices: Prices, idleMs: number): boolean {
  return idleMs > (prices.cacheSeconds ?? Infinity) * 1000
}
