import type { Proposal, Strategy } from '../core/kit.js'
import { defineStrategy, encodeJson, jsonOf } from '../core/kit.js'

/** JSON and JSON Lines as CSV tables where that helps, and without white space where it does not. */
export const jsonCsv: Strategy = defineStrategy({
  name: 'json-csv',
  phase: 'entry',
  priority: 201,
  propose(input): Proposal | undefined {
    const { content, partial } = input
    const document = content === 'json' ? jsonOf(input) : undefined
    // A window on a document may parse by chance; each line of JSON Lines is whole in itself.
    return document && (!partial || document.isLines) ? encodeJson(document) : undefined
  },
})
