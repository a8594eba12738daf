import type { Container, ServiceIdentifier } from 'inversify'
import { InputError } from './errors.js'
import type { Policy } from './policy/policy.js'
import { POLICY_LEVELS } from './policy/schema.js'
import type { Services, Sink } from './services.js'
import type { Strategy, StrategyContext, StrategyServices } from './strategy.js'

/** The keys under which the container holds each service. `strategy` and `sink` are bound many times. */
export const KEYS: { readonly [Name in keyof Services]: ServiceIdentifier<Services[Name]> } & {
  readonly strategy: ServiceIdentifier<Strategy>
  readonly sink: ServiceIdentifier<Sink>
} = {
  store: Symbol.for('density-guard/store'),
  archive: Symbol.for('density-guard/archive'),
  clock: Symbol.for('density-guard/clock'),
  tokens: Symbol.for('density-guard/tokens'),
  model: Symbol.for('density-guard/model'),
  strategy: Symbol.for('density-guard/strategy'),
  sink: Symbol.for('density-guard/sink'),
}

/** A strategy as the policy sets it up. */
export interface ActiveStrategy<Kind extends Strategy = Strategy> {
  readonly strategy: Kind
  readonly priority: number
  /** Prefixes of the tools that it is limited to. */
  readonly tools: readonly string[] | undefined
  readonly context: StrategyContext<Record<string, unknown>, keyof StrategyServices>
}

export function rejectDuplicates(strategies: readonly Strategy[]): void {
  const repeated = strategies.find(({ name }, index) => strategies.findIndex(other => other.name === name) < index)
  if (repeated) throw new InputError(`two strategies are named "${repeated.name}"`)
}

/** The container's strategies that the policy lets run, highest priority first, each with the services it named. */
export function activeStrategies(container: Container, policy: Policy): ActiveStrategy[] {
  const level = POLICY_LEVELS.indexOf(policy.policy)
  return container
    .getAll(KEYS.strategy)
    .flatMap((strategy): ActiveStrategy[] => {
      const {
        enabled = strategy.enabled ?? true,
        priority = strategy.priority,
        options,
        tools,
      } = policy.strategies[strategy.name] ?? {}
      if (!enabled || POLICY_LEVELS.indexOf(strategy.policy ?? 'quality') > level) return []
      const defaults = Object.entries(strategy.options ?? {}).map(([name, schema]) => [name, schema.default])
      // The model is handed over for each run, wrapped so that the session records what was asked.
      const services = (strategy.needs ?? []).map(name => [
        name,
        name === 'model' ? undefined : container.get<unknown>(KEYS[name]),
      ])
      const context = Object.freeze({
        options: Object.freeze({ ...Object.fromEntries(defaults), ...options }),
        services: Object.freeze(Object.fromEntries(services)),
      })
      return [{ strategy, priority, tools, context }]
    })
    .sort((a, b) => b.priority - a.priority)
}

export function ofPhase<Phase extends Strategy['phase']>(
  strategies: readonly ActiveStrategy[],
  phase: Phase,
): ActiveStrategy<Extract<Strategy, { phase: Phase }>>[] {
  return strategies.filter(
    (active): active is ActiveStrategy<Extract<Strategy, { phase: Phase }>> => active.strategy.phase === phase,
  )
}
