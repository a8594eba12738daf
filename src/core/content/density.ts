import type { ContentKind } from './classify.js'

/**
 * Each of these takes some hundred bytes while it is worked on. So many characters must a text have for each, so that the
 * work stays within 20 times its size. `npm run bench -- CORPUS heap` measures that.
 */
const LEAST_CHARS = { line: 4, logLine: 20, distinctMessage: 40, container: 16, distinctKey: 56 }
/** A shorter text may take the memory that one of this length may. */
const AFFORDED_CHARS = 2 ** 20

/** How many such parts a text may have. */
export function mostParts(text: string, part: keyof typeof LEAST_CHARS): number {
  return Math.max(AFFORDED_CHARS, text.length) / LEAST_CHARS[part]
}

function exceeds(text: string, signs: string, most: number): boolean {
  let left = most
  for (const sign of text.length > most ? signs : '')
    for (let at = text.indexOf(sign); at !== -1 && left >= 0; at = text.indexOf(sign, at + 1)) left--
  return left < 0
}

/** Whether a text has too many parts for its size. Without `content`, whether it has too many to be split into lines at all. */
export function isTooDense(text: string, content?: ContentKind): boolean {
  if (content === 'json') return exceeds(text, '{[', mostParts(text, 'container'))
  return exceeds(text, '\n', mostParts(text, content === 'log' ? 'logLine' : 'line'))
}
