import { claudeModel, gptVersion, servedAt } from '../../core/base/model-names.js'
import type { Route } from '../../core/contract/route.js'
import { stringOf } from '../wire.js'

/** The cache that pi's model library asks for. DSH uses that library too. */
export function cachingAt(
  { id, api, baseUrl }: { readonly id: string; readonly api: unknown; readonly baseUrl: unknown },
  setting?: unknown,
): Pick<Route, 'servedBy' | 'cacheTtl'> {
  const retention = setting ?? (process.env.PI_CACHE_RETENTION === 'long' ? 'long' : undefined)
  const isClaude = claudeModel(id) !== undefined || /claude/i.test(id) || api === 'anthropic-messages'
  const long = isClaude ? '1h' : gptVersion(id) === undefined ? undefined : '24h'
  const cacheTtl = retention === 'long' ? long : retention === 'none' && long ? 'none' : undefined
  return { ...servedAt(stringOf(baseUrl)), ...(cacheTtl && { cacheTtl }) }
}
