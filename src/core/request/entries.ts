import { abridged } from '../base/text.js'
import type { TokenCounter } from '../base/tokens/counter.js'
import { stubbableArguments } from '../content/call-arguments.js'
import { userInputIn } from '../content/user-input.js'
import { pointsElsewhere } from '../contract/events/session.js'
import type { ToolCall } from '../contract/item.js'
import { perItem, skimOf } from '../contract/item.js'
import type { HistoryEntry, ShownArgument } from '../contract/strategies/history.js'
import type { Known } from '../conversation/known.js'
import { placeOfCall } from '../conversation/known.js'
import { Sight } from '../conversation/sight.js'
import type { Slot } from '../conversation/view.js'
import { isStubbed } from '../conversation/view.js'
import { isProtected } from '../entry/choose.js'
import { whyWithheld } from '../state/withheld.js'
import type { Frame } from './frame.js'

const NO_POINTERS: readonly number[] = Object.freeze([])

/** The history as strategies see it. `earlier` are the entries of the first slots, if those are as they were. */
export function entriesOf(
  frame: Frame,
  slots: readonly Slot[],
  earlier: readonly HistoryEntry[] = [],
): readonly HistoryEntry[] {
  const { state, runtime } = frame
  // A pointer that comes or goes changes the entry of its target.
  const kept = slots.slice(earlier.length).some(({ decision }) => pointsElsewhere(decision)) ? [] : earlier
  const pointers = new Sight(slots, frame.memo.conversation).pointersFrom(kept.length)
  const argumentsOf = ({ call }: Known, index: number): ShownArgument[] => {
    const caller = call && slots[call.index]
    if (!call || !caller?.known.item.callsMayChange || caller.editedBy || whyWithheld(caller.known, frame)) return []
    return counted(call, runtime.tokens)
      .filter(({ field }) => !isStubbed(caller, placeOfCall(caller.known.item, call), field))
      .map(argument =>
        Object.freeze({ ...argument, pointers: pointers.get(`${index} ${argument.field}`) ?? NO_POINTERS }),
      )
  }
  const entryOf = ({ known, status, text, tokens, decision }: Slot, nth: number): HistoryEntry => {
    const { item, key, call, result } = known
    const shown = argumentsOf(known, kept.length + nth)
    return Object.freeze({
      item,
      call,
      status,
      stub: status === 'stub' ? text : undefined,
      tokens,
      locked:
        item.pinned === true ||
        (result !== undefined && isProtected(result.tool, runtime.policy)) ||
        (result !== undefined && holdsUserInput(known)) ||
        whyWithheld({ key, result, decision }, frame) !== undefined,
      pointers: pointers.get(kept.length + nth) ?? NO_POINTERS,
      recalled: decision?.type === 'result-rewritten' && state.recalled.has(decision.original),
      ...(shown.length > 0 && { arguments: Object.freeze(shown) }),
    })
  }
  return kept.concat(slots.slice(kept.length).map(entryOf))
}

const counts = new WeakMap<ToolCall, Omit<ShownArgument, 'pointers'>[]>()

function counted(call: ToolCall, tokens: TokenCounter): Omit<ShownArgument, 'pointers'>[] {
  const known =
    counts.get(call) ?? stubbableArguments(call).map(argument => ({ ...argument, tokens: tokens.count(argument.text) }))
  counts.set(call, known)
  return known
}

const holdsUserInput = perItem(
  ({ item, call }: Known) =>
    userInputIn(call?.tool ?? '', abridged(item.text), skimOf({ item, call }).isView) !== undefined,
)
