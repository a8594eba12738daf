import { claudeModel, gptVersion, servedAt } from '../../core/base/model-names.js'
import type { Route } from '../../core/contract/route.js'
import { fieldsOf, stringOf } from '../../formats/wire.js'
import type { DshContext } from './host.js'
import { settingsOfRow } from './versions.js'

/** DSH serves this route itself, and has no such settings for it. */
const OWN_ROUTE = 'deepseek-official'

/** A plugin sees neither the request nor the split of its usage, so this reads the settings that make the request. */
export function cachingOf(ctx: DshContext, provider: string, model: string): Pick<Route, 'servedBy' | 'cacheTtl'> {
  const routes = provider === OWN_ROUTE ? undefined : settingsOfRow(ctx, 'llm-pi-ai').providers
  const profile = fieldsOf(fieldsOf(routes)[provider])
  const retention = profile.cacheRetention ?? (process.env.PI_CACHE_RETENTION === 'long' ? 'long' : undefined)
  const isClaude = claudeModel(model) !== undefined || /claude/i.test(model) || profile.api === 'anthropic-messages'
  const long = isClaude ? '1h' : gptVersion(model) === undefined ? undefined : '24h'
  const cacheTtl = retention === 'long' ? long : retention === 'none' && long ? 'none' : undefined
  return { ...servedAt(stringOf(profile.baseURL)), ...(cacheTtl && { cacheTtl }) }
}
