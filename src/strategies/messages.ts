import type { Piece, Proposal, Strategy } from '../core/kit.js'
import { defineStrategy, encodeMessages, readDiagnostics, wholeNumber, withoutColours } from '../core/kit.js'

const FEWEST_DIAGNOSTICS = 3
/** The share of a log's characters, in diagnostics and what they quote, that makes it a compiler's report. */
const REPORT_SHARE = 0.6
/** A report is worth this many characters, however little they save. */
const SHORT_FORM = 10_000
/** An exact form keeps colour codes, which are dear and hard to read. An excerpt takes them out. */
const COLOUR_SHARE = 0.05
/** What compilers print below a diagnostic: source, carets, advice, and the function or file that comes next. */
const QUOTATION = /^(?:\s|$|\d+ |In file included |\S+: In |\S+\.\w+\r?$)/

/** How much longer than a log's errors its form may be. */
const ERROR_MARGIN = 1.5

interface Sizes {
  count: number
  reportChars: number
  errorChars: number
}

/** Compiler and linter output with each message said once, and every place kept. */
export const messages: Strategy = defineStrategy({
  name: 'messages',
  phase: 'entry',
  priority: 185,
  options: {
    longestLog: wholeNumber(40_000, 'A log whose lossless form has more characters is left to `log-stats`.'),
  },
  propose({ content, lines, text }, { options }): Proposal | undefined {
    if (content === 'json' || content === 'diff') return undefined
    const sizes = measure(readDiagnostics(lines))
    if (sizes.count < FEWEST_DIAGNOSTICS) return undefined
    const form = encodeMessages(text)
    if (!form || content !== 'log') return form
    return form.text.length <= options.longestLog && rivalsExcerpt(form.text, text, sizes) ? form : undefined
  },
})

/** Whether an excerpt of the log would save too little more to be worth the places that it drops. */
function rivalsExcerpt(form: string, log: string, { reportChars, errorChars }: Sizes): boolean {
  if (withoutColours(form).length < form.length * (1 - COLOUR_SHARE)) return false
  // An excerpt keeps every error, so it is no shorter than they are.
  if (form.length <= errorChars * ERROR_MARGIN) return true
  return reportChars >= log.length * REPORT_SHARE && form.length <= Math.max(SHORT_FORM, log.length / 2)
}

function measure(pieces: readonly Piece[]): Sizes {
  const sizes = { count: 0, reportChars: 0, errorChars: 0 }
  let isInReport = false
  for (const piece of pieces) {
    if (typeof piece === 'string') {
      isInReport &&= QUOTATION.test(withoutColours(piece.slice(0, 200)))
      if (isInReport) sizes.reportChars += piece.length + 1
      continue
    }
    const chars = piece.lead.length + piece.message.length + 1
    isInReport = true
    sizes.count++
    sizes.reportChars += chars
    if (piece.isError) sizes.errorChars += chars
  }
  return sizes
}
