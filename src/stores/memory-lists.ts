import { type AnchorList, matching } from '../core/contract/anchor-list.js'

/** Anchor lists that are read from their files, and whose edits stay in memory. */
export class MemoryLists {
  /** By path: whether each anchor that was edited is on the list. */
  readonly #edits = new Map<string | undefined, Map<string, boolean>>()

  over(file: AnchorList): AnchorList {
    const edits = this.#edits.get(file.path) ?? new Map<string, boolean>()
    this.#edits.set(file.path, edits)
    const edited = (saved: readonly string[]): string[] =>
      [...new Set([...saved, ...edits.keys()])].filter(anchor => edits.get(anchor) !== false)
    return {
      ...file,
      read: async () => edited(await file.read()),
      async add(anchor): Promise<boolean> {
        const isNew = !edited(await file.read()).includes(anchor)
        edits.set(anchor, true)
        return isNew
      },
      async remove(text): Promise<string[]> {
        const going = matching(edited(await file.read()), text)
        for (const anchor of going) edits.set(anchor, false)
        return going
      },
    }
  }
}
