import type { Locale } from '../locale.js'
import type { PolicyLevel } from '../strategy.js'

/** The settings of one strategy. */
export interface StrategySettings {
  /** Whether it runs. */
  readonly enabled?: boolean
  /** Higher runs first. */
  readonly priority?: number
  /** Its own options. */
  readonly options?: Readonly<Record<string, unknown>>
  /** Limits it to the tools whose names start with one of these. */
  readonly tools?: readonly string[]
}

/** A named set of settings to start from. */
export type Preset = 'recommended' | 'density' | 'paper'

/** The keys of `strategies.yml`, which an embedder can also pass in code. */
export interface Settings {
  /** The preset that the other keys refine. */
  readonly extends?: Preset
  /** `shadow` only measures; `safe` adds entry rewrites; `balanced` adds history edits. */
  readonly mode?: 'shadow' | 'safe' | 'balanced'
  /** Without it nothing is rewritten in any mode. */
  readonly write?: boolean
  /** `strict` is diffs only; `aggressive` adds the sampling strategies. */
  readonly policy?: PolicyLevel
  /** Prefixes of the names of tools whose results are never touched. */
  readonly protectedTools?: readonly string[]
  /** Where originals are kept. */
  readonly archiveDir?: string
  /** Whether hosts offer the recall tool from the first request or from the first rewrite. */
  readonly recall?: 'lazy' | 'eager'
  /** The language of all that a model or a person reads. `auto` follows the conversation and then stays. */
  readonly locale?: Locale | 'auto'
  /** How long a strategy, a sink or the store may take, in milliseconds. */
  readonly deadlineMs?: number
  /** Settings by strategy name. */
  readonly strategies?: Readonly<Record<string, StrategySettings>>
}

/** Settings from one source. */
export interface Layer {
  readonly source: string
  readonly settings: Settings
}
