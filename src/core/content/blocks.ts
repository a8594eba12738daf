import { addTo } from '../base/groups.js'

/** How a block is delimited. Both patterns are global, and the first group of each is the name that pairs them. */
export interface BlockSyntax {
  readonly opening: RegExp
  /** The character that ends the opening tag or line. */
  readonly headEnd: string
  readonly closing: RegExp
}

export interface Block {
  readonly opening: RegExpExecArray
  /** What stands between the opening's match and `headEnd`. */
  readonly head: string
  readonly body: string
  readonly whole: string
}

export const CLOSING_TAG: RegExp = /<\/([\w.-]+)>/g

/**
 * Replaces each block, from an opening to the first closing of its name. One pattern could say the same, but would
 * search the rest of the text again for every opening that is never closed.
 */
export function replaceBlocks(text: string, syntax: BlockSyntax, replace: (block: Block) => string): string {
  let closings: Map<string | undefined, RegExpExecArray[]> | undefined
  let [replaced, done, headEnd] = ['', 0, -1]
  for (const opening of text.matchAll(syntax.opening)) {
    if (opening.index < done) continue
    const headStart = opening.index + opening[0].length
    if (headEnd < headStart) headEnd = text.indexOf(syntax.headEnd, headStart)
    if (headEnd === -1) break
    closings ??= lastFirstByName(text, syntax.closing)
    const ahead = closings.get(opening[1]) ?? []
    while ((ahead.at(-1)?.index ?? Infinity) <= headEnd) ahead.pop()
    const closing = ahead.at(-1)
    if (!closing) continue
    const end = closing.index + closing[0].length
    const [head, body] = [text.slice(headStart, headEnd), text.slice(headEnd + 1, closing.index)]
    replaced +=
      text.slice(done, opening.index) + replace({ opening, head, body, whole: text.slice(opening.index, end) })
    done = end
  }
  return replaced + text.slice(done)
}

function lastFirstByName(text: string, pattern: RegExp): Map<string | undefined, RegExpExecArray[]> {
  const byName = new Map<string | undefined, RegExpExecArray[]>()
  for (const match of [...text.matchAll(pattern)].reverse()) addTo(byName, match[1], match)
  return byName
}
