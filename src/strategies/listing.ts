import type { Proposal, Strategy } from '../core/kit.js'
import { defineStrategy, encodeListing } from '../core/kit.js'

/** `grep -rn` and `find` output, grouped by path. */
export const listing: Strategy = defineStrategy({
  name: 'listing',
  phase: 'entry',
  priority: 180,
  propose: ({ content, text }): Proposal | undefined => (content === 'listing' ? encodeListing(text) : undefined),
})
