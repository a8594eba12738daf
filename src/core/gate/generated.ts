import { abridged } from '../base/text.js'
import { details } from '../content/hard-facts.js'
import { demand } from './rejection.js'

/** Rejects a text that holds a figure or an identifier which its source does not. */
export function checkGenerated(text: string, source: string): void {
  const claimed = details(text)
  if (claimed.length === 0) return
  const known = new Set(details(abridged(source)))
  const invented = claimed.filter(detail => !known.has(detail) && !standsIn(source, detail))
  demand(
    invented.length === 0,
    `it holds ${invented.length} figure(s) or identifier(s) that the source does not`,
    'Copy numbers and names as they stand there, and add no counts of your own',
  )
}

/** A part of a longer name counts, but 18 is not in 180, nor 5 in 2.5. */
function standsIn(source: string, detail: string): boolean {
  const before = /^\d/.test(detail) ? String.raw`(?<!\d\.?)` : ''
  const after = /\d$/.test(detail) ? String.raw`(?!\d|\.\d*[1-9])` : ''
  return new RegExp(before + detail.replaceAll('.', '\\.') + after).test(source)
}
