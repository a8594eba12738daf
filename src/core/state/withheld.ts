import type { EntryDecision } from '../contract/events/session.js'
import type { Item } from '../contract/item.js'
import type { Route } from '../contract/route.js'
import { mayArchive } from '../policy/rules.js'
import type { Runtime } from './runtime.js'
import type { SessionState } from './session-state.js'

/** Stands for an item that may not be stored, in a text that is. */
const NOT_STORED = '[not stored]'

/** An item of a session: its key, its tool if it is a result, and a decision on it that is not in the state yet. */
export interface Keyed {
  readonly key: string
  readonly result: { readonly tool: string } | undefined
  readonly decision?: EntryDecision | undefined
}

export interface Keeping {
  readonly state: SessionState
  readonly runtime: Pick<Runtime, 'policy'>
  readonly route: Route
}

/** Why an item's text may not be written to any store or file, if it may not: it was erased, or a rule keeps it out. */
export function whyWithheld(
  { key, result, decision }: Keyed,
  { state, runtime, route }: Keeping,
): 'erased' | 'not-stored' | undefined {
  const decided = decision ?? state.decisions.get(key)
  if (state.erased.has(key) || (decided?.type === 'result-passed' && decided.reason === 'erased')) return 'erased'
  return result && !mayArchive(runtime.policy, { tool: result.tool, route }) ? 'not-stored' : undefined
}

export const isBlanked = ({ text }: Item): boolean => text === NOT_STORED

/** What is written in place of an item that is withheld. */
export function blanked(item: Item): Item {
  return { ...item, text: NOT_STORED, calls: [] }
}
