import type { Json, Proposal, Strategy } from '../../core/kit.js'
import { defineStrategy, jsonOf, minify, say, wholeNumber } from '../../core/kit.js'

const MOST_MEMBERS = 100
const LONGEST_SCALAR = 200

function shapeOf(value: Json, items: number): string {
  if (typeof value === 'string') return value.length > LONGEST_SCALAR ? '…' : value
  const size = Array.isArray(value) ? value.length : value.size
  const limit = Array.isArray(value) || size > MOST_MEMBERS ? items : size
  const first = value.slice(0, limit)
  const written = minify(first, child => shapeOf(child, items))
  return size > limit ? `${written.slice(0, -1)},…${written.slice(-1)}` : written
}

/** The keys of a very large JSON document, with the first items of each list. It outranks `json-csv` for those. */
export const jsonShape: Strategy = defineStrategy({
  name: 'json-shape',
  phase: 'entry',
  priority: 210,
  policy: 'aggressive',
  options: {
    minChars: wholeNumber(40_000, 'Smaller documents are left to json-csv, which loses nothing.'),
    items: wholeNumber(2, 'Items to show of each list.', 1),
  },
  propose(input, { options }): Proposal | undefined {
    const { content, text, partial, locale } = input
    const document = content === 'json' && !partial && text.length >= options.minChars ? jsonOf(input) : undefined
    const shape = document && shapeOf(document.value, options.items)
    if (!shape || shape.length > text.length / 4) return undefined
    return {
      kind: 'generated',
      text: `${say(locale, 'JSON shape; … = more left out', 'JSON 结构；…=其余略去')}\n${shape}`,
    }
  },
})
