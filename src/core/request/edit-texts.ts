import { SHORTEST_ID, writeMarker } from '../base/marker.js'
import { shorten } from '../base/text.js'
import type { HistoryEdited } from '../contract/events/history.js'
import { unlessErased } from '../contract/storage.js'
import type { Frame } from './frame.js'
import { unlessFailing } from './frame.js'

export interface EditTexts {
  /** Archive id of what the edit hides. */
  readonly original: string
  /** The text in its place, if there is one, and the archive id of that. */
  readonly text: string | undefined
  readonly id: string | undefined
}

/** Archives what an edit hides, and then what `write` makes of its marker, if that `saves`. */
export async function storeEdit(
  { runtime: { archive }, locale, memo }: Frame,
  source: string,
  write: ((marker: string) => string) | undefined,
  saves: (text: string) => boolean,
): Promise<EditTexts | 'no-saving' | 'erased'> {
  const textFor = (id: string): string | undefined =>
    write?.(writeMarker({ id, bytes: Buffer.byteLength(source), locale, canRecall: true }))
  const draft = textFor('1a'.repeat(SHORTEST_ID / 2))
  if (draft !== undefined && !saves(draft)) return 'no-saving'
  const original = await unlessErased(archive.put(source))
  const text = original && textFor(original)
  const id = text && (await unlessErased(archive.put(text)))
  if (!original || (text && !id)) return 'erased'
  if (id !== undefined && text !== undefined) memo.texts.set(id, text)
  return { original, text, id }
}

/** The text of a stored edit. Puts its `source` back into the archive too, so that a marker is never repeated without it. */
export async function loadEdit(
  frame: Frame,
  { text: id, original }: Pick<HistoryEdited, 'text' | 'original'>,
  source: () => string,
): Promise<string | undefined> {
  const [{ archive }, { texts }] = [frame.runtime, frame.memo]
  if (id === undefined) return undefined
  const load = async (): Promise<void> => {
    const held = await archive.get(id)
    if (held.status === 'found' && (await unlessErased(archive.put(source(), original))) === original)
      texts.set(id, held.text)
  }
  if (!texts.has(id)) await unlessFailing(load(), frame)
  return texts.get(id)
}

const MOST_REASON_CHARS = 200

/** The gate does not look at a reason, so it may be anything. */
export function reasonOf({ reason }: { readonly reason?: unknown }): { reason?: string } {
  return typeof reason === 'string' && reason !== '' ? { reason: shorten(reason, MOST_REASON_CHARS) } : {}
}
