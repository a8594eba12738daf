import type { PriceSetting } from '../base/cost.js'
import type { Locale } from '../base/locale.js'

/** The settings of one strategy. */
export interface StrategySettings {
  /** For a strategy of your own: a path from the policy file, such as `./mine.mjs`, or an npm package. */
  readonly module?: string
  /** Whether it runs. */
  readonly enabled?: boolean
  /** Higher runs first. */
  readonly priority?: number
  /** Its own options. */
  readonly options?: Readonly<Record<string, unknown>>
  /** Limits it to the tools whose names start with one of these. */
  readonly tools?: readonly string[]
}

/** The settings of one sink. */
export interface SinkSettings {
  /** A path from the policy file, or an npm package. */
  readonly module?: string
  /** Whether it is fed. */
  readonly enabled?: boolean
  /** Its own options. */
  readonly options?: Readonly<Record<string, unknown>>
}

/** Settings for some tools or models. With both lists, both must match. */
export interface Rule {
  /** Starts of tool names, in which `*` stands for any text. */
  readonly tools?: readonly string[]
  /** The same for model names, in any case, with or without their provider. */
  readonly models?: readonly string[]
  /** `false` keeps these results out of every store and file, and so from being rewritten or pruned. */
  readonly archive?: boolean
  /** What to change, by strategy name. */
  readonly strategies?: Readonly<Record<string, Pick<StrategySettings, 'enabled' | 'priority' | 'options'>>>
}

/** A model behind HTTP. */
export interface ModelEndpoint {
  /** The protocol: Chat Completions, as most servers offer, or Anthropic Messages. `openai` if absent. */
  readonly api?: 'openai' | 'anthropic'
  /** The base URL, such as `http://127.0.0.1:8080/v1`. */
  readonly url: string
  /** The model's name there. */
  readonly name: string
  /** The environment variable that holds the key. */
  readonly keyEnv?: string
  /** Further fields for each request. */
  readonly body?: Readonly<Record<string, unknown>>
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
  /** Where events and originals are kept: `files`, or a `postgres://` URL. */
  readonly store?: string
  /** Where originals are kept. */
  readonly archiveDir?: string
  /** Drop the texts of sessions that have not been used for so many days. If absent, age drops nothing. */
  readonly maxArchiveDays?: number
  /** Drop the texts of the sessions that have rested longest, until the archive has at most so many MiB. If absent, size drops nothing. */
  readonly maxArchiveMb?: number
  /** A session that was used within so many hours is live, and so are its parents, forks and subagents. No bound drops a text that one of them cites. */
  readonly liveHours?: number
  /** Where ledgers are kept. */
  readonly ledgerDir?: string
  /** Replace finished turns by cards. */
  readonly surface?: boolean
  /** Edit the history even where signed reasoning binds it. The provider then refuses, unless told to drop that reasoning. */
  readonly editSignedHistory?: boolean
  /** What tokens cost, which decides when pruning pays. */
  readonly prices?: PriceSetting
  /** The model for summaries, in place of the host's. */
  readonly model?: ModelEndpoint
  /** Write each session's last request to disk, as it went out and as it came in. */
  readonly mirror?: boolean
  /** Where the mirror is kept. */
  readonly mirrorDir?: string
  /** What the premise guard does. It is independent of `mode` and `write`. */
  readonly guard?: 'warn' | 'measure' | 'off'
  /** The most sentences that a notice quotes, and that a report names. If absent, a report names five. */
  readonly maxAnchors?: number
  /** The fewest characters that a phrase must have to be an anchor. */
  readonly minAnchorLength?: number
  /** The budget of a notice, in tokens. */
  readonly maxNoticeTokens?: number
  /** The longest notice, in characters. Its opening and advice are kept under any limit. */
  readonly maxNoticeChars?: number
  /** One list of anchors, in place of the workspace's and the default one. */
  readonly anchorsFile?: string
  /** Let a model choose among the user's sentences. `auto` asks only the host's own; `true` asks `model` if there is one. */
  readonly judge?: boolean | 'auto'
  /** Whether hosts offer the recall tool from the first request or from the first rewrite. */
  readonly recall?: 'lazy' | 'eager'
  /** The language of all that a model or a person reads. `auto` follows the conversation and then stays. */
  readonly locale?: Locale | 'auto'
  /** How long a strategy, a sink or the store may take, in milliseconds. */
  readonly deadlineMs?: number
  /** The most processes that work on large results and slow searches. With 0, the calling thread does it all. */
  readonly workers?: number
  /** The heap that each of them may use, in MiB. */
  readonly workerMemoryMb?: number
  /** Settings by strategy name. */
  readonly strategies?: Readonly<Record<string, StrategySettings>>
  /** Exceptions by tool and model. Of those that apply, the last wins. */
  readonly rules?: readonly Rule[]
  /** Settings by sink name. */
  readonly sinks?: Readonly<Record<string, SinkSettings>>
}

/** Names the place of a key, such as `strategies.yml:12`. */
export type Locate = (path: readonly string[]) => string

/** Settings from one source. */
export interface Layer {
  readonly locate: Locate
  readonly settings: Settings
}

/** How much a rewrite may lose. Each level also runs the strategies of those before it. */
export type PolicyLevel = 'strict' | 'quality' | 'aggressive'

export const POLICY_LEVELS: readonly PolicyLevel[] = ['strict', 'quality', 'aggressive']
