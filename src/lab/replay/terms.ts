import { leavesOf } from '../../config/dotted.js'
import type { LoadedPolicy } from '../../config/load.js'
import { type Locale, say } from '../../core/base/locale.js'
import type { SessionReplay } from './replay.js'

/** Where a policy comes from, weakest first, and what it allows. */
export function policyLine({ policy, layers, file }: LoadedPolicy, locale: Locale): string {
  const preset = layers.map(({ locate }) => locate([])).find(place => place.startsWith('preset '))
  // The store's URL may hold a password.
  const given = leavesOf(layers.at(-1)?.settings)
    .filter(({ path }) => !['store', 'locale', 'extends', 'model'].includes(path[0] ?? ''))
    .map(({ path, value }) => `\`${path.join('.')}=${JSON.stringify(value)}\``)
  const sources = [preset ?? [], file ?? [], given].flat().join(', ')
  const allows = `mode: ${policy.mode}, write: ${policy.write}, policy: ${policy.policy}`
  return say(locale, `Policy: ${sources} (${allows}).`, `策略：${sources}（${allows}）。`)
}

/** A line for each model and its prices. */
export function priceLines(all: SessionReplay['priced'], locale: Locale): string[] {
  const lines = all.map(({ model, prices: { cached, uncached, cacheSeconds } }) => {
    const opening = say(locale, `Prices${model ? ` for ${model}` : ''}: `, `价格${model ? `（${model}）` : ''}：`)
    if (cached === uncached)
      return opening + say(locale, 'all input costs the same, cached or not.', '输入不论是否命中缓存，价格都相同。')
    const costs = say(
      locale,
      `a cached token costs ${cached} and any other ${uncached}, in plain input tokens.`,
      `以普通输入 token 为 1，命中缓存的为 ${cached}，其余为 ${uncached}。`,
    )
    const minutes = cacheSeconds && Math.round(cacheSeconds / 60)
    return (
      opening +
      costs +
      (minutes ? say(locale, ` The cache lasts ${minutes} minutes.`, `缓存保留 ${minutes} 分钟。`) : '')
    )
  })
  return [...new Set(lines)]
}
