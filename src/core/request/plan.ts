import type { Attempt } from '../contract/attempt.js'
import { isFault } from '../contract/attempt.js'
import type { Model } from '../contract/services.js'
import { type Edit, type HistoryEntry, type HistoryInput, indexesOf } from '../contract/strategies/history.js'
import type { Slot } from '../conversation/view.js'
import { isProtected } from '../entry/choose.js'
import { askEach } from '../gate/ask-each.js'
import { checkPlan } from '../gate/history.js'
import { demand } from '../gate/rejection.js'
import { mayArchive } from '../policy/rules.js'
import type { Setting } from './restore.js'

export interface Plan {
  /** Each edit, with the strategy that brought it in. */
  readonly edits: ReadonlyMap<Edit, string>
  readonly attempts: readonly Attempt[]
}

const NO_POINTERS: readonly number[] = Object.freeze([])

/** `earlier` are the entries of the first slots, if those are as they were. */
export function entriesOf(
  allSlots: readonly Slot[],
  earlier: readonly HistoryEntry[] | undefined,
  { state, route, runtime: { policy } }: Setting,
): readonly HistoryEntry[] {
  // A pointer that comes or goes changes the entry of its target.
  const isPointer = ({ decision }: Slot): boolean =>
    decision?.type === 'result-rewritten' && decision.kind === 'pointer'
  const kept = earlier && !allSlots.slice(earlier.length).some(isPointer) ? earlier : []
  const slots = allSlots.slice(kept.length)
  const pointers = new Map<string, readonly number[]>()
  slots.forEach(({ status, known }, index) => {
    if (status === 'pointer' && known.result)
      pointers.set(known.result.digest, Object.freeze([...(pointers.get(known.result.digest) ?? []), index]))
  })
  const entries = slots.map(({ known: { item, key, call, result }, status, text, tokens, decision }): HistoryEntry => {
    return Object.freeze({
      item,
      call,
      status,
      stub: status === 'stub' ? text : undefined,
      tokens,
      locked:
        item.pinned === true ||
        state.erased.has(key) ||
        (result !== undefined &&
          (isProtected(result.tool, policy) || !mayArchive(policy, { tool: result.tool, route }))),
      pointers: (status === 'shown' && result && pointers.get(result.digest)) || NO_POINTERS,
      recalled: decision?.type === 'result-rewritten' && state.recalled.has(decision.original),
    })
  })
  return kept.concat(entries)
}

/** Lets each history strategy refine the plan. One that fails, or whose plan the gate rejects, leaves it as it was. */
export async function makePlan(
  facts: Omit<HistoryInput, 'plan'>,
  model: Model | undefined,
  { state, runtime, route, conversation }: Setting,
): Promise<Plan> {
  let edits = new Map<Edit, string>()
  const tries = await askEach(runtime.strategies.forHistory(route, conversation.tools), {
    faults: state.faults,
    deadlineMs: runtime.policy.deadlineMs,
    ask({ strategy, context, tools }) {
      // A copy, because a frozen list is slow to extend, and the next request starts from this one.
      const entries = Object.freeze(tools ? lockedOutside(tools, facts.entries) : facts.entries.slice())
      const input = Object.freeze({ ...facts, entries, plan: Object.freeze([...edits.keys()]) })
      const services = strategy.needs?.includes('model') ? { ...context.services, model } : context.services
      return strategy.refine(input, { ...context, services })
    },
    take(refined: readonly Edit[] | undefined, { strategy, tools }): undefined {
      if (!refined) return
      const owned = refined.map((edit): [Edit, string] => [Object.freeze(edit), edits.get(edit) ?? strategy.name])
      checkPlan(refined, facts.entries)
      const added = refined.filter(edit => !edits.has(edit)).flatMap(indexesOf)
      const planned = new Set([...edits.keys()].flatMap(indexesOf))
      demand(
        added.every(index => planned.has(index) || !tools || !isOutside(tools, facts.entries[index] as HistoryEntry)),
        'it edits a tool that the policy keeps from it',
      )
      edits = new Map(owned)
    },
  })
  return { edits, attempts: tries.filter(isFault) }
}

function isOutside(tools: ReadonlySet<string>, { call }: HistoryEntry): boolean {
  return call !== undefined && !tools.has(call.tool)
}

function lockedOutside(tools: ReadonlySet<string>, entries: readonly HistoryEntry[]): HistoryEntry[] {
  return entries.map(entry => (isOutside(tools, entry) ? Object.freeze({ ...entry, locked: true }) : entry))
}
