import { billOf } from '../../base/cost.js'
import { digestOf } from '../../base/text.js'
import { isFault } from '../../contract/attempt.js'
import type { RequestSent, Usage } from '../../contract/events/history.js'
import type { SessionEvent } from '../../contract/events/session.js'
import { isInherited } from '../../contract/events/session.js'
import type { LedgerWindow } from '../../contract/ledger.js'
import type { Route } from '../../contract/route.js'
import { triggerOf } from '../../contract/route.js'

type Counter = {
  [Key in keyof LedgerWindow]-?: Required<LedgerWindow>[Key] extends number ? Key : never
}[keyof LedgerWindow]
type Counts = Partial<Record<Counter, number>>

function openWindow(sessionId: string, route: Route, epoch: number, at: number): LedgerWindow {
  const place = placeOf(route)
  return {
    windowId: digestOf(JSON.stringify([place, epoch])).slice(0, 12),
    sessionId,
    ...place,
    ...{
      openedAt: at,
      at,
      closed: false,
      requests: 0,
      entries: 0,
      entrySaved: 0,
      prunes: 0,
      pruneSaved: 0,
      turns: 0,
      turnSaved: 0,
    },
    ...{
      recalls: 0,
      recallTokens: 0,
      schemaTokens: 0,
      noticeTokens: 0,
      summaryTokens: 0,
      compactions: 0,
      premises: 0,
      premisesLost: 0,
      pressurePeak: 0,
    },
    ...{
      baselineTokens: 0,
      grossSaved: 0,
      netSaved: 0,
      baselineBill: 0,
      billSaved: 0,
      wouldSave: 0,
      failures: 0,
      usage: null,
    },
  }
}

function placeOf(route: Route): Pick<LedgerWindow, 'provider' | 'model' | 'contextWindow' | 'trigger'> {
  const { provider = null, model = null, contextWindow = null } = route
  return { provider, model, contextWindow, trigger: triggerOf(route) ?? null }
}

/** One step of the ledger's fold. The last window is the live one. */
export function enter(windows: readonly LedgerWindow[], event: SessionEvent, sessionId: string): LedgerWindow[] {
  const past = windows.slice(0, -1)
  let live = windows.at(-1) ?? openWindow(sessionId, {}, 0, event.at)
  if (event.type === 'request-sent' && JSON.stringify({ ...live, ...placeOf(event.route) }) !== JSON.stringify(live)) {
    const next = openWindow(sessionId, event.route, past.length + Math.sign(live.requests), event.at)
    // What came before the first request belongs to its window.
    if (live.requests > 0) past.push({ ...live, closed: true })
    live = live.requests > 0 ? next : { ...live, ...placeOf(event.route), windowId: next.windowId }
  }
  const sums = Object.entries(countsOf(event)).map(([key, count]) => [
    key,
    Math.round(((live[key as Counter] ?? 0) + count) * 100) / 100,
  ])
  const size =
    event.type === 'usage-reported'
      ? (event.context ?? event.input)
      : event.type === 'request-sent'
        ? event.tokens.sent + event.tokens.schema
        : 0
  const pressurePeak = Math.max(live.pressurePeak, live.trigger ? Math.round((1000 * size) / live.trigger) / 1000 : 0)
  const usage = event.type === 'usage-reported' ? addUsage(live.usage, event) : live.usage
  return [...past, { ...live, ...Object.fromEntries(sums), at: event.at, pressurePeak, usage }]
}

export function windowsOf(sessionId: string, events: readonly SessionEvent[]): LedgerWindow[] {
  return events.reduce<LedgerWindow[]>((windows, event) => enter(windows, event, sessionId), [])
}

function addUsage(sum: Usage | null, { input, cacheRead, cacheWrite, output }: Usage): Usage {
  return {
    input: input + (sum?.input ?? 0),
    cacheRead: cacheRead + (sum?.cacheRead ?? 0),
    cacheWrite: cacheWrite + (sum?.cacheWrite ?? 0),
    output: output + (sum?.output ?? 0),
  }
}

/** What one event adds to its window. */
export function countsOf(event: SessionEvent): Counts {
  if (isInherited(event)) return {}
  const failures = 'attempts' in event ? event.attempts.filter(isFault).length : 0
  switch (event.type) {
    case 'result-rewritten':
      return { failures, entries: 1, entrySaved: event.tokens - event.tokensAfter }
    case 'history-edited': {
      const saved = event.tokens - event.tokensAfter
      if (event.form === 'summary') return {}
      return event.form === 'card' ? { turns: 1, turnSaved: saved } : { prunes: 1, pruneSaved: saved }
    }
    case 'argument-stubbed':
      return { prunes: 1, pruneSaved: event.tokens - event.tokensAfter }
    case 'request-sent':
      return { failures, requests: 1, ...requestCounts(event) }
    case 'usage-reported':
      return Object.fromEntries(
        Object.entries(event.unread ? requestCounts(event.unread) : {}).map(([key, count]) => [key, -count]),
      )
    case 'model-asked':
      return {
        summaryTokens: event.tokens,
        netSaved: -event.tokens,
        billSaved: -event.tokens,
        failures: event.failure ? 1 : 0,
      }
    case 'recalled':
      return { recalls: 1, recallTokens: event.tokens }
    case 'compacted':
      return { compactions: 1 }
    case 'premises-checked':
      return { failures, premises: event.premises, premisesLost: event.lost }
    case 'failed':
      return { failures: 1 }
    default:
      return { failures }
  }
}

function requestCounts({ tokens, prices, forRecall }: Pick<RequestSent, 'tokens' | 'prices' | 'forRecall'>): Counts {
  const baselineTokens = forRecall ? 0 : tokens.raw - tokens.recall
  const baselineBill = forRecall ? 0 : billOf(baselineTokens, tokens.rawUncached, prices)
  const actual = tokens.sent + tokens.schema
  return {
    schemaTokens: tokens.schema,
    noticeTokens: tokens.notice,
    baselineTokens,
    grossSaved: tokens.raw - (tokens.sent - tokens.notice),
    netSaved: baselineTokens - actual,
    baselineBill,
    billSaved: baselineBill - billOf(actual, tokens.sentUncached, prices),
    wouldSave: tokens.wouldSave,
    ...(tokens.would && { wouldSaveBill: baselineBill - billOf(tokens.would.sent, tokens.would.uncached, prices) }),
  }
}
