import type { Proposal, Strategy } from '../core/kit.js'
import { defineStrategy, unchangedLines, wholeNumber, withoutColours } from '../core/kit.js'

/** A diff without its unchanged lines. */
export const diff: Strategy = defineStrategy({
  name: 'diff',
  phase: 'entry',
  priority: 190,
  policy: 'strict',
  options: { context: wholeNumber(0, 'Unchanged lines to keep on each side of a change.') },
  propose({ content, lines, text, partial }, { options }): Proposal | undefined {
    const unchanged = content === 'diff' ? unchangedLines(lines, partial) : undefined
    if (!unchanged?.size) return undefined
    const start = (index: number): string => withoutColours(lines[index] ?? '').charAt(0)
    const isNearChange = (index: number): boolean => {
      for (
        let near = Math.max(0, index - options.context);
        near <= index + options.context && near < lines.length;
        near++
      ) {
        if (start(near) === '+' || start(near) === '-') return true
      }
      return false
    }
    // "\ No newline at end of file" speaks of the line before it, and a lone empty line is cheaper than its gap.
    const isLoneBlank = (index: number): boolean =>
      lines[index]?.trim() === '' && !unchanged.has(index - 1) && !unchanged.has(index + 1)
    const keep = [...lines.keys()].filter(
      index => !unchanged.has(index) || start(index + 1) === '\\' || isLoneBlank(index) || isNearChange(index),
    )
    // Escape codes in an uncoloured diff are part of the change.
    const isColoured = /^\x1b\[[\d;]*m@@ /m.test(text)
    return { kind: 'excerpt', keep, gaps: 'count', cleanups: isColoured ? ['colours'] : [] }
  },
})
