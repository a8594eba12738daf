import type { Gutter } from '../gutters.js'
import { gutterOf, guttersOf, spell } from '../gutters.js'

const SHORT_GUTTER = /^([1-9]\d{0,8})→/

/**
 * `lines/1`, a line for each line. A stretch of consecutive numbers keeps its first line as it was, which shows how
 * the host spells a gutter. Its last line, and those that `isNumbered` names, start with `N→`. The others are bare.
 */
export function thin(
  lines: readonly string[],
  isView: boolean,
  isNumbered: (number: number, index: number) => boolean,
): string[] {
  const gutters = guttersOf(lines, isView)
  return lines.map((line, index) => {
    const gutter = gutters[index]
    if (!gutter?.follows) return line
    const text = line.slice(gutter.length)
    const keeps = !gutters[index + 1]?.follows || isNumbered(gutter.number, index) || gutterOf(text) !== undefined
    return keeps ? `${gutter.number}→${text}` : text
  })
}

/** Lines between two numbers get theirs back if they are just as many as are missing. */
export function renumber(text: string): string {
  const lines = text.split('\n')
  let last: { style: Gutter; number: number; index: number } | undefined
  for (const [index, line] of lines.entries()) {
    const short = SHORT_GUTTER.exec(line)
    if (last && short && Number(short[1]) - last.number === index - last.index) {
      lines[index] = line.slice(short[0].length)
      for (let at = last.index + 1; at <= index; at++)
        lines[at] = spell(last.number + at - last.index, last.style) + lines[at]
      last = { style: last.style, number: Number(short[1]), index }
      continue
    }
    const style = gutterOf(line)
    if (style) last = { style, number: style.number, index }
  }
  return lines.join('\n')
}
