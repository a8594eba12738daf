import type { SessionEvent } from '../../contract/events/session.js'
import { type LedgerWindow, windowsOf } from './windows.js'

const RECENT_WINDOWS = 8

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
  /** What entry rewrites would have saved, had writing been on. */
  readonly wouldSave: number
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
}

export function snapshotOf(id: string, events: readonly SessionEvent[]): SessionSnapshot {
  const measured = events.reduce(
    (sum, event) => sum + (event.type === 'result-measured' ? event.tokens - event.tokensAfter : 0),
    0,
  )
  return snapshotOfWindows(id, windowsOf(id, events), measured)
}

/** Windows that Density wrote lack some figures, which count as 0. */
export function snapshotOfWindows(id: string, windows: readonly LedgerWindow[], measured = 0): SessionSnapshot {
  const sum = (pick: (window: LedgerWindow) => number | undefined): number =>
    Math.round(windows.reduce((total, window) => total + (pick(window) ?? 0), 0))
  const share = (part: number, whole: number): number => (whole === 0 ? 0 : Math.round((1000 * part) / whole) / 1000)
  const once = sum(w => w.entrySaved) + sum(w => w.pruneSaved) + sum(w => w.turnSaved)
  const [baseline, recallTokens] = [sum(w => w.baselineTokens), sum(w => w.recallTokens)]
  const [count, lost] = [sum(w => w.premises), sum(w => w.premisesLost)]
  // A host that reports no requests can only be credited with each saving once.
  const [carried, net] = baseline > 0 ? [sum(w => w.grossSaved), sum(w => w.netSaved)] : [once, once - recallTokens]
  return {
    id,
    updatedAt: windows.at(-1)?.at ?? 0,
    requests: sum(w => w.requests),
    compactions: sum(w => w.compactions),
    failures: sum(w => w.failures),
    anchors: { count, lost, stability: count === 0 ? null : share(count - lost, count) },
    saved: {
      static: once,
      carried,
      overhead: carried - net,
      net,
      baseline,
      ratio: share(net, baseline),
      billRatio: share(
        sum(w => w.billSaved),
        sum(w => w.baselineBill),
      ),
      wouldSave: baseline > 0 ? sum(w => w.wouldSave) : measured,
      entryCount: sum(w => w.entries),
      pruneCount: sum(w => w.prunes),
      turnCount: sum(w => w.turns),
      recallCalls: sum(w => w.recalls),
      recallTokens,
      schemaTokens: sum(w => w.schemaTokens),
    },
    epoch: windows.at(-1) ?? null,
    epochCount: windows.length,
    windows: windows.slice(-RECENT_WINDOWS),
  }
}
