import type { Route } from '../../core/contract/route.js'
import { cachingAt } from '../../formats/agents/pi-caching.js'
import { fieldsOf } from '../../formats/wire.js'
import type { DshContext } from './host.js'
import { settingsOfRow } from './versions.js'

/** DSH serves this route itself, and has no such settings for it. */
const OWN_ROUTE = 'deepseek-official'

/** A plugin sees neither the request nor the split of its usage, so this reads the settings that make the request. */
export function cachingOf(ctx: DshContext, provider: string, model: string): Pick<Route, 'servedBy' | 'cacheTtl'> {
  const routes = provider === OWN_ROUTE ? undefined : settingsOfRow(ctx, 'llm-pi-ai').providers
  const profile = fieldsOf(fieldsOf(routes)[provider])
  return cachingAt({ id: model, api: profile.api, baseUrl: profile.baseURL }, profile.cacheRetention)
}
