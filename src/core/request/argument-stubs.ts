import { argumentOf } from '../content/call-arguments.js'
import type { ArgumentStubbed, EditUndone } from '../contract/events/history.js'
import { argumentKey } from '../contract/events/history.js'
import type { TextsErased } from '../contract/events/session.js'
import type { StubEdit } from '../contract/strategies/history.js'
import type { Known } from '../conversation/known.js'
import { placeOfCall } from '../conversation/known.js'
import type { Slot } from '../conversation/view.js'
import { isStubbed, withArgumentStub } from '../conversation/view.js'
import { argumentStubText } from '../conversation/wording.js'
import { loadEdit, reasonOf, storeEdit } from './edit-texts.js'
import type { Frame, Step } from './frame.js'

/** Stubs one argument of a result's call. Gives the index of the item that made the call, and its new slot if the stub saves. */
export async function stubArgument(
  frame: Frame,
  slots: readonly Slot[],
  edit: StubEdit,
  strategy: string,
): Promise<{ index: number; slot?: Slot; event?: ArgumentStubbed | TextsErased }> {
  const made = (slots[edit.index] as Slot).known.call as NonNullable<Known['call']>
  const [{ index, tool }, field, { tokens: counter }] = [made, edit.argument as string, frame.runtime]
  const caller = slots[index] as Slot
  const [{ key, item }, source] = [caller.known, argumentOf(made, field) as string]
  const [call, tokens] = [placeOfCall(item, made), counter.count(source)]
  // A call that was answered twice offers its arguments twice.
  if (isStubbed(caller, call, field)) return { index }
  const write = (marker: string): string => argumentStubText(edit, made, source, marker, frame.locale)
  const stored = await storeEdit(frame, source, write, text => counter.count(text) < tokens)
  if (stored === 'no-saving') return { index }
  if (stored === 'erased') return { index, event: { type: 'texts-erased', ids: [], keys: [key] } }
  const { original, id = '', text = '' } = stored
  const event: ArgumentStubbed = {
    type: 'argument-stubbed',
    key,
    call,
    tool,
    field,
    strategy,
    original,
    text: id,
    keepLast: edit.keepLast ?? 0,
    tokens,
    tokensAfter: counter.count(text),
    ...reasonOf(edit),
  }
  return { index, event, slot: withArgumentStub(caller, event, text) }
}

/** A slot with the stored stubs of its calls that still hold. `resultsLeft` counts the results after it, its own included. */
export async function restoreArguments(frame: Frame, given: Slot, resultsLeft: number): Promise<Step<Slot>> {
  const { key, item } = given.known
  const events: EditUndone[] = []
  let slot = given
  for (const stub of frame.state.stubbedArguments.get(key) ?? []) {
    const call = item.callsMayChange && frame.may.repeatLossy ? item.calls?.[stub.call] : undefined
    const source = call && resultsLeft - stub.call > stub.keepLast ? argumentOf(call, stub.field) : undefined
    const text = source === undefined ? undefined : await loadEdit(frame, stub, () => source)
    if (text === undefined) events.push({ type: 'edit-undone', key: argumentKey(stub) })
    else slot = withArgumentStub(slot, stub, text)
  }
  return { value: slot, events }
}
