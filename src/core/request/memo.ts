import type { RequestSent } from '../contract/events/history.js'
import type { Change } from '../contract/host-session.js'
import type { Policy } from '../contract/policy.js'
import type { Route } from '../contract/route.js'
import type { Sources } from '../contract/strategies/composer.js'
import type { HistoryEntry } from '../contract/strategies/history.js'
import type { Conversation } from '../conversation/conversation.js'
import type { Known } from '../conversation/known.js'
import { Sight } from '../conversation/sight.js'
import type { View } from '../conversation/view.js'
import type { Runtime } from '../state/runtime.js'
import type { SessionState } from '../state/session-state.js'
import type { Keeping } from '../state/withheld.js'
import type { Totals } from './account.js'

/** A request as it went out. While the history only grows, the next one starts from it. */
export interface Remembered {
  readonly view: View
  readonly totals: Totals
  readonly changes: readonly Change[]
  /** What history strategies were shown, as far as no edit has outdated it. */
  readonly entries: readonly HistoryEntry[] | undefined
}

/** What a request was made under. */
interface Conditions {
  readonly known: readonly Known[]
  readonly state: SessionState
  readonly runtime: Pick<Runtime, 'policy'>
  readonly route: Route
  readonly canRecall: boolean
}

interface Kept extends Remembered {
  readonly canRecall: boolean
  readonly policy: Policy
  readonly route: Route
  /** The state with that request's events in it, and its revision then. Any other means that the past has changed. */
  readonly state: SessionState
  readonly revision: number
}

/** What one process remembers of a session. It is a cache: losing it costs time, and changes no request and no event. */
export class Memo {
  readonly conversation: Conversation
  /** Texts of ours, by archive id. */
  readonly texts = new Map<string, string>()
  /** What was wrong with the anchor lists, and has been reported. */
  readonly faults = new Set<string>()
  /** The last request, stored or not, for the mirror. */
  last: { readonly view: View; readonly sent: RequestSent } | undefined
  /** The session's `losses` when its texts were last put back. */
  losses = 0
  #kept: Kept | undefined

  constructor(conversation: Conversation) {
    this.conversation = conversation
  }

  /** Takes a request once its events are stored, and are in `state`. */
  keep(
    { runtime: { policy }, route, canRecall }: Conditions,
    state: SessionState,
    request: Remembered | undefined,
  ): void {
    this.#kept = request && { ...request, policy, route, canRecall, state, revision: state.revision }
  }

  /** What a result that arrives before the next request may point into. Nothing if the past has changed since the last. */
  sources(keeping: Keeping): Sources | undefined {
    const kept = this.#kept
    if (kept?.state !== keeping.state || kept.revision !== keeping.state.revision) return undefined
    const { slots } = kept.view
    return new Sight(slots, this.conversation).sourcesFor(slots.length, keeping)
  }

  /** The request that was kept, if the next only adds to it, and still has its `warnings`. */
  startFor(
    { known, state, runtime, route, canRecall }: Conditions,
    warnings: ReadonlyMap<string, unknown>,
  ): Remembered | undefined {
    const kept = this.#kept
    const end = (kept?.view.slots.length ?? 0) - 1
    const holds =
      kept?.state === state &&
      kept.revision === state.revision &&
      kept.canRecall === canRecall &&
      kept.policy === runtime.policy &&
      kept.route.provider === route.provider &&
      kept.route.model === route.model &&
      kept.view.slots[end]?.known === known[end] &&
      [...state.warnings].every(([id, after]) => warnings.get(id) === after)
    return holds ? kept : undefined
  }
}
