import { writeWithTables } from '../core/content/codecs/table-writer.js'
import { documentIn, type Json } from '../core/content/json/parse.js'
import { minify } from '../core/content/json/value.js'
import type { Proposal } from '../core/contract/strategies/proposal.js'
import type { Strategy } from '../core/contract/strategies/strategy.js'
import { defineStrategy } from '../core/contract/strategies/strategy.js'

/** JSON and JSON Lines as CSV tables where that helps, and without white space where it does not. */
export const jsonCsv: Strategy = defineStrategy({
  name: 'json-csv',
  phase: 'entry',
  priority: 201,
  propose(input): Proposal | undefined {
    const { content, partial } = input
    const document = content === 'json' ? documentIn(input) : undefined
    // A window on a document may parse by chance; each line of JSON Lines is whole in itself.
    if (!document || (partial && !document.isLines)) return undefined
    const family = document.isLines ? 'jsonl' : 'json'
    const written = writeWithTables(document.value)
    if (written.includes('\n')) return { kind: 'same-values', codec: `${family}-table/1`, text: written }
    const plain = document.isLines ? (document.value as Json[]).map(line => minify(line)).join('\n') : written
    return { kind: 'same-values', codec: `${family}/1`, text: plain }
  },
})
