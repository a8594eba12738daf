import type { Locale } from '../base/locale.js'
import type { StoredWarning } from './events/premises.js'
import type { LostPremise } from './strategies/anchors.js'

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

/** What the guard found after a compaction. */
export interface Guarded {
  /** The premises that were lost, best first: at most `maxAnchors`. */
  readonly lost: readonly LostPremise[]
  /** The warning for the model, under `guard: warn` and if anything was lost. */
  readonly warning: string | undefined
}
