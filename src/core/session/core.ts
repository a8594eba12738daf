import type { Locale } from '../base/locale.js'
import type { Memos } from '../request/memos.js'
import type { Notifier } from '../state/notifier.js'
import type { Pipeline } from '../state/pipeline.js'
import type { Runtime } from '../state/runtime.js'

/** What all sessions of one engine share. */
export interface Core {
  readonly pipeline: Pipeline
  readonly notifier: Notifier
  /** By session. */
  readonly memos: Memos
  /** As the policy in force now has it. */
  runtime(): Runtime
  userLocale(): Locale
}
