import type { Locale } from '../base/locale.js'
import type { TokenCounter } from '../base/tokens/counter.js'
import type { EntryDecision, RewriteFacts } from '../contract/events/session.js'
import type { Policy } from '../contract/policy.js'
import type { Route } from '../contract/route.js'
import type { SourceName, Sources } from '../contract/strategies/composer.js'
import type { Registry } from '../policy/registry.js'
import type { whyWithheld } from '../state/withheld.js'

export interface EntryRules {
  readonly policy: Policy
  readonly strategies: Registry
  readonly tokens: TokenCounter
  /** In a worker, tells the pool whose turn it is. The pool then keeps the deadline. */
  readonly onTurn?: (strategy: string) => void
}

/** An earlier result with the same text, which the model can still see in some form. */
export interface Twin {
  readonly key: string
  readonly decision: EntryDecision | undefined
  /** For want of `sources`. */
  readonly name?: SourceName
}

/** What the session adds to a decision. */
export interface Circumstances {
  readonly locale: Locale
  readonly route: Route
  readonly canRecall: boolean
  readonly faults: ReadonlyMap<string, number>
  readonly withheld: ReturnType<typeof whyWithheld>
  /** The host says that one of its tools changes files by line number. */
  readonly editsByLine?: boolean | undefined
  readonly twin?: Twin | undefined
  /** Absent where nothing would mend a pointer whose target has left. */
  readonly sources?: Sources | undefined
}

/** Whether each text that a decision points to is in sight, and reads as it did then. */
export function targetsHold({ pointsTo = [] }: RewriteFacts, sources: Sources | undefined): boolean {
  return pointsTo.every(({ key, field, version }) => sources?.get(key, field)?.version === version)
}
