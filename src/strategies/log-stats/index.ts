import type { KeptLine, Proposal, Strategy } from '../../core/kit.js'
import { defineStrategy, tunable, wholeNumber } from '../../core/kit.js'
import { spansOfLongLine } from '../long-lines.js'
import { cleanupsFor, type LogLine, readLines } from './lines.js'
import { selectLines } from './select.js'
import { statistics } from './statistics.js'

/** A log as its head, its tail, every error, one example of each other kind of message, and exact counts. */
export const logStats: Strategy = defineStrategy({
  name: 'log-stats',
  phase: 'entry',
  priority: 170,
  options: {
    minChars: wholeNumber(1500, 'A shorter log stays whole: one recall would cost more than its excerpt saves.'),
    head: wholeNumber(4, 'Lines to keep from the start.'),
    tail: wholeNumber(6, 'Lines to keep from the end.'),
    around: tunable(wholeNumber(6, 'Plain lines to keep on each side of an error in the output of a command.'), 2),
    longestLine: wholeNumber(
      2000,
      'Characters past which a line is cut down to its start, its end and its hard facts.',
      100,
    ),
  },
  propose(input, { options }): Proposal | undefined {
    if (input.content !== 'log' || input.text.length < options.minChars) return undefined
    const cleanups = cleanupsFor(input.text, input.lines)
    const lines = readLines(input.lines, cleanups)
    const keep = [...selectLines(lines, options, input.locale)]
      .sort(([a], [b]) => a - b)
      .map(([index, note]): KeptLine => {
        const { text, isError } = lines[index] as LogLine
        const spans = spansOfLongLine(text, options.longestLine, isError)
        return { index, ...(note && { note }), ...(spans && { spans }) }
      })
    return { kind: 'excerpt', keep, cleanups, statistics: statistics(lines, input.partial, input.locale) }
  },
})
