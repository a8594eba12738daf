import type { LRUCache } from 'lru-cache'
import type { TokenCounter } from '../base/tokens/counter.js'
import type { Policy } from '../contract/policy.js'
import type { Archive, Clock, EventStore, LegacyArchive, Model } from '../contract/services.js'
import type { WarningSink } from '../contract/warnings.js'
import type { Conversation } from '../conversation/conversation.js'
import type { Registry } from '../policy/registry.js'

/** What the handlers of host events work with. `policy`, `strategies` and `model` follow the policy file: do not copy them. */
export interface Runtime {
  readonly policy: Policy
  readonly strategies: Registry
  readonly tokens: TokenCounter
  readonly clock: Clock
  readonly model: Model | undefined
  /** By session. A cache: losing it costs time and changes nothing. */
  readonly conversations: LRUCache<string, Conversation>
  readonly store: EventStore
  readonly archive: Archive
  readonly warnings: WarningSink
  readonly legacyArchive: LegacyArchive
}
