import { defaults } from '../dist/lib/core/policy/policy.js'
import { policySchema } from '../dist/lib/core/policy/schema.js'
import { BUILT_IN_STRATEGIES } from '../dist/lib/strategies/built-in.js'
import { apiReport } from './api-report.mjs'
import { layerRules } from './layers.mjs'
import { referencePage } from './reference.mjs'

/** By path, what each derived file should hold for the present build. */
export async function generatedFiles() {
  const schema = policySchema({ strategies: BUILT_IN_STRATEGIES, sinks: [] }, true)
  return {
    'api-report.txt': await apiReport(),
    'biome.layers.json': layerRules(),
    'strategies.schema.json': `${JSON.stringify(schema, null, 2)}\n`,
    'docs/reference.md': referencePage(schema, defaults('~/.density'), BUILT_IN_STRATEGIES),
  }
}
