import { claudeModel, gptVersion, servedAt } from '../../core/base/model-names.js'
import type { Route } from '../../core/contract/route.js'
import { fieldsOf, stringOf } from '../../formats/wire.js'
import type { DshContext } from './host.js'

/** A plugin sees neither the request nor the split of its usage, so this reads the settings that make the request. */
export function cachingOf(ctx: DshContext, provider: string, model: string): Pick<Route, 'servedBy' | 'cacheTtl'> {
  const settings = ctx.get('settings') as { get?(namespace: string): unknown } | undefined
  const profile = fieldsOf(fieldsOf(fieldsOf(settings?.get?.('llm-pi-ai')).providers)[provider])
  const retention = profile.cacheRetention ?? (process.env.PI_CACHE_RETENTION === 'long' ? 'long' : undefined)
  const isClaude = claudeModel(model) !== undefined || /claude/i.test(model) || profile.api === 'anthropic-messages'
  const long = isClaude ? '1h' : gptVersion(model) === undefined ? undefined : '24h'
  const cacheTtl = retention === 'long' ? long : retention === 'none' && long ? 'none' : undefined
  return { ...servedAt(stringOf(profile.baseURL)), ...(cacheTtl && { cacheTtl }) }
}
