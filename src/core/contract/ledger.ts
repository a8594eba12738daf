import type { Usage } from './events/history.js'
import type { SessionStatus } from './status.js'

/**
 * The totals of one window: an epoch with the same provider, model, context size and trigger line. Token figures are
 * estimates, but for `usage`. Savings are summed over requests, and may be negative.
 */
export interface LedgerWindow {
  /** Comes from the route and the epoch's number. */
  readonly windowId: string
  /** The session's id. */
  readonly sessionId: string
  /** The provider's name, if the host gave it. */
  readonly provider: string | null
  /** The model's name, if the host gave it. */
  readonly model: string | null
  /** The context size, if the host gave it. */
  readonly contextWindow: number | null
  /** The request size at which the host compacts. */
  readonly trigger: number | null
  /** When the window opened, in milliseconds since 1970. */
  readonly openedAt: number
  /** When it last changed. */
  readonly at: number
  /** A later window has taken over. */
  readonly closed: boolean
  /** Requests to the model. */
  readonly requests: number
  /** Results that were rewritten as they arrived. */
  readonly entries: number
  /** Tokens that those rewrites took off, each counted once. */
  readonly entrySaved: number
  /** Results that were stubbed, and calls that were removed. */
  readonly prunes: number
  /** Tokens that those took off, each counted once. */
  readonly pruneSaved: number
  /** Turns that became cards. */
  readonly turns: number
  /** Tokens that those took off, each counted once. */
  readonly turnSaved: number
  /** Calls of the recall tool. */
  readonly recalls: number
  /** Tokens of their answers, each counted once. */
  readonly recallTokens: number
  /** Tokens of the recall tool's declaration. */
  readonly schemaTokens: number
  /** Tokens of our notices. */
  readonly noticeTokens: number
  /** Tokens of our own calls to a model. */
  readonly summaryTokens: number
  /** Compactions by the host. */
  readonly compactions: number
  /** Premises in the text that was compacted or pruned. */
  readonly premises: number
  /** Those of them that were lost. */
  readonly premisesLost: number
  /** The largest request, as a share of the trigger. */
  readonly pressurePeak: number
  /** What the requests would have held without us. */
  readonly baselineTokens: number
  /** What rewrites and edits took off the requests, their markers counted. */
  readonly grossSaved: number
  /** `grossSaved` less the tool's declaration, recalls and the requests that carry them, notices and summary calls. */
  readonly netSaved: number
  /** What the input would have cost without us, in plain input tokens. */
  readonly baselineBill: number
  /** What of that was saved, with cache misses counted. */
  readonly billSaved: number
  /** What rewrites and edits would have saved, had writing been on. */
  readonly wouldSave: number
  /** What of `baselineBill` they would have saved, with cache misses and the recall tool counted. Only where edits were measured. */
  readonly wouldSaveBill?: number
  /** Strategies, sinks, stores and models that failed. */
  readonly failures: number
  /** The sum of what the provider reported, if it did. */
  readonly usage: Usage | null
}

/** A session's savings over all its windows, in estimated tokens. The names are Density's. */
export interface Savings {
  /** Each rewrite and edit, counted once. */
  readonly static: number
  /** The same, counted in every request that carried it. */
  readonly carried: number
  /** The tool's declaration, recalls, notices and summary calls. */
  readonly overhead: number
  /** `carried` less `overhead`. It may be negative. */
  readonly net: number
  /** What the requests would have held without us. */
  readonly baseline: number
  /** `net` over `baseline`. */
  readonly ratio: number
  /** The share of the input bill that was saved, with cache misses counted. */
  readonly billRatio: number
  /** What rewrites and edits would have saved, had writing been on. */
  readonly wouldSave: number
  /** The share of the input bill that they would have saved. Only where edits were measured. */
  readonly wouldBillRatio?: number
  /** Results that were rewritten as they arrived. */
  readonly entryCount: number
  /** Results that were stubbed, and calls that were removed. */
  readonly pruneCount: number
  /** Turns that became cards. */
  readonly turnCount: number
  /** Calls of the recall tool. */
  readonly recallCalls: number
  /** Tokens of their answers. */
  readonly recallTokens: number
  /** Tokens of the recall tool's declaration, over all requests. */
  readonly schemaTokens: number
}

/** Where a session stands. */
export interface SessionSnapshot {
  /** The session's id. */
  readonly id: string
  /** When it last changed, in milliseconds since 1970. */
  readonly updatedAt: number
  /** Requests to the model. */
  readonly requests: number
  /** Compactions by the host. */
  readonly compactions: number
  /** Failures that the host was shielded from. */
  readonly failures: number
  /** The premises that the guard checked, those that were lost, and the share that was kept, if there were any. */
  readonly anchors: { readonly count: number; readonly lost: number; readonly stability: number | null }
  /** What was saved. */
  readonly saved: Savings
  /** The live window, unless the session has no events. */
  readonly epoch: LedgerWindow | null
  /** How many windows there have been. */
  readonly epochCount: number
  /** The last eight windows, oldest first. */
  readonly windows: readonly LedgerWindow[]
  /** Where it runs, and what is on and off. Absent if nothing has happened, or only the first release wrote it. */
  readonly status?: SessionStatus
}
