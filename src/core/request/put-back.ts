import { digestOf } from '../base/text.js'
import { argumentOf } from '../content/call-arguments.js'
import type { HistoryEdited } from '../contract/events/history.js'
import type { Archive } from '../contract/services.js'
import { unlessErased } from '../contract/storage.js'
import { sourceOfEdit, type View } from '../conversation/view.js'
import type { SessionState } from '../state/session-state.js'
import type { Frame } from './frame.js'
import type { Memo } from './memo.js'

/** A text that the archive should have, by its id, and how to get it without the archive. */
export type Copy = readonly [id: string, text: () => string | undefined]

/** The originals behind a request's markers, which its history holds, and `ours` that stand in their place. */
export function* copiesIn({ slots }: View, state: SessionState, ours: ReadonlyMap<string, string>): Generator<Copy> {
  const hiddenBy = ({ form, keys, original }: HistoryEdited): Copy => [
    original,
    (): string => {
      const hidden = new Set(keys)
      return sourceOfEdit(
        form,
        slots.filter(({ known }) => hidden.has(known.key)),
      )
    },
  ]
  for (const { known, decision } of slots) {
    if (decision?.type === 'result-rewritten') yield [decision.original, (): string | undefined => known.result?.text]
    const edit = state.edits.get(known.key)
    if (edit) yield hiddenBy(edit)
    for (const { original, call, field } of state.stubbedArguments.get(known.key) ?? []) {
      const made = known.item.calls?.[call]
      yield [original, (): string | undefined => made && argumentOf(made, field)]
    }
  }
  if (state.summary) yield hiddenBy(state.summary)
  for (const [id, text] of ours) yield [id, (): string => text]
}

/** Gives the text if the archive has it again. One that was erased stays so. */
export async function putBack([id, read]: Copy, archive: Archive): Promise<string | undefined> {
  const text = read()
  if (text === undefined || !digestOf(text).startsWith(id)) return undefined
  return (await unlessErased(archive.put(text, id))) === id ? text : undefined
}

/** Once a recall has found a text lost, others may be too, so the next request stores all that it has again. */
export async function putAllBack({ state, runtime, failure }: Frame, view: View, memo: Memo): Promise<void> {
  const { losses } = state
  if (failure || losses === memo.losses) return
  for (const copy of copiesIn(view, state, memo.texts)) await putBack(copy, runtime.archive)
  memo.losses = losses
}
