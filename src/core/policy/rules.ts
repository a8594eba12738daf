import { defaultsOf } from '../base/options.js'
import { namesOf } from '../content/scripts.js'
import type { Policy } from '../contract/policy.js'
import type { Route } from '../contract/route.js'
import type { Rule, StrategySettings } from '../contract/settings.js'
import { POLICY_LEVELS } from '../contract/settings.js'
import type { Strategy } from '../contract/strategies/strategy.js'

/** What a rule goes by. Without a tool, no rule that names tools applies. */
export interface Occasion {
  readonly tool?: string | undefined
  readonly route: Route
}

export interface InForce {
  /** Why the strategy does not run, if it does not. */
  readonly off: 'disabled' | 'policy' | 'tools' | undefined
  readonly priority: number
  readonly options: Record<string, unknown>
}

/** A pattern is the start of a name, in which `*` stands for any text. */
export function matchesAny(patterns: readonly string[], name: string): boolean {
  return patterns.some(pattern => {
    if (!pattern.includes('*')) return name.startsWith(pattern)
    let from = 0
    return pattern.split('*').every((part, nth) => {
      const at = name.indexOf(part, from)
      from = at + part.length
      return nth === 0 ? at === 0 : at !== -1
    })
  })
}

export function matchesTool(patterns: readonly string[], tool: string): boolean {
  return namesOf(tool).some(name => matchesAny(patterns, name))
}

export function applies({ tools, models }: Rule, { tool, route: { provider, model } }: Occasion): boolean {
  if (tools && (tool === undefined || !matchesTool(tools, tool))) return false
  if (!models) return true
  const names = model === undefined ? [] : [model, model.slice(model.lastIndexOf('/') + 1), `${provider}/${model}`]
  const patterns = models.map(pattern => pattern.toLowerCase())
  return names.some(name => matchesAny(patterns, name.toLowerCase()))
}

export function mergeSettings<Given extends Pick<StrategySettings, 'options'>>(
  base: Given | undefined,
  over: Given | undefined,
): Given {
  return { ...base, ...over, options: { ...base?.options, ...over?.options } } as Given
}

/** A strategy's own settings, refined by each rule that applies, in order. */
export function settingsFor(strategy: Strategy, policy: Policy, occasion: Occasion): InForce {
  const refinements = policy.rules.filter(rule => applies(rule, occasion)).map(rule => rule.strategies?.[strategy.name])
  const given = refinements.reduce<StrategySettings>(mergeSettings, policy.strategies[strategy.name] ?? {})
  const { enabled = strategy.enabled ?? true, priority = strategy.priority, options, tools } = given
  const isBeyond = POLICY_LEVELS.indexOf(strategy.policy ?? 'quality') > POLICY_LEVELS.indexOf(policy.policy)
  const isOutside = tools && occasion.tool !== undefined && !matchesTool(tools, occasion.tool)
  const off = !enabled ? 'disabled' : isBeyond ? 'policy' : isOutside ? 'tools' : undefined
  return { off, priority, options: { ...defaultsOf(strategy.options), ...options } }
}

export function mayArchive({ rules }: Policy, occasion: Occasion): boolean {
  return rules.findLast(rule => rule.archive !== undefined && applies(rule, occasion))?.archive ?? true
}
