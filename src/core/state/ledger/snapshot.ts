import type { Locale } from '../../base/locale.js'
import type { SessionEvent } from '../../contract/events/session.js'
import type { LedgerWindow, SessionSnapshot } from '../../contract/ledger.js'
import { statusOf } from './status.js'
import { windowsOf } from './windows.js'

const RECENT_WINDOWS = 8

export function snapshotOf(id: string, events: readonly SessionEvent[], locale: Locale): SessionSnapshot {
  const measured = events.reduce(
    (sum, event) => sum + (event.type === 'result-measured' ? event.tokens - event.tokensAfter : 0),
    0,
  )
  const status = statusOf(events, locale)
  return { ...snapshotOfWindows(id, windowsOf(id, events), measured), ...(status && { status }) }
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
      ...(windows.some(w => w.wouldSaveBill !== undefined) && {
        wouldBillRatio: share(
          sum(w => w.wouldSaveBill),
          sum(w => w.baselineBill),
        ),
      }),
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
