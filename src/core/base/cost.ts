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

export function pricesFor(
  setting: PriceSetting,
  { provider = '', model = '' }: { provider?: string; model?: string },
): Prices {
  if (setting !== 'auto') return typeof setting === 'string' ? PRICE_TABLES[setting] : setting
  const name = `${provider} ${model}`
  if (/deepseek/i.test(name)) return PRICE_TABLES.deepseek
  return /claude|anthropic/i.test(name) ? PRICE_TABLES.anthropic : PRICE_TABLES.openai
}

export function billOf(tokens: number, uncachedTokens: number, prices: Prices): number {
  return (tokens - uncachedTokens) * prices.cached + uncachedTokens * prices.uncached
}

export function hasExpired(prices: Prices, idleMs: number): boolean {
  return idleMs > (prices.cacheSeconds ?? Infinity) * 1000
}
