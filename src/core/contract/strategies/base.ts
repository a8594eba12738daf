import type { Services } from '../services.js'
import type { PolicyLevel } from '../settings.js'

/** The services that a strategy may ask for. Only history strategies get a model. */
export type StrategyServices = Pick<Services, 'clock' | 'tokens' | 'model'>

/** What a strategy gets beside its input. */
export interface StrategyContext<Options, Needs extends keyof StrategyServices> {
  /** The options from the policy, checked and with defaults filled in. */
  readonly options: Readonly<Options>
  /** The services that the strategy named in `needs`. */
  readonly services: Pick<StrategyServices, Needs>
}

/** What strategies of every phase declare. */
export interface StrategyBase<Schemas, Needs> {
  /** Its key under `strategies` in the policy file. */
  readonly name: string
  /** Higher runs first. */
  readonly priority: number
  /** The lowest level of `policy` at which it runs. `quality` if absent. */
  readonly policy?: PolicyLevel
  /** `false` for a strategy that runs only once the policy enables it. */
  readonly enabled?: boolean
  /** A schema for each option. */
  readonly options?: Schemas
  /** The services that it wants. */
  readonly needs?: readonly Needs[]
}
