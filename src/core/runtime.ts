import type { Policy } from './policy/policy.js'
import type { ActiveStrategy } from './registry.js'
import type { Archive, EventStore, LegacyArchive, TokenCounter } from './services.js'

/** What the handlers of host events work with. */
export interface Runtime {
  readonly policy: Policy
  readonly strategies: readonly ActiveStrategy[]
  readonly tokens: TokenCounter
  readonly store: EventStore
  readonly archive: Archive
  readonly legacyArchive: LegacyArchive
}
