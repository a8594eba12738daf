import { GREP_MATCH } from '../classify.js'
import type { Json } from '../json/object.js'
import type { JsonDocument } from '../json/parse.js'
import { minify } from '../json/value.js'
import type { Codec } from './codecs.js'
import { groupMatches } from './group-matches.js'
import { groupPaths } from './group-paths.js'
import { ungroupMatches, ungroupPaths } from './listings.js'
import { BareNotation, JSON_NOTATION } from './notation.js'
import { type Style, writeWithTables } from './table-writer.js'

/** A text in one of the forms that `CODECS` reads. A strategy can propose it as it is. */
export interface Encoded {
  readonly kind: Codec['kind']
  readonly codec: string
  readonly text: string
}

/** A word without quotes saves about a third of a token, and so many pay for the legend that explains them. */
const LEAST_WORDS = 60
/** A text with no table stays JSON unless it has a word for every so many characters. */
const CHARS_PER_WORD = 200
/** In a longer table the legend counts for less than the time to write it all again. */
const LONGEST_TO_REWRITE = 20_000

/** JSON or JSON Lines as tables and without quotes where that helps, and without white space where it does not. */
export function encodeJson({ value, isLines }: JsonDocument): Encoded {
  const encoded = (form: string, text: string): Encoded => ({
    kind: 'same-values',
    codec: `${isLines ? 'jsonl' : 'json'}${form}`,
    text,
  })
  const notation = new BareNotation()
  const style: Style = { notation, mayRepeat: true, repeats: 0 }
  const text = writeWithTables(value, style)
  if (!text.includes('\n')) {
    if (isLines) return encoded('/1', (value as Json[]).map(line => minify(line)).join('\n'))
    const pays = notation.words >= Math.max(LEAST_WORDS, text.length / CHARS_PER_WORD)
    return pays ? encoded('/2', text) : encoded('/1', minify(value))
  }
  if (style.repeats > 0 || notation.words >= LEAST_WORDS) return encoded('-table/2', text)
  // Without an object or a list in it, the text is the same in both versions.
  if (notation.words === 0 && !/[{[]/.test(text)) return encoded('-table/1', text)
  if (text.length > LONGEST_TO_REWRITE) return encoded('-table/2', text)
  return encoded('-table/1', writeWithTables(value, { notation: JSON_NOTATION, mayRepeat: false, repeats: 0 }))
}

const MATCHES = { codec: 'grep/1', group: groupMatches, ungroup: ungroupMatches }
const PATHS = { codec: 'paths/1', group: groupPaths, ungroup: ungroupPaths }

/** Matches under their files, or paths under their folders. Nothing if that changes nothing, or would not decode. */
export function encodeListing(text: string): Encoded | undefined {
  const lines = text.split('\n')
  const { codec, group, ungroup } = lines.some(line => GREP_MATCH.test(line)) ? MATCHES : PATHS
  const grouped = group(lines).join('\n')
  // A stray line that looks like a grouped one makes the form ambiguous. That is the input's doing, not a fault.
  return grouped !== text && ungroup(grouped) === text ? { kind: 'exact', codec, text: grouped } : undefined
}
