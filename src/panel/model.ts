import type { SessionSnapshot } from '../core/contract/ledger.js'

// What the panel's routes serve. The names that Density's snapshot had are kept.

export interface PanelSession extends SessionSnapshot {
  readonly provider: string | null
  readonly model: string | null
  /** The context size. */
  readonly window: number | null
  readonly trigger: number | null
  /** The messages of the last request as they went out, and as they came in. Estimates. */
  readonly surfaceTokens: number
  readonly rawTokens: number
  /** The whole request, by the provider's count if `reported`. */
  readonly totalTokens: number
  readonly reported: boolean
  /** `totalTokens` over `trigger`. */
  readonly pressure: number | null
  /** The messages of the request before the last compaction. */
  readonly lastCompactionSurface: number | null
  /** Whether its results are only measured. */
  readonly measuring: boolean
  readonly policy: string
  readonly mirror: boolean
  /** What is on and off, in the session's language. */
  readonly statusLines: readonly string[]
}

export interface PanelSnapshot {
  readonly ok: true
  readonly v: 1
  readonly now: number
  readonly mode: string
  readonly write: boolean
  /** Whether the policy only measures. A session that ran under other settings may differ. */
  readonly measuring: boolean
  readonly surface: boolean
  readonly mirrorDir: string
  /** What is wrong with the settings, and failures that could not be stored. */
  readonly problems: readonly string[]
  readonly sessions: readonly PanelSession[]
}

export interface PanelStep {
  readonly raw: number
  readonly sent: number
  readonly pruned: boolean
  readonly compacted: boolean
}

export interface PanelDecision {
  /** The event's place in the session's log. */
  readonly index: number
  readonly at: number
  /** `rewritten`, `measured`, `passed`, a form of history edit, `warning` or `failure`. */
  readonly outcome: string
  /** The tool, or the part that failed. */
  readonly subject: string
  /** The strategy, the reason for a skip, or the failure. */
  readonly cause: string
  readonly tokens: number
  readonly tokensAfter: number
}

export interface PanelTimeline {
  readonly steps: readonly PanelStep[]
  /** Newest first. */
  readonly decisions: readonly PanelDecision[]
}

export interface PanelTexts {
  readonly original: string | null
  readonly rewrite: string | null
  readonly cut: boolean
}
