import type { Conversation } from './history/conversation.js'
import type { Policy } from './policy/policy.js'
import type { WarningSink } from './premises/events.js'
import type { RecentlyUsed } from './recently-used.js'
import type { Registry } from './registry.js'
import type { Archive, Clock, EventStore, LegacyArchive, Model, TokenCounter } from './services.js'

/** What the handlers of host events work with. `policy`, `strategies` and `model` follow the policy file: do not copy them. */
export interface Runtime {
  readonly policy: Policy
  readonly strategies: Registry
  readonly tokens: TokenCounter
  readonly clock: Clock
  readonly model: Model | undefined
  /** By session. A cache: losing it costs time and changes nothing. */
  readonly conversations: RecentlyUsed<string, Conversation>
  readonly store: EventStore
  readonly archive: Archive
  readonly warnings: WarningSink
  readonly legacyArchive: LegacyArchive
}
