import type { Strategy } from '../core/kit.js'
import { defineComposer, tunable, wholeNumber } from '../core/kit.js'

/** A numbered view of a file with most of its numbers left out. */
export const lineNumbers: Strategy = defineComposer({
  name: 'line-numbers',
  priority: 20,
  options: { every: tunable(wholeNumber(5, 'A number stays on every so many lines.', 2), 10) },
  compose: ({ editsByLine, hasNumbers }, { options }) =>
    editsByLine || !hasNumbers ? undefined : { every: options.every },
})
