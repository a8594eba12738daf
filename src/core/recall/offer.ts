import type { Abilities } from '../contract/host-session.js'
import type { Policy } from '../contract/policy.js'
import { editsHistory, rewritesEntries } from '../contract/policy.js'

/** With this many results, a prune may be one step away. */
const RESULTS_BEFORE_A_PRUNE = 4

export interface RecallNeed {
  readonly listTools: Abilities['listTools']
  /** Whether the model has been handed a marker. It may be costly, and is asked last. */
  hasMarkers(): boolean
  readonly isSubagent?: boolean
  /** How many results the history holds. */
  readonly results?: number
}

/** The one rule for when a model that can have the recall tool must have it. */
export function isRecallDue(policy: Policy, { listTools, hasMarkers, isSubagent, results = 0 }: RecallNeed): boolean {
  // A subagent may be handed a marker in its prompt, which comes after the list.
  const isNear = isSubagent === true || (editsHistory(policy) && results >= RESULTS_BEFORE_A_PRUNE)
  const cannotWait = listTools === 'once' || (listTools === 'a-step-ahead' && isNear)
  return (rewritesEntries(policy) && (policy.recall === 'eager' || cannotWait)) || hasMarkers()
}

/** Whether to measure as for a model that can recall. A host that takes its tools from us once has none while writing is off. */
export function wouldRecall({ recall, listTools }: Abilities, policy: Policy): boolean {
  return !rewritesEntries(policy) && (recall || listTools === 'once')
}
