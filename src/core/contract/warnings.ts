import type { Locale } from '../base/locale.js'
import type { Archive } from './services.js'
import type { LostPremise } from './strategies/anchors.js'

/** How each notice starts, and how its last line ends. A host may hand one back as a message of the user's. */
export const NOTICE_OPENING: RegExp = /⚠️ (?:Premise (?:warning|anchors)|前提(?:告警|锚点))(?=[:：]| \()/
export const NOTICE_CLOSING: RegExp =
  /(?:no longer relevant|already covered|in force)\.\s*$|(?:忽略即可|可忽略|一直有效)。\s*$/

/** Sentences of one message, or of one file. */
export interface Quote {
  readonly voice: LostPremise['voice']
  readonly texts: readonly string[]
  readonly source?: string | undefined
  readonly question?: string | undefined
}

/** All that a notice tells the model. */
export interface Notice {
  /** `anchors`: some were added. `summary`: the model is being asked for one. */
  readonly occasion:
    | { readonly after: 'compaction' | 'prune'; readonly items?: number; readonly label?: string | undefined }
    | 'anchors'
    | 'summary'
  /** In the order in which they were said. */
  readonly quotes: readonly Quote[]
  readonly leftOut: number
  /** Binding files that are out of sight. */
  readonly files: readonly string[]
  /** The words of some compaction are missing. */
  readonly hasGap: boolean
  readonly locale: Locale
  readonly canRecall: boolean
  readonly isSubagent: boolean
}

/** A notice's text and, if they were stored, the archive ids of that text and of the hidden text that its marker opens. */
export interface WrittenNotice {
  readonly text: string
  readonly id?: string | undefined
  readonly original?: string | undefined
}

/** Like the archive, this sink is written before the event that cites it. */
export interface WarningSink {
  /** The text, with room for a marker where the notice would have one. */
  draft(notice: Notice): string
  /** Stores the notice, and `hidden` behind its marker. With `false`, storage is failing and nothing is stored. */
  write(notice: Notice, hidden?: string | false): Promise<WrittenNotice>
  /** The same sink on another archive. */
  writingTo(archive: Archive): WarningSink
}

/** What the guard found after a compaction. */
export interface Guarded {
  /** The premises that were most likely lost, best first: five at most, or `maxAnchors`. */
  readonly lost: readonly LostPremise[]
  /** The notice for the model, under `guard: warn` and if there is anything to carry. It replaces any earlier one. */
  readonly warning: string | undefined
}
