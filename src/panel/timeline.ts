import { hasExpired } from '../core/base/cost.js'
import { textsCitedBy } from '../core/contract/events/cited.js'
import type { RequestSent } from '../core/contract/events/history.js'
import type { SessionEvent } from '../core/contract/events/session.js'
import { faultsIn, type Happening, happeningOf } from '../core/state/ledger/happenings.js'
import type { BreakCause, Outcome, PanelDecision, PanelStep, PanelTimeline } from './model.js'

type Row = Pick<PanelDecision, 'outcome'> & Partial<PanelDecision>
type Request = RequestSent & { readonly at: number }

const EDITS: readonly Outcome[] = ['stub', 'removal', 'card', 'summary']
/** Hosts change the end of a history all the time. That is a break only if it costs this share of what was cached. */
const NOTABLE_LOSS = 0.1

/** What a decision hid, and then what it put in its place. */
export function textsOf(event: SessionEvent): string[] {
  return event.type === 'recalled' ? [event.original ?? []].flat() : textsCitedBy(event)
}

export function timelineView(events: readonly SessionEvent[]): PanelTimeline {
  const steps: PanelStep[] = []
  const decisions: PanelDecision[] = []
  const lastOf = new Map<number, Request>()
  let [conversation, seen] = [0, new Set<Outcome>()]
  let last: Request | undefined
  for (const [index, event] of events.entries()) {
    if (event.type === 'conversation-entered' || event.type === 'history-adopted') conversation = event.id
    const rows = rowsOf(event)
    const step = steps.length + 1
    for (const { outcome } of rows) seen.add(outcome)
    if (event.type === 'request-sent') {
      const [pruned, compacted] = [EDITS.some(edit => seen.has(edit)), seen.has('compacted')]
      // After a compaction, the history counts as a new conversation.
      const before = compacted ? last : lastOf.get(conversation)
      const broken = before && cacheBreak(before, event, compacted ? 'compacted' : pruned ? 'edited' : undefined)
      if (broken) rows.push(broken)
      const { raw, sent } = event.tokens
      steps.push({ raw, sent, pruned, compacted, recalled: seen.has('recalled'), cacheBroke: broken !== undefined })
      lastOf.set(conversation, event)
      last = event
      seen = new Set()
    }
    for (const [nth, row] of rows.entries()) {
      const place = { id: `${index}-${nth}-${event.at.toString(36)}`, index, step, at: event.at }
      const texts = row.outcome === 'failure' ? 0 : textsOf(event).length
      decisions.push({ ...place, subject: '', cause: '', why: '', tokens: 0, tokensAfter: 0, texts, ...row })
    }
  }
  return { steps, decisions: decisions.reverse() }
}

function cacheBreak(before: Request, now: Request, known: BreakCause | undefined): Row | undefined {
  const sizeOf = ({ tokens }: Request): number => tokens.sent + tokens.schema
  const lost = sizeOf(before) - (sizeOf(now) - now.tokens.sentUncached)
  if (now.prices.cached >= now.prices.uncached || lost <= (known ? 0 : sizeOf(before) * NOTABLE_LOSS)) return undefined
  const cause: BreakCause = hasExpired(now.prices, now.at - before.at) ? 'expired' : (known ?? 'changed')
  return { outcome: 'cache-break', cause, tokens: now.tokens.sentUncached, tokensAfter: now.tokens.sentUncached }
}

function rowsOf(event: SessionEvent): Row[] {
  const rows = [...faultsIn(event), happeningOf(event) ?? []].flat().map(rowOf)
  if (event.type === 'result-passed') {
    const { tool, reason, tokens } = event
    rows.push({ outcome: 'passed', subject: tool, cause: reason, tokens, tokensAfter: tokens })
  }
  if (event.type === 'premises-checked' && event.warning)
    rows.push({ outcome: 'warning', cause: `${event.lost} / ${event.premises}` })
  if (event.type === 'model-asked' && event.failure !== undefined)
    rows.push({ outcome: 'failure', subject: 'model', cause: event.failure })
  return rows
}

function rowOf({ what, subject = '', strategy = '', why = '', tokens = 0, tokensAfter = tokens }: Happening): Row {
  return what === 'fault'
    ? { outcome: 'failure', subject: subject || strategy, cause: why }
    : { outcome: what, subject, cause: strategy, why, tokens, tokensAfter }
}
