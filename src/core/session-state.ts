import type { Attempt, EntryDecision, EventBody } from './events.js'
import type { Locale } from './locale.js'

/** All that decisions need to know of a session's past: a fold over its events. */
export interface SessionState {
  locale: Locale | undefined
  parent: string | undefined
  readonly children: Set<string>
  /** By result key. */
  readonly decisions: Map<string, EntryDecision>
  /** Digest to key, for results that a pointer may point to. */
  readonly inSight: Map<string, string>
  /** The archive ids whose markers this session handed out. */
  readonly markers: Set<string>
  /** How often each strategy threw, overran or was rejected. */
  readonly faults: Map<string, number>
}

export function emptyState(): SessionState {
  return {
    locale: undefined,
    parent: undefined,
    children: new Set(),
    decisions: new Map(),
    inSight: new Map(),
    markers: new Set(),
    faults: new Map(),
  }
}

export function isFault({ verdict }: Attempt): boolean {
  return verdict === 'rejected' || verdict === 'threw' || verdict === 'overran'
}

/** One step of the fold. It updates the accumulator in place, so that a step costs the same however long the past. */
export function evolve(state: SessionState, event: EventBody): SessionState {
  switch (event.type) {
    case 'result-passed':
    case 'result-measured':
    case 'result-rewritten':
      noteDecision(state, event)
      break
    case 'locale-chosen':
      state.locale ??= event.locale
      break
    case 'session-linked':
      if (event.relation === 'parent') state.parent = event.session
      else state.children.add(event.session)
      break
    case 'compacted':
      state.inSight.clear()
      break
    case 'recalled':
    case 'failed':
      break
    default:
      event satisfies never
  }
  return state
}

function noteDecision(state: SessionState, decision: EntryDecision): void {
  state.decisions.set(decision.key, decision)
  const isPointer = decision.type !== 'result-passed' && decision.kind === 'pointer'
  if (!isPointer) state.inSight.set(decision.digest, decision.key)
  if (decision.type === 'result-rewritten') state.markers.add(decision.original)
  for (const { strategy } of decision.attempts.filter(isFault)) {
    state.faults.set(strategy, (state.faults.get(strategy) ?? 0) + 1)
  }
}
