import type { TokenCounter } from '../base/tokens/counter.js'
import type { AnchorList, ListScope } from '../contract/anchor-list.js'
import type { MirrorSink } from '../contract/mirror.js'
import type { Policy } from '../contract/policy.js'
import type { Archive, Clock, EventStore, LegacyArchive, Model } from '../contract/services.js'
import type { WarningSink } from '../contract/warnings.js'
import type { Workers } from '../contract/workers.js'
import type { Registry } from '../policy/registry.js'

/** What a decision works with. It is made anew when the policy changes, so one decision sees one policy. */
export interface Runtime {
  readonly policy: Policy
  readonly strategies: Registry
  readonly tokens: TokenCounter
  readonly clock: Clock
  readonly workers: Workers
  readonly model: Model | undefined
  readonly store: EventStore
  readonly archive: Archive
  readonly legacyArchive: LegacyArchive
  readonly warnings: WarningSink
  /** Absent where nothing is written to disk. */
  readonly mirror: MirrorSink | undefined
  /** @throws InputError if the list lies where it may not. */
  anchorList(scope: ListScope, workspace?: string): AnchorList
}
