import type { Notifier } from './notifications.js'
import type { Pipeline } from './pipeline.js'
import type { Runtime } from './runtime.js'

/** The assembled product, as hosts drive it. */
export interface Engine {
  readonly runtime: Runtime
  readonly pipeline: Pipeline
  readonly notifier: Notifier
  /** Settings that were passed over, and why. */
  readonly notices: readonly string[]
}
