import { InputError } from '../base/errors.js'
import { type Locale, say } from '../base/locale.js'
import { joinedRanges } from '../base/ranges.js'

/** A first and a last line number. */
export type Range = readonly [from: number, to: number]

const DASH = / ?(?:[-–—~:]|\.\.) ?/g
/** Models copy a range with what stands around it in an excerpt's gap. */
const SEPARATORS = /[ ,;，；、[\]…]+/
const RANGE = /^L?(\d+)(-L?(\d*))?$/
/** `[100, 120]` and `100,120` are how editors' tools and sed spell one range. */
const PAIR = /^[ […L]*(\d+) ?, ?L?(\d*)[ \]]*$/

/**
 * The parts of `within` that `lines` names, in order and with no line twice.
 *
 * @throws InputError if `lines` is malformed, or names no line of `within`.
 */
export function readRanges(lines: string, within: Range, locale: Locale): Range[] {
  const [first, last] = within
  const named = rangesIn(lines.replace(/\s+/g, ' '), last)
  const ranges = named.every(([from, to]) => from <= to)
    ? named.map(([from, to]): Range => [Math.max(from, first), Math.min(to, last)]).filter(([from, to]) => from <= to)
    : []
  if (ranges.length > 0) return joinedRanges(ranges, 1)
  const span = `"${first}-${last}"`
  throw new InputError(
    say(
      locale,
      `"lines" must be a line or a range within ${span}, or several with commas between.`,
      `"lines" 应为 ${span} 之内的行号或范围，多个用逗号分隔。`,
    ),
  )
}

/** What is no range comes back as NaN. */
function rangesIn(text: string, last: number): Range[] {
  const pair = PAIR.exec(text)
  if (pair && Number(pair[1]) <= Number(pair[2] || last)) return [[Number(pair[1]), Number(pair[2] || last)]]
  const parts = text.replace(DASH, '-').split(SEPARATORS).filter(Boolean)
  return parts.map(part => {
    const match = RANGE.exec(part)
    const from = Number(match?.[1])
    return [from, match?.[2] ? Number(match[3] || Math.max(from, last)) : from]
  })
}
