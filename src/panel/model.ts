import type { Prices } from '../core/base/cost.js'
import type { SessionSnapshot } from '../core/contract/ledger.js'
import type { Policy } from '../core/contract/policy.js'
import type { Archived } from '../core/contract/services.js'
import type { Origin } from '../core/contract/status.js'
import type { Line } from '../core/premises/book.js'
import type { Happening } from '../core/state/ledger/happenings.js'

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
  /** The part of `surfaceTokens` that is our notices, by which it can exceed `rawTokens`. */
  readonly noticeTokens: number
  /** The context now, by the provider's count if `reported`. */
  readonly totalTokens: number
  readonly reported: boolean
  /** `totalTokens` over `trigger`. Unknown after a compaction of unreported size, until the next request. */
  readonly pressure: number | null
  /** The messages of the request before the last compaction. */
  readonly lastCompactionSurface: number | null
  /** Whether its results are only measured. */
  readonly measuring: boolean
  /** The mode that it ran under. Unknown where only results were handed in, or the first release wrote it. */
  readonly mode: Policy['mode'] | null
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

/** What of the bill was saved on one model. */
export interface ModelBill {
  /** Empty if the host named none. */
  readonly model: string
  /** In tokens at the plain input price. */
  readonly saved: number
  /** The provider's dollars for a million such tokens, if they are known. */
  readonly listPrice: number | null
  /** Each table that was in force. */
  readonly prices: readonly Prices[]
}

/** Net and estimated. For a session that only measures, what would have been saved. */
export interface Saving {
  readonly tokens: number
  /** What would have been sent without us. */
  readonly baseline: number
  readonly bill: number
  readonly baselineBill: number
  readonly models: readonly ModelBill[]
}

export interface SessionRow {
  readonly id: string
  readonly origin: Origin | null
  readonly updatedAt: number
  readonly requests: number
  readonly measuring: boolean
  readonly saving: Saving
}

/** What every answer that is polled says. */
interface Live {
  readonly problems: readonly string[]
  /** The mode of the server's own policy, under which a new session would start. */
  readonly mode: Policy['mode']
}

export interface Day {
  /** Such as `2026-12-29`, in the server's time zone. */
  readonly day: string
  readonly tokens: number
}

export interface SessionList extends Live {
  /** One page, with each subagent below its parent. */
  readonly rows: readonly (SessionRow & { readonly depth: number })[]
  readonly page: number
  readonly pages: number
  readonly found: number
  /** How many logs have not been read yet, and so are missing from all figures. Asking again reads on. */
  readonly pending: number
  /** Of all that were found, but for those that only measure. */
  readonly total: Saving
  readonly days: readonly Day[]
  /** Tokens that those would have saved. */
  readonly wouldSave: number
}

export interface SessionDetail {
  /** Changes whenever the log does. */
  readonly stamp: string
  readonly row: SessionRow
  readonly view: PanelSession
  readonly mirrorDir: string
  /** The guard's last check. Each takes in the premises of the one before, so they must not be added up. */
  readonly premises: { readonly count: number; readonly lost: number } | null
}

export interface SessionAnswer extends Live {
  readonly session: SessionDetail | null
}

export interface PanelStep {
  readonly raw: number
  readonly sent: number
  readonly pruned: boolean
  readonly compacted: boolean
  readonly recalled: boolean
  readonly cacheBroke: boolean
}

export type Outcome = Exclude<Happening['what'], 'fault'> | 'passed' | 'warning' | 'failure' | 'cache-break'

export type BreakCause = 'edited' | 'compacted' | 'expired' | 'changed'

export interface PanelDecision {
  /** Names it in a URL. No decision of a later session with the same id has it. */
  readonly id: string
  /** The event's place in the session's log. */
  readonly index: number
  /** The request that it first bore on, counted from 1. That may be still to come. */
  readonly step: number
  readonly at: number
  readonly outcome: Outcome
  /** The tool, or the part that failed. */
  readonly subject: string
  /** The strategy, the reason for a skip, the failure, or a `BreakCause`. */
  readonly cause: string
  /** The strategy's own reason. */
  readonly why: string
  readonly tokens: number
  readonly tokensAfter: number
  /** How many texts it cites: the original, and what stands in its place. */
  readonly texts: number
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

export interface TextPage {
  readonly status: Archived['status']
  /** The pages of a text, joined, are that text. A very long line goes on over several. */
  readonly text: string
  readonly firstLine: number
  readonly lines: number
  readonly page: number
  readonly pages: number
  /** Prints the whole text, in a POSIX shell. */
  readonly command: string | null
  /** The command lacks the database's password. */
  readonly needsPassword: boolean
}

export interface AnchorListView {
  readonly scope: 'default' | 'workspace' | 'own-workspace' | 'credential'
  readonly path: string | null
  readonly entries: readonly string[]
  readonly problem?: string
}

export interface RememberedLine extends Pick<Line, 'id' | 'text' | 'voice' | 'source' | 'question' | 'pinned'> {
  /** In the notice, out of sight with no room in it, or left out for another reason, most often that it is in sight. */
  readonly state: 'carried' | 'left-out' | 'held'
  /** The compaction that hid it. Hosts give messages no time, so it is only known to have been said before. */
  readonly before: { readonly step: number; readonly at: number }
  /** The ids of later lines that very likely replace it, and of those that it is only carried with. */
  readonly replacedBy: readonly number[]
  readonly seeAlso: readonly number[]
}

export interface Memory {
  readonly lists: readonly AnchorListView[]
  readonly lines: readonly RememberedLine[]
  /** How many statements were too many to keep. */
  readonly beyond: number
  /** The words of some compaction are missing. */
  readonly hasGap: boolean
}
