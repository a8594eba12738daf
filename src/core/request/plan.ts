import type { Attempt } from '../contract/attempt.js'
import { isFault } from '../contract/attempt.js'
import { pointsElsewhere } from '../contract/events/session.js'
import { triggerOf } from '../contract/route.js'
import { type Edit, type HistoryEntry, type HistoryInput, indexesOf } from '../contract/strategies/history.js'
import { Sight } from '../conversation/sight.js'
import type { Slot, View } from '../conversation/view.js'
import { sentTokens } from '../conversation/view.js'
import { isProtected } from '../entry/choose.js'
import { askEach } from '../gate/ask-each.js'
import { checkPlan } from '../gate/history.js'
import { demand } from '../gate/rejection.js'
import { whyWithheld } from '../state/withheld.js'
import type { Frame, Step } from './frame.js'

export interface Plan {
  /** Each edit, with the strategy that brought it in. */
  readonly edits: ReadonlyMap<Edit, string>
  readonly attempts: readonly Attempt[]
  /** What the strategies were shown, if they were asked. */
  readonly entries?: readonly HistoryEntry[]
}

const NO_POINTERS: readonly number[] = Object.freeze([])

/** Asks the history strategies what should leave. `earlier` are the entries of the first slots, if those are as they were. */
export async function plan(
  frame: Frame,
  view: View,
  earlier: readonly HistoryEntry[] | undefined,
): Promise<Step<Plan>> {
  if (!frame.may.edit) return { value: { edits: new Map(), attempts: [] }, events: [] }
  const { state, locale } = frame
  const trigger = triggerOf(frame.route)
  const size = (): number => view.slots.reduce((sum, slot) => sum + sentTokens(slot), state.unseenTokens)
  const facts = {
    entries: entriesOf(frame, view.slots, earlier),
    cached: Math.min(frame.cached, view.firstChange),
    prices: Object.freeze({ ...frame.prices }),
    requests: state.requests,
    pressure: trigger === undefined ? undefined : Object.freeze({ tokens: size(), trigger }),
    recalls: new Map(state.recallsByTool),
    locale,
  }
  return { value: { ...(await refineInTurn(frame, facts)), entries: facts.entries }, events: [] }
}

function entriesOf(
  frame: Frame,
  slots: readonly Slot[],
  earlier: readonly HistoryEntry[] = [],
): readonly HistoryEntry[] {
  const { state, runtime } = frame
  // A pointer that comes or goes changes the entry of its target.
  const kept = slots.slice(earlier.length).some(({ decision }) => pointsElsewhere(decision)) ? [] : earlier
  const pointers = new Sight(slots, frame.memo.conversation).pointersFrom(kept.length)
  const entryOf = (
    { known: { item, key, call, result }, status, text, tokens, decision }: Slot,
    nth: number,
  ): HistoryEntry =>
    Object.freeze({
      item,
      call,
      status,
      stub: status === 'stub' ? text : undefined,
      tokens,
      locked:
        item.pinned === true ||
        (result !== undefined && isProtected(result.tool, runtime.policy)) ||
        whyWithheld({ key, result, decision }, frame) !== undefined,
      pointers: pointers.get(kept.length + nth) ?? NO_POINTERS,
      recalled: decision?.type === 'result-rewritten' && state.recalled.has(decision.original),
    })
  return kept.concat(slots.slice(kept.length).map(entryOf))
}

/** Lets each history strategy refine the plan. One that fails, or whose plan the gate rejects, leaves it as it was. */
async function refineInTurn(
  { state, runtime, route, memo, model }: Frame,
  facts: Omit<HistoryInput, 'plan'>,
): Promise<Plan> {
  let edits = new Map<Edit, string>()
  const tries = await askEach(runtime.strategies.forHistory(route, memo.conversation.tools), {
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
