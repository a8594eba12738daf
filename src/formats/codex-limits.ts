import type { Route } from '../core/contract/route.js'

/** Shares of a model's window: what Codex fills, and where it compacts at the latest. */
export const USABLE_SHARE = 0.95
const TRIGGER_SHARE = 0.9

const isSize = (value: unknown): value is number => Number.isFinite(value) && (value as number) >= 2

/** `limit` is the user's `model_auto_compact_token_limit`. Either may be unknown. */
export function codexLimits(window: unknown, limit?: unknown): Route {
  const triggers = [isSize(window) && Math.round(window * TRIGGER_SHARE), limit].filter(isSize)
  return {
    ...(isSize(window) && { contextWindow: Math.round(window * USABLE_SHARE) }),
    ...(triggers.length > 0 && { trigger: Math.min(...triggers) }),
  }
}
