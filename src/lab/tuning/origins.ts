import type { LoadedPolicy } from '../../config/load.js'
import { defaultsOf, type OptionSchemas } from '../../core/base/options.js'
import type { Layer, Rule } from '../../core/contract/settings.js'
import type { Strategy } from '../../core/contract/strategies/strategy.js'
import { applies, type InForce, type Occasion, settingsFor } from '../../core/policy/rules.js'
import { KEY_SCHEMAS } from '../../core/policy/schema.js'
import { fieldsOf } from '../../formats/wire.js'

/** A value in force, and the place that set it. */
export interface Sourced {
  readonly value: unknown
  readonly from: string
}

export interface PartReport {
  readonly name: string
  readonly settings: Readonly<Record<string, Sourced>>
}

export interface StrategyReport extends PartReport {
  readonly phase: Strategy['phase']
  /** Why it does not run, if it does not. */
  readonly off: InForce['off'] | null
}

export interface PolicyReport {
  readonly file: string | null
  readonly policy: Readonly<Record<string, Sourced>>
  /** In the order in which they run. */
  readonly strategies: readonly StrategyReport[]
  readonly rules: readonly (Rule & { readonly from: string; readonly applies: boolean })[]
  readonly sinks: readonly PartReport[]
}

type Place = readonly [layer: Layer, path: readonly string[]]

const PHASES: readonly Strategy['phase'][] = ['entry', 'history', 'anchors']

/** The last of the places that sets a value. */
function sourced(places: readonly Place[], fallback: unknown): Sourced {
  for (const [{ settings, locate }, path] of places.toReversed()) {
    const value = path.reduce<unknown>((node, key) => (node as Record<string, unknown> | undefined)?.[key], settings)
    const shown =
      path[0] === 'store'
        ? String(value)
            .replace(/(:\/\/[^:@/]*):.*@/, '$1:***@')
            .replace(/(password=)[^&]*/gi, '$1***')
        : value
    if (value !== undefined) return { value: shown, from: locate(path) }
  }
  return { value: fallback ?? null, from: 'default' }
}

function partSettings(
  places: (...path: string[]) => Place[],
  own: Record<string, unknown>,
  options: OptionSchemas | undefined,
): Record<string, Sourced> {
  const all = [
    ...Object.entries(own).map(([key, fallback]) => [key, sourced(places(key), fallback)] as const),
    ...Object.entries(defaultsOf(options)).map(
      ([key, fallback]) => [`options.${key}`, sourced(places('options', key), fallback)] as const,
    ),
  ]
  return Object.fromEntries(all.filter(([, { value }]) => value !== null))
}

export function describePolicy({ policy, layers, parts, file }: LoadedPolicy, occasion: Occasion): PolicyReport {
  const inLayers = (...path: string[]): Place[] => layers.map(layer => [layer, path])
  const rules = layers.flatMap(layer =>
    (layer.settings.rules ?? []).map((rule, index) => ({ layer, rule, path: ['rules', String(index)] })),
  )
  const describe = (strategy: Strategy): StrategyReport & { priority: number } => {
    const { name, phase, priority, enabled = true } = strategy
    const places = (...path: string[]): Place[] => [
      ...layers.flatMap((layer): Place[] => [
        ...(name === 'turn-cards' && path[0] === 'enabled' ? [[layer, ['surface']] as const] : []),
        [layer, ['strategies', name, ...path]],
      ]),
      ...rules
        .filter(({ rule }) => applies(rule, occasion))
        .map(({ layer, path: start }): Place => [layer, [...start, 'strategies', name, ...path]]),
    ]
    const inForce = settingsFor(strategy, policy, occasion)
    const settings = partSettings(places, { module: null, enabled, priority, tools: null }, strategy.options)
    return { name, phase, priority: inForce.priority, off: inForce.off ?? null, settings }
  }
  const preset = layers.map(({ locate }) => /^preset (\w+)/.exec(locate([]))?.[1]).find(Boolean)
  const keys = Object.keys(KEY_SCHEMAS).map(key => [
    key,
    sourced(inLayers(key), key === 'extends' ? preset : fieldsOf(policy)[key]),
  ])
  return {
    file: file ?? null,
    policy: Object.fromEntries(keys),
    strategies: parts.strategies
      .map(describe)
      .sort((a, b) => PHASES.indexOf(a.phase) - PHASES.indexOf(b.phase) || b.priority - a.priority),
    rules: rules.map(({ layer, rule, path }) => ({
      ...rule,
      from: layer.locate(path),
      applies: applies(rule, occasion),
    })),
    sinks: parts.sinks.map(({ name, options }) => ({
      name,
      settings: partSettings((...path) => inLayers('sinks', name, ...path), { module: null, enabled: true }, options),
    })),
  }
}
