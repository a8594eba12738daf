import { describeFault, isFault } from '../../contract/attempt.js'
import type { SessionEvent } from '../../contract/events/session.js'

/** Something that was done to a session. Steps count from 1. */
export interface Happening {
  readonly what: 'rewritten' | 'measured' | 'stub' | 'removal' | 'card' | 'summary' | 'compacted' | 'recalled' | 'fault'
  /** The call, or the tool where the call is not known. */
  readonly subject?: string
  /** The step whose reply made the call, if that was before the last. */
  readonly from?: number
  readonly strategy?: string
  readonly why?: string
  /** Estimated. */
  readonly tokens?: number
  readonly tokensAfter?: number
}

export function faultsIn(event: SessionEvent): Happening[] {
  const faults = 'attempts' in event ? event.attempts.filter(isFault) : []
  return faults.map(fault => ({ what: 'fault', strategy: fault.strategy, why: describeFault(fault) }))
}

export function happeningOf(event: SessionEvent, label?: string): Happening | undefined {
  if (event.type === 'compacted') return { what: 'compacted' }
  if (event.type === 'recalled') return { what: 'recalled', tokens: event.tokens }
  if (event.type === 'failed') return { what: 'fault', subject: event.part, why: event.message }
  if (!('tokensAfter' in event)) return undefined
  const { strategy, tokens, tokensAfter } = event
  const common = { subject: label ?? event.tool ?? '', strategy, tokens, tokensAfter }
  const why = 'reason' in event && { why: event.reason }
  if (event.type === 'history-edited') return { what: event.form, ...common, ...why }
  if (event.type === 'argument-stubbed')
    return { what: 'stub', ...common, subject: `${common.subject}: ${event.field}`, ...why }
  if (event.type === 'edit-measured') return { what: 'measured', ...common }
  const kind = [event.content ?? [], event.kind].flat().join(', ')
  return { what: event.type === 'result-rewritten' ? 'rewritten' : 'measured', ...common, why: kind }
}
