import type { Proposal, Strategy } from '../core/kit.js'
import { defineStrategy } from '../core/kit.js'

/** A pointer in place of a result that the model can already see. */
export const repeat: Strategy = defineStrategy({
  name: 'repeat',
  phase: 'entry',
  priority: 220,
  propose: ({ identicalTo }): Proposal | undefined =>
    identicalTo === undefined ? undefined : { kind: 'pointer', target: identicalTo },
})
