import { LRUCache } from 'lru-cache'
import { defaultsOf } from '../base/options.js'
import { unquoted } from '../base/unquoted.js'
import type { Policy } from '../contract/policy.js'
import type { Route } from '../contract/route.js'
import type { Archive } from '../contract/services.js'
import type { BoundSink, Sink } from '../contract/sink.js'
import type { StrategyContext, StrategyServices } from '../contract/strategies/base.js'
import type { Strategy } from '../contract/strategies/strategy.js'
import { type Occasion, settingsFor } from './rules.js'

/** A strategy as the policy sets it up. */
export interface ActiveStrategy<Kind extends Strategy = Strategy> {
  readonly strategy: Kind
  readonly priority: number
  readonly isBuiltIn: boolean
  /** The module that the policy loaded it from. */
  readonly file?: string | undefined
  /** For a history strategy, the only tools whose results it may edit with these settings. */
  readonly tools?: ReadonlySet<string>
  readonly context: StrategyContext<Record<string, unknown>, keyof StrategyServices>
}

type OfPhase<Phase> = ActiveStrategy<Extract<Strategy, { phase: Phase }>>

type Lent = Omit<StrategyServices, 'model'>

const REMEMBERED_OCCASIONS = 256

/** The strategies under one policy. */
export class Registry {
  readonly all: readonly Strategy[]
  readonly #builtIns: readonly Strategy[]
  readonly #services: Lent
  readonly #policy: Policy
  readonly #chosen = new LRUCache<string, readonly ActiveStrategy[]>({ max: REMEMBERED_OCCASIONS })

  constructor(all: readonly Strategy[], builtIns: readonly Strategy[], services: Lent, policy: Policy) {
    this.#builtIns = builtIns
    this.all = all
    this.#services = services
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
    const services = (strategy.needs ?? []).map(name => [name, name === 'model' ? undefined : this.#services[name]])
    const context = Object.freeze({
      options: deepFrozen(options),
      services: Object.freeze(Object.fromEntries(services)),
    })
    return {
      strategy,
      priority,
      isBuiltIn: this.#builtIns.includes(strategy),
      context,
      file: this.#policy.strategies[strategy.name]?.module,
    }
  }
}

function byPriority(a: ActiveStrategy, b: ActiveStrategy): number {
  return b.priority - a.priority
}

function deepFrozen<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFrozen)
  return value
}

/** Nothing if the policy has switched the sink off. */
export function bindSink(sink: Sink, policy: Policy, archive: Archive): BoundSink | undefined {
  const { enabled = true, options } = policy.sinks[sink.name] ?? {}
  const given = Object.freeze({ ...defaultsOf(sink.options), ...options })
  const write: BoundSink['write'] = async (session, events) => {
    const read: string[] = []
    const readText = async (id: string): Promise<string | undefined> => {
      const held = await archive.get(id)
      if (held.status !== 'found') return undefined
      read.push(held.text)
      return held.text
    }
    try {
      await sink.write(session, events, Object.freeze({ options: given, readText }))
    } catch (error) {
      throw read.length === 0 ? error : new Error(unquoted(error, read))
    }
  }
  return enabled ? { name: sink.name, write } : undefined
}
