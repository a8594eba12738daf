import { consult, FAULTS_BEFORE_SWITCH_OFF, failedAttempt } from '../consult.js'
import { isProtected } from '../entry/choose.js'
import type { Attempt } from '../events.js'
import { checkPlan } from '../gate/history.js'
import type { Policy } from '../policy/policy.js'
import { ofPhase } from '../registry.js'
import type { Model } from '../services.js'
import type { SessionState } from '../session-state.js'
import type { Setting } from './restore.js'
import type { Edit, HistoryEntry, HistoryInput } from './strategy.js'
import type { Slot } from './view.js'

export interface Plan {
  /** Each edit, with the strategy that brought it in. */
  readonly edits: ReadonlyMap<Edit, string>
  readonly attempts: readonly Attempt[]
}

const NO_POINTERS: readonly number[] = Object.freeze([])

export function entriesOf(slots: readonly Slot[], state: SessionState, policy: Policy): readonly HistoryEntry[] {
  const pointers = new Map<string, readonly number[]>()
  slots.forEach(({ status, known }, index) => {
    if (status === 'pointer' && known.result)
      pointers.set(known.result.digest, Object.freeze([...(pointers.get(known.result.digest) ?? []), index]))
  })
  const entries = slots.map(({ known: { item, call, result }, status, text, tokens, decision }): HistoryEntry => {
    return Object.freeze({
      item,
      call,
      status,
      stub: status === 'stub' ? text : undefined,
      tokens,
      locked: item.pinned === true || (result !== undefined && isProtected(result.tool, policy)),
      pointers: (status === 'shown' && result && pointers.get(result.digest)) || NO_POINTERS,
      recalled: decision?.type === 'result-rewritten' && state.recalled.has(decision.original),
    })
  })
  return Object.freeze(entries)
}

/** Lets each history strategy refine the plan. One that fails, or whose plan the gate rejects, leaves it as it was. */
export async function makePlan(
  facts: Omit<HistoryInput, 'plan'>,
  model: Model | undefined,
  { state, runtime }: Setting,
): Promise<Plan> {
  let edits = new Map<Edit, string>()
  const attempts: Attempt[] = []
  for (const { strategy, context, tools } of ofPhase(runtime.strategies, 'history')) {
    if ((state.faults.get(strategy.name) ?? 0) >= FAULTS_BEFORE_SWITCH_OFF) continue
    const entries = tools ? lockedOutside(tools, facts.entries) : facts.entries
    const input = Object.freeze({ ...facts, entries, plan: Object.freeze([...edits.keys()]) })
    const services = strategy.needs?.includes('model') ? { ...context.services, model } : context.services
    try {
      const refined = await consult(() => strategy.refine(input, { ...context, services }), runtime.policy.deadlineMs)
      if (!refined) continue
      const owned = refined.map((edit): [Edit, string] => [Object.freeze(edit), edits.get(edit) ?? strategy.name])
      checkPlan(refined, facts.entries)
      edits = new Map(owned)
    } catch (error) {
      attempts.push(failedAttempt(strategy.name, error))
    }
  }
  return { edits, attempts }
}

function lockedOutside(tools: readonly string[], entries: readonly HistoryEntry[]): readonly HistoryEntry[] {
  const isOutside = ({ call }: HistoryEntry): boolean =>
    call !== undefined && !tools.some(prefix => call.tool.startsWith(prefix))
  return Object.freeze(entries.map(entry => (isOutside(entry) ? Object.freeze({ ...entry, locked: true }) : entry)))
}
