import type { Attempt } from '../contract/attempt.js'
import { isFault } from '../contract/attempt.js'
import { fullText } from '../contract/item.js'
import { triggerOf } from '../contract/route.js'
import type { Edit, HistoryEntry, HistoryInput } from '../contract/strategies/history.js'
import type { View } from '../conversation/view.js'
import { sentTokens } from '../conversation/view.js'
import { askEach, blame } from '../gate/ask-each.js'
import { checkRefined, describeEdit, isOutside } from '../gate/refined-plan.js'
import { demand } from '../gate/rejection.js'
import { entriesOf } from './entries.js'
import type { Frame, Step } from './frame.js'

export interface Plan {
  /** Each edit, with the strategy that brought it in. */
  readonly edits: ReadonlyMap<Edit, string>
  readonly attempts: readonly Attempt[]
  /** What the strategies were shown, if they were asked. */
  readonly entries?: readonly HistoryEntry[]
}

/** Of one request. The others are told when they come again. */
const MOST_DROPS_TOLD = 10

/** Asks the history strategies what should leave. `earlier` are the entries of the first slots, if those are as they were. */
export async function plan(
  frame: Frame,
  view: View,
  earlier: readonly HistoryEntry[] | undefined,
): Promise<Step<Plan>> {
  if (!frame.may.edit) return { value: { edits: new Map(), attempts: [] }, events: [] }
  const facts = inputOf(frame, view, earlier)
  return { value: { ...(await refineInTurn(frame, facts)), entries: facts.entries }, events: [] }
}

/**
 * A process that meets a history in a retry plans nothing, and so has read none of it. This has the built-in strategies
 * read it while the model answers, so that the next step does not wait for that. What they propose is dropped.
 */
export function readAhead(frame: Frame, view: View): void {
  const { runtime, route, memo } = frame
  try {
    memo.conversation.lines(view.slots.length)
    const input = { ...inputOf(frame, view, undefined), plan: [] }
    for (const { strategy, context, isBuiltIn } of runtime.strategies.forHistory(route, memo.conversation.tools))
      if (isBuiltIn && !strategy.needs?.includes('model')) strategy.refine(input, context)
  } catch {
    // The next request meets the same fault, and reports it.
  }
}

function inputOf(frame: Frame, view: View, earlier: readonly HistoryEntry[] | undefined): Omit<HistoryInput, 'plan'> {
  const { state, locale } = frame
  const trigger = triggerOf(frame.route)
  const size = (): number => view.slots.reduce((sum, slot) => sum + sentTokens(slot), state.unseenTokens)
  return {
    entries: entriesOf(frame, view.slots, earlier),
    cached: Math.min(frame.cached, view.firstChange),
    prices: Object.freeze({ ...frame.prices }),
    requests: frame.lineage.requests,
    pressure: trigger === undefined ? undefined : Object.freeze({ tokens: size(), trigger }),
    recalls: new Map(state.recallsByTool),
    locale,
  }
}

/** Lets each history strategy refine the plan. One that fails leaves it as it was, and so does each edit that the gate drops. */
async function refineInTurn(
  { state, runtime, route, memo, model }: Frame,
  facts: Omit<HistoryInput, 'plan'>,
): Promise<Plan> {
  let edits = new Map<Edit, string>()
  const drops: Attempt[] = []
  const tries = await askEach(runtime.strategies.forHistory(route, memo.conversation.tools), {
    faults: state.faults,
    deadlineMs: runtime.policy.deadlineMs,
    texts: () => facts.entries.map(({ item }) => fullText(item)),
    ask({ strategy, context, tools }) {
      // A copy, because a frozen list is slow to extend, and the next request starts from this one.
      const entries = Object.freeze(tools ? lockedOutside(tools, facts.entries) : facts.entries.slice())
      const input = Object.freeze({ ...facts, entries, plan: Object.freeze([...edits.keys()]) })
      const services = strategy.needs?.includes('model') ? { ...context.services, model } : context.services
      return strategy.refine(input, { ...context, services })
    },
    take(refined: readonly Edit[] | undefined, active): undefined {
      if (!refined) return
      const { strategy, tools } = active
      demand(Array.isArray(refined), 'its plan is no list', 'Return [...plan, ...yourEdits], or nothing')
      const { kept, dropped } = checkRefined(refined, [...edits.keys()], facts.entries, tools)
      for (const [edit, why] of dropped) {
        const detail = `${describeEdit(edit, facts.entries)} was dropped: ${why.message}`
        if (!state.dropped.has(`${strategy.name} ${detail}`))
          drops.push({ ...blame(active, why), verdict: 'rejected', detail, edit: refined.indexOf(edit) })
      }
      edits = new Map(kept.map(edit => [Object.freeze(edit), edits.get(edit) ?? strategy.name]))
    },
  })
  return { edits, attempts: [...tries.filter(isFault), ...drops.slice(0, MOST_DROPS_TOLD)] }
}

function lockedOutside(tools: ReadonlySet<string>, entries: readonly HistoryEntry[]): HistoryEntry[] {
  return entries.map(entry => (isOutside(tools, entry) ? Object.freeze({ ...entry, locked: true }) : entry))
}
