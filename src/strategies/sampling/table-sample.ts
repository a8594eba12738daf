import type { Proposal, Strategy } from '../../core/kit.js'
import { defineStrategy, say, wholeNumber } from '../../core/kit.js'
import { sampleWithErrors } from './with-errors.js'

const EDGE_LINES = 5

/** A table's header, its first and last rows, and rows at even steps between. */
export const tableSample: Strategy = defineStrategy({
  name: 'table-sample',
  phase: 'entry',
  priority: 140,
  policy: 'aggressive',
  options: { rows: wholeNumber(15, 'Rows to sample between the first and the last few.', 1) },
  propose({ content, lines, locale }, { options }): Proposal | undefined {
    if (content !== 'table' || lines.length < 2 * (options.rows + EDGE_LINES)) return undefined
    const step = Math.ceil(lines.length / options.rows)
    const keep = sampleWithErrors(
      lines,
      index => index < EDGE_LINES || index >= lines.length - EDGE_LINES || index % step === 0,
    )
    const statistics = say(
      locale,
      `a sample: ${keep.length} of ${lines.length} lines`,
      `抽样：${lines.length} 行中的 ${keep.length} 行`,
    )
    return { kind: 'excerpt', keep, statistics }
  },
})
