import type { Container, ServiceIdentifier } from 'inversify'
import { LRUCache } from 'lru-cache'
import type { Route } from '../contract/events/history.js'
import type { Services } from '../contract/services.js'
import type { BoundSink } from '../contract/sink.js'
import type { Strategy, StrategyContext, StrategyServices } from '../contract/strategies/strategy.js'
import type { Policy } from './policy.js'
import { type Occasion, settingsFor } from './rules.js'

/** The keys under which the container holds each service. `strategy` and `sink` are bound many times. */
export const KEYS: { readonly [Name in keyof Services]: ServiceIdentifier<Services[Name]> } & {
  readonly strategy: ServiceIdentifier<Strategy>
  readonly sink: ServiceIdentifier<BoundSink>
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
  /** For a history strategy, the only tools whose results it may edit with these settings. */
  readonly tools?: ReadonlySet<string>
  readonly context: StrategyContext<Record<string, unknown>, keyof StrategyServices>
}

type OfPhase<Phase> = ActiveStrategy<Extract<Strategy, { phase: Phase }>>

const REMEMBERED_OCCASIONS = 256

/** The container's strategies under one policy. */
export class Registry {
  readonly all: readonly Strategy[]
  readonly #container: Container
  readonly #policy: Policy
  readonly #chosen = new LRUCache<string, readonly ActiveStrategy[]>({ max: REMEMBERED_OCCASIONS })

  constructor(container: Container, policy: Policy) {
    this.all = container.getAll(KEYS.strategy)
    this.#container = container
    this.#policy = policy
  }

  /** Those that run for a tool and a model, highest priority first, each with the services that it named. */
  active<Phase extends Strategy['phase']>(phase: Phase, occasion: Occasion): readonly OfPhase<Phase>[] {
    const key = [phase, occasion.route.provider, occasion.route.model, occasion.tool ?? '\0'].join('\n')
    const chosen =
      this.#chosen.get(key) ??
      this.all
        .filter(strategy => strategy.phase === phase)
        .flatMap(strategy => this.#setUp(strategy, occasion) ?? [])
        .sort(byPriority)
    this.#chosen.set(key, chosen)
    return chosen as readonly OfPhase<Phase>[]
  }

  /** A strategy whose settings differ among `tools` runs once for each set of them, with the other tools locked. */
  forHistory(route: Route, tools: ReadonlySet<string>): readonly OfPhase<'history'>[] {
    const { rules, strategies } = this.#policy
    const dependsOnTool = [...rules, ...Object.values(strategies)].some(setting => setting.tools)
    if (!dependsOnTool || tools.size === 0) return this.active('history', { route })
    const variants = new Map<string, OfPhase<'history'> & { tools: Set<string> }>()
    for (const tool of tools) {
      for (const active of this.active('history', { route, tool })) {
        const key = JSON.stringify([active.strategy.name, active.priority, active.context.options])
        variants.set(key, { ...active, tools: (variants.get(key)?.tools ?? new Set<string>()).add(tool) })
      }
    }
    return [...variants.values()]
      .map(({ tools: own, ...active }) => (own.size === tools.size ? active : { ...active, tools: own }))
      .sort(byPriority)
  }

  #setUp(strategy: Strategy, occasion: Occasion): ActiveStrategy | undefined {
    const { off, priority, options } = settingsFor(strategy, this.#policy, occasion)
    if (off) return undefined
    // The model is handed over for each run, wrapped so that the session records what was asked.
    const services = (strategy.needs ?? []).map(name => [
      name,
      name === 'model' ? undefined : this.#container.get<unknown>(KEYS[name]),
    ])
    const context = Object.freeze({
      options: deepFrozen(options),
      services: Object.freeze(Object.fromEntries(services)),
    })
    return { strategy, priority, context }
  }
}

function byPriority(a: ActiveStrategy, b: ActiveStrategy): number {
  return b.priority - a.priority
}

function deepFrozen<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFrozen)
  return value
}
