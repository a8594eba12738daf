import type { KeptLine, Proposal, Strategy } from '../../core/kit.js'
import { defineStrategy, mostParts, tunable, wholeNumber } from '../../core/kit.js'
import { type Fitted, fitToBudget } from './budget.js'
import { cleanupsFor, type LogLine, readLines } from './lines.js'
import { selectLines } from './select.js'
import { asShown, spansOf } from './spans.js'
import { statistics } from './statistics.js'

/** A log as its head, its tail, every error, one example of each other kind of message, and exact counts. */
export const logStats: Strategy = defineStrategy({
  name: 'log-stats',
  phase: 'entry',
  priority: 170,
  needs: ['tokens'],
  options: {
    budget: wholeNumber(
      19_000,
      'Tokens that an excerpt may take. Past them, the least important lines are left out and counted.',
      500,
    ),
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
  propose(input, { options, services }): Proposal | undefined {
    if (input.content !== 'log' || input.text.length < options.minChars) return undefined
    const cleanups = cleanupsFor(input.text, input.lines)
    const lines = readLines(input.lines, cleanups)
    const most = mostParts(input.text, 'distinctMessage')
    if (lines.length > most && new Set(lines.filter(line => line.isError).map(line => line.timeless)).size > most)
      return undefined
    const findings = selectLines(lines, options, input.locale)
    if (findings.errors.length + findings.examples.length > most) return undefined
    const spansAt = (index: number, isRoomShort: boolean): KeptLine['spans'] =>
      spansOf(lines[index] as LogLine, options.longestLine, isRoomShort)
    const fit = (isRoomShort: boolean): Fitted => {
      const costOf = (index: number): number => {
        const { text } = lines[index] as LogLine
        return services.tokens.count(asShown(text, spansAt(index, isRoomShort), findings.kept.get(index)))
      }
      return fitToBudget(lines, findings, { tokens: options.budget, around: options.around, costOf }, input.locale)
    }
    const roomy = fit(false)
    const isRoomShort = roomy.leftOut !== undefined
    const { kept, leftOut } = isRoomShort ? fit(true) : roomy
    const keep = [...kept]
      .sort(([a], [b]) => a - b)
      .map(([index, note]): KeptLine => {
        const spans = spansAt(index, isRoomShort)
        return { index, ...(note && { note }), ...(spans && { spans }) }
      })
    const counts = statistics(lines, input.partial, input.locale)
    return { kind: 'excerpt', keep, cleanups, statistics: leftOut ? `${counts} · ${leftOut}` : counts }
  },
})
