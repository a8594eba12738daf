import type { Locale } from '../core/base/locale.js'
import type { RequestSent } from '../core/contract/events/history.js'
import type { SessionEvent } from '../core/contract/events/session.js'
import { statusLines } from '../core/contract/limits.js'
import type { Policy } from '../core/contract/policy.js'
import { rewritesEntries } from '../core/contract/policy.js'
import { snapshotOf } from '../core/state/ledger/snapshot.js'
import type { PanelSession } from './model.js'

const lastRequest = (events: readonly SessionEvent[]): RequestSent | undefined =>
  events.findLast(event => event.type === 'request-sent')

/** In the session's own language, unless one is asked for. */
export function sessionView(id: string, events: readonly SessionEvent[], policy: Policy, asked?: Locale): PanelSession {
  const chosen = events.find(event => event.type === 'locale-chosen')?.locale ?? 'en'
  const locale = asked ?? (policy.locale === 'auto' ? chosen : policy.locale)
  const snapshot = snapshotOf(id, events, locale)
  const request = lastRequest(events)
  const compaction = events.findLastIndex(event => event.type === 'compacted')
  const { size, reported } = contextOf(events)
  const { provider = null, model = null, contextWindow = null, trigger = null } = snapshot.epoch ?? {}
  const measuring = isMeasuring(events) ?? !rewritesEntries(policy)
  return {
    ...snapshot,
    ...{ provider, model, window: contextWindow, trigger, totalTokens: size ?? 0, reported, measuring },
    surfaceTokens: request?.tokens.sent ?? 0,
    rawTokens: request?.tokens.raw ?? 0,
    noticeTokens: request?.tokens.notice ?? 0,
    pressure: trigger && size !== undefined ? size / trigger : null,
    lastCompactionSurface: compaction === -1 ? null : (lastRequest(events.slice(0, compaction))?.tokens.sent ?? null),
    mode: isMeasuring(events)
      ? 'shadow'
      : request?.off
        ? request.off.includes('safe-mode')
          ? 'safe'
          : 'balanced'
        : null,
    policy: policy.policy,
    mirror: policy.mirror,
    statusLines: snapshot.status ? statusLines(snapshot.status, locale) : [],
  }
}

/** By the log, since the panel shows sessions of other processes, whose settings may differ from its own. */
export function isMeasuring(events: readonly SessionEvent[]): boolean | undefined {
  const last = events.findLast(
    event =>
      (event.type === 'request-sent' && event.off) ||
      event.type === 'result-measured' ||
      event.type === 'result-rewritten',
  )
  return last && (last.type === 'request-sent' ? last.off?.includes('measuring') : last.type === 'result-measured')
}

interface Context {
  readonly size: number | undefined
  readonly reported: boolean
}

/** The provider's count holds while the next request is under way, unless the history has shrunk since. */
function contextOf(events: readonly SessionEvent[]): Context {
  let context: Context = { size: 0, reported: false }
  let holds = false
  for (const event of events) {
    if (event.type === 'usage-reported' && event.request === undefined) {
      context = { size: event.context ?? event.input, reported: true }
      holds = true
    } else if (event.type === 'request-sent') {
      const size = event.tokens.sent + event.tokens.schema
      if (!holds || size > (context.size ?? 0)) context = { size, reported: false }
      holds = false
    } else if (event.type === 'compacted') {
      context = { size: event.left, reported: false }
      holds = false
    } else if (['history-edited', 'argument-stubbed', 'conversation-entered'].includes(event.type)) holds = false
  }
  return context
}
