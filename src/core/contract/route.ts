import type { CacheTtl } from '../base/cost.js'

/** Where requests go, and how much fits there. */
export interface Route {
  /** The provider's name. */
  readonly provider?: string
  /** The model's name. */
  readonly model?: string
  /** Who answers, where `provider` and `model` would mislead: `deepseek` for DeepSeek under a Claude name. */
  readonly servedBy?: string
  /** The cache lifetime that the request asks for. If absent, it is read from the messages or the reported usage. */
  readonly cacheTtl?: CacheTtl
  /** The model's context size, in tokens. */
  readonly contextWindow?: number
  /** The request size at which the host compacts. 80% of `contextWindow` if absent. */
  readonly trigger?: number
}

export function triggerOf({ trigger, contextWindow }: Route): number | undefined {
  return trigger ?? (contextWindow === undefined ? undefined : Math.floor(contextWindow * 0.8))
}
