import type { Locale } from '../../base/locale.js'
import type { LostPremise } from '../strategies/anchors.js'
import type { Attempt } from './session.js'

/** A warning in the archive. */
export interface StoredWarning {
  /** Archive id of its text. */
  readonly text: string
  /** Archive id of the hidden text, as in its marker. */
  readonly original: string
}

/** The guard checked text that left the model's sight. */
export interface PremisesChecked {
  /** The event's tag. */
  readonly type: 'premises-checked'
  /** How many premises the text held. */
  readonly premises: number
  /** How many of them are no longer in sight. */
  readonly lost: number
  /** Digests of the manual anchors that were checked. */
  readonly watched: readonly string[]
  /** The warning that now waits for the next request. */
  readonly warning?: StoredWarning
  /** The extractors that failed. */
  readonly attempts: readonly Attempt[]
}

/** A warning went to the model. */
export interface WarningPlaced {
  /** The event's tag. */
  readonly type: 'warning-placed'
  /** Archive id of its text. */
  readonly text: string
  /** The key of the item after which it stands from now on. Absent if the host keeps it in its own history, or it is withdrawn. */
  readonly after?: string
}

export interface WarningRequest {
  readonly lost: readonly LostPremise[]
  readonly range: { readonly by: 'host' | 'us'; readonly items: number; readonly label?: string | undefined }
  /** What to archive behind the warning's marker. Nothing while storage fails. */
  readonly hiddenText: string | undefined
  readonly locale: Locale
  readonly canRecall: boolean
}

/** Like the archive, this sink is written before the event that cites it. */
export interface WarningSink {
  write(request: WarningRequest): Promise<{ readonly text: string; readonly stored?: StoredWarning }>
}

/** For a host that reports no compactions, messages that may hold a premise were archived as they arrived. */
export interface CandidatesNoted {
  /** The event's tag. */
  readonly type: 'candidates-noted'
  /** The key of each item, and the archive id of its JSON. */
  readonly added: readonly { readonly key: string; readonly text: string }[]
  /** The keys of those that have left the history for good. */
  readonly dropped?: readonly string[]
}

/** The anchor list of a proxy's credential changed. */
export interface AnchorsListed {
  /** The event's tag. */
  readonly type: 'anchors-listed'
  /** Archive id of the list, as JSON. */
  readonly text: string
}
