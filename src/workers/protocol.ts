import type { Policy } from '../core/contract/policy.js'

/** Where a strategy of the user's was loaded from. */
export interface ModuleOrigin {
  readonly module: string
  readonly base: string
}

/** What the pool sends to a worker. */
export interface Job {
  readonly task: string
  readonly input: unknown
  readonly policy: Policy
  /** The strategies that it needs, by name. A built-in one has no origin. */
  readonly strategies: ReadonlyMap<string, ModuleOrigin | undefined>
}

/** What a worker sends while it works: that it has begun, and then the name of each step. */
export interface Progress {
  readonly step?: string
  /** From the pool's library, and not from the worker. */
  readonly stdout?: string
  readonly stderr?: string
}
