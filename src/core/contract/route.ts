/** Where requests go, and how much fits there. */
export interface Route {
  /** The provider's name. */
  readonly provider?: string
  /** The model's name. */
  readonly model?: string
  /** The model's context size, in tokens. */
  readonly contextWindow?: number
  /** The request size at which the host compacts. 80% of `contextWindow` if absent. */
  readonly trigger?: number
}

export function triggerOf({ trigger, contextWindow }: Route): number | undefined {
  return trigger ?? (contextWindow === undefined ? undefined : Math.floor(contextWindow * 0.8))
}
