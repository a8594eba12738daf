import type { Prices } from '../base/cost.js'
import type { HistoryDiverged } from '../contract/events/kin.js'
import type { EventBody } from '../contract/events/session.js'
import type { Abilities, RequestFacts } from '../contract/host-session.js'
import type { Item } from '../contract/item.js'
import type { Route } from '../contract/route.js'
import type { Known } from '../conversation/known.js'
import type { GuardedHost } from '../premises/compaction.js'
import type { GuardSetting } from '../premises/guard.js'
import type { Lineage } from './lineage.js'
import type { Memo } from './memo.js'

/** What a stage gives: its value, and the events that say how it came to it. */
export interface Step<Value> {
  readonly value: Value
  readonly events: readonly EventBody[]
}

/** A request as its host hands it in. */
export interface HostRequest extends RequestFacts, GuardedHost {
  readonly session: string
  /** The credential, for a host that serves several. */
  readonly owner: string | undefined
  readonly items: readonly Item[]
  readonly route: Route
  readonly can: Abilities
}

/** Warnings by the archive id of their text, each with the key of the item that it follows, or waiting for a place. */
export type Notices = ReadonlyMap<string, string | undefined>

/** What a session takes over from another that has sent the start of its history. */
export interface Adoption {
  readonly events: readonly EventBody[]
  /** Why the history may still go out with other bytes than before, if it may. */
  readonly doubt: HistoryDiverged['cause'] | undefined
}

/** All that holds throughout one request. */
export interface Frame extends GuardSetting {
  readonly request: HostRequest
  readonly route: Route
  readonly known: readonly Known[]
  /** Caches, which a stage may fill. */
  readonly memo: Pick<Memo, 'conversation' | 'texts'>
  readonly prices: Prices
  /** So many items from the start were in the session's last request too, and so many are in the provider's cache. */
  readonly shared: number
  readonly cached: number
  readonly lineage: Lineage
  readonly adoption: Adoption | undefined
  readonly may: {
    /** Which results without a decision may be rewritten. */
    readonly rewrite: Abilities['edit']
    readonly edit: boolean
    /** Work out what edits would have saved: those measured so far, or new ones too. */
    readonly measure: false | 'so-far' | 'and-plan'
    /** Repeat what was decided for a model that could recall: it still can, or signed reasoning binds those bytes. */
    readonly repeatLossy: boolean
    /** Look for a compaction that the host does not report. */
    readonly watch: boolean
    /** Put warnings into the request. */
    readonly place: boolean
  }
}

/** After a failure, what the archive cannot give counts as missing. */
export function unlessFailing<T>(work: Promise<T>, { failure }: Frame): Promise<T | undefined> {
  return failure ? work.catch(() => undefined) : work
}
