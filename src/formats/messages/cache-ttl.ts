import type { CacheTtl } from '../../core/base/cost.js'
import { CACHE_TTLS } from '../../core/base/cost.js'
import type { Wire } from '../wire.js'
import { fieldsOf, isWire, objectsIn } from '../wire.js'

export function isCacheTtl(value: unknown): value is CacheTtl {
  return CACHE_TTLS.includes(value as CacheTtl)
}

/**
 * The cache lifetime that a request states for its history, if it does. `body` is the rest of the request. Longer
 * lifetimes must come first, so the last marker is the one that covers the history.
 */
export function statedTtl(messages: readonly Wire[], body: Wire = {}): { cacheTtl?: CacheTtl } {
  const last = (field: string): unknown =>
    body[field] ?? lastField(messages, field) ?? lastField([...objectsIn(body.tools), ...objectsIn(body.system)], field)
  const { mode, ttl } = fieldsOf(body.prompt_cache_options)
  if (mode === 'explicit' && !last('prompt_cache_breakpoint')) return { cacheTtl: 'none' }
  const cacheTtl = [ttl, body.prompt_cache_retention, fieldsOf(last('cache_control')).ttl].find(isCacheTtl)
  return cacheTtl ? { cacheTtl } : {}
}

/** A marker stands on a message, on one of its blocks, or on a block inside a result. */
function lastField(parts: unknown, field: string, depth = 3): unknown {
  if (depth === 0 || !Array.isArray(parts)) return undefined
  for (let index = parts.length - 1; index >= 0; index--) {
    const part: unknown = parts[index]
    const found = isWire(part) && (part[field] ?? lastField(part.content ?? part.output, field, depth - 1))
    if (found) return found
  }
  return undefined
}

/** The lifetime that a reply's `usage` shows. Where it wrote for two, the shorter holds the end of the history. */
export function reportedTtl(usage: unknown): { cacheTtl?: CacheTtl } {
  const { cache_creation, input_tokens_details, prompt_tokens_details } = fieldsOf(usage)
  const details = fieldsOf(input_tokens_details ?? prompt_tokens_details)
  const written = Object.entries(fieldsOf(cache_creation ?? details.cache_write_tokens_details))
    .filter(([, tokens]) => typeof tokens === 'number' && tokens > 0)
    .flatMap(([name]) => name.split('_'))
  const cacheTtl = (['5m', '30m', '1h', '12h'] as const).find(ttl => written.includes(ttl))
  return cacheTtl ? { cacheTtl } : {}
}
