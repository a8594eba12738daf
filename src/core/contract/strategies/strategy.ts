import type { OptionSchemas } from '../../base/options.js'
import type { AnchorStrategy } from './anchors.js'
import type { StrategyServices } from './base.js'
import type { EntryStrategy } from './entry.js'
import type { HistoryStrategy } from './history.js'

/** A strategy of any phase. */
export type Strategy = EntryStrategy | HistoryStrategy | AnchorStrategy

/** Declares a strategy, and types its options from their schemas and its services from `needs`. */
export function defineStrategy<
  const Schemas extends OptionSchemas = Record<never, never>,
  Needs extends keyof StrategyServices = never,
>(
  strategy: EntryStrategy<Schemas, Needs> | HistoryStrategy<Schemas, Needs> | AnchorStrategy<Schemas, Needs>,
): Strategy {
  return strategy as unknown as Strategy
}
