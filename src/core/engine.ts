import type { LoadedPolicy } from '../config/load.js'
import type { PreparedRequest } from './request/request-made.js'
import type { Notifier } from './state/notifier.js'
import type { Pipeline } from './state/pipeline.js'
import type { Runtime } from './state/runtime.js'

/** The assembled product, as hosts drive it. */
export interface Engine {
  readonly runtime: Runtime
  readonly pipeline: Pipeline
  readonly notifier: Notifier
  readonly workspace: string
  readonly home: string
  /** The policy in force, with what it was made from. */
  loaded(): LoadedPolicy
  /** Writes the mirror, if it is on. */
  mirror(session: string, request: PreparedRequest): void
  /** Makes a session's ledger and metrics again from its events. */
  rebuild(session: string): Promise<void>
  /** Settings that were passed over, and why. */
  readonly notices: readonly string[]
}
