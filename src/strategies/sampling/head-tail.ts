import type { KeptLine, Proposal, Strategy } from '../../core/kit.js'
import { defineStrategy, isErrorLine, wholeNumber } from '../../core/kit.js'
import { spansOfLongLine } from '../long-lines.js'
import { sampleWithErrors } from './with-errors.js'

/** The start and the end of any long text that nothing better fits, with its error lines. */
export const headTail: Strategy = defineStrategy({
  name: 'head-tail',
  phase: 'entry',
  priority: 100,
  policy: 'aggressive',
  options: {
    headChars: wholeNumber(2500, 'Characters to keep from the start, in whole lines.', 100),
    tailChars: wholeNumber(1500, 'Characters to keep from the end, in whole lines.', 100),
  },
  propose({ content, lines, text }, { options: { headChars, tailChars } }): Proposal | undefined {
    // A diff must keep every change, and JSON that gets here is malformed or already as short as it can be.
    if (content === 'diff' || content === 'json') return undefined
    let offset = 0
    const atAnEnd = lines.map(line => {
      const start = offset
      offset += line.length + 1
      return start < headChars || offset > text.length - tailChars
    })
    const keep = sampleWithErrors(lines, index => atAnEnd[index] === true).map((index): KeptLine => {
      const line = lines[index] as string
      const spans = spansOfLongLine(line, headChars + tailChars, isErrorLine(line))
      return { index, ...(spans && { spans }) }
    })
    return { kind: 'excerpt', keep }
  },
})
