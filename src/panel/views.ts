import { describeFault, isFault } from '../core/contract/attempt.js'
import type { SessionEvent } from '../core/contract/events/session.js'
import { statusLines } from '../core/contract/limits.js'
import type { Policy } from '../core/contract/policy.js'
import { rewritesEntries } from '../core/contract/policy.js'
import { snapshotOf } from '../core/state/ledger/snapshot.js'
import type { PanelDecision, PanelSession, PanelStep, PanelTimeline } from './model.js'

const MOST_DECISIONS = 300

export function sessionView(id: string, events: readonly SessionEvent[], policy: Policy): PanelSession {
  const locale =
    policy.locale === 'auto' ? (events.find(event => event.type === 'locale-chosen')?.locale ?? 'en') : policy.locale
  const snapshot = snapshotOf(id, events, locale)
  const lastRequest = (before: number): Extract<SessionEvent, { type: 'request-sent' }> | undefined =>
    events.slice(0, before).findLast(event => event.type === 'request-sent')
  const request = lastRequest(events.length)
  const usage = events.findLast(event => event.type === 'usage-reported')
  const compaction = events.findLastIndex(event => event.type === 'compacted')
  // The dashboard shows sessions of other processes, whose settings may differ from its own.
  const decided = events.findLast(({ type }) => type === 'result-measured' || type === 'result-rewritten')
  const totalTokens = usage?.input ?? (request ? request.tokens.sent + request.tokens.schema : 0)
  const { provider = null, model = null, contextWindow = null, trigger = null } = snapshot.epoch ?? {}
  return {
    ...snapshot,
    ...{ provider, model, window: contextWindow, trigger, totalTokens },
    surfaceTokens: request?.tokens.sent ?? 0,
    rawTokens: request?.tokens.raw ?? 0,
    reported: usage !== undefined,
    pressure: trigger ? totalTokens / trigger : null,
    lastCompactionSurface: compaction === -1 ? null : (lastRequest(compaction)?.tokens.sent ?? null),
    measuring: decided ? decided.type === 'result-measured' : !rewritesEntries(policy),
    policy: policy.policy,
    mirror: policy.mirror,
    statusLines: snapshot.status ? statusLines(snapshot.status, locale) : [],
  }
}

export function timelineView(events: readonly SessionEvent[]): PanelTimeline {
  const steps: PanelStep[] = []
  let marks = { pruned: false, compacted: false }
  for (const event of events) {
    if (event.type === 'history-edited' || event.type === 'argument-stubbed') marks.pruned = true
    if (event.type === 'compacted') marks.compacted = true
    if (event.type !== 'request-sent') continue
    steps.push({ raw: event.tokens.raw, sent: event.tokens.sent, ...marks })
    marks = { pruned: false, compacted: false }
  }
  const decisions = events.flatMap((event, index) =>
    rowsOf(event).map(row => ({ index, at: event.at, tokens: 0, tokensAfter: 0, ...row })),
  )
  return { steps, decisions: decisions.slice(-MOST_DECISIONS).reverse() }
}

type Row = Pick<PanelDecision, 'outcome' | 'subject' | 'cause'> & Partial<PanelDecision>

function rowsOf(event: SessionEvent): Row[] {
  const faults = ('attempts' in event ? event.attempts.filter(isFault) : []).map(attempt => ({
    outcome: 'failure',
    subject: attempt.strategy,
    cause: describeFault(attempt),
  }))
  const own = rowOf(event)
  return own ? [...faults, own] : faults
}

function rowOf(event: SessionEvent): Row | undefined {
  switch (event.type) {
    case 'result-passed':
      return {
        outcome: 'passed',
        subject: event.tool,
        cause: event.reason,
        tokens: event.tokens,
        tokensAfter: event.tokens,
      }
    case 'result-measured':
    case 'result-rewritten':
    case 'history-edited': {
      const outcome = event.type === 'history-edited' ? event.form : event.type.replace('result-', '')
      return {
        outcome,
        subject: event.tool ?? '',
        cause: event.strategy,
        tokens: event.tokens,
        tokensAfter: event.tokensAfter,
      }
    }
    case 'argument-stubbed': {
      const { tool, field, strategy, tokens, tokensAfter } = event
      return { outcome: 'stub', subject: `${tool}: ${field}`, cause: strategy, tokens, tokensAfter }
    }
    case 'edit-measured': {
      const { tool = '', strategy, tokens, tokensAfter } = event
      return { outcome: 'measured', subject: tool, cause: strategy, tokens, tokensAfter }
    }
    case 'premises-checked':
      return event.warning && { outcome: 'warning', subject: '', cause: `${event.lost} / ${event.premises}` }
    case 'model-asked':
      return event.failure === undefined ? undefined : { outcome: 'failure', subject: 'model', cause: event.failure }
    case 'failed':
      return { outcome: 'failure', subject: event.part, cause: event.message }
    default:
      return undefined
  }
}
