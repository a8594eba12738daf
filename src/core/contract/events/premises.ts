import type { Attempt } from '../attempt.js'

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
  /** It is a copy of another session's event, and is counted there. */
  readonly inherited?: boolean
}

/** What a session remembers of the words that compactions have hidden. It takes the place of what it remembered before. */
export interface WordsCarried {
  /** The event's tag. */
  readonly type: 'words-carried'
  /** Archive id of the sentences, as JSON. */
  readonly words: string
  /** The user changed what is carried, so the notice must be written again. */
  readonly isStale?: boolean
}

/** A notice with carried words or anchors waits for the next request. */
export interface NoticeWritten {
  /** The event's tag. */
  readonly type: 'notice-written'
  /** Archive id of its text. Absent if there was nothing to say. */
  readonly text?: string
  /** Digests of the anchors that the model has been told of. */
  readonly anchors: readonly string[]
  /** Archive ids of the notices that go. */
  readonly replaces: readonly string[]
  /** It has all that is carried, and not only new anchors. */
  readonly isWhole: boolean
}

/** A warning went to the model. */
export interface WarningPlaced {
  /** The event's tag. */
  readonly type: 'warning-placed'
  /** Archive id of its text. */
  readonly text: string
  /** The key of the item after which it stands from now on. Absent if the host keeps it in its own history, or it is withdrawn. */
  readonly after?: string
  /** It is a copy of another session's event, and is counted there. */
  readonly inherited?: boolean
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
