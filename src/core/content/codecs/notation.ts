import type { Json } from '../json/object.js'
import { minify } from '../json/value.js'
import { LOOKS_LIKE_A_NUMBER } from './table-syntax.js'

/** How the values around tables and inside their cells are spelt. */
export interface Notation {
  /** `writeChild` spells the values inside a list or an object. */
  write(value: Json, writeChild: (child: Json) => string): string
}

export const JSON_NOTATION: Notation = { write: minify }

/** No space, bracket, comma, quote or `=`, so that a reader sees where a word ends. */
const WORD = /^[\p{L}\p{N}_./:@*+#$%&~^?-]+$/u

/** Also as other languages spell them: Kubernetes has the string "True". */
const LOOKS_LIKE_A_CONSTANT = /^(?:true|false|null|none|nan)$/i

/** Most words, which need none of the slower tests. */
const PLAIN_WORD = /^"(?!(?:true|false|null|none|nan)")[a-z][\w./:@-]*"$/i

/** A string that no reader could take for anything else without its quotes. */
function asWord(value: Json): string | undefined {
  if (typeof value !== 'string' || value.charCodeAt(0) !== 34) return undefined
  const text = value.slice(1, -1)
  if (PLAIN_WORD.test(value)) return text
  const isPlain = WORD.test(text) && !LOOKS_LIKE_A_NUMBER.test(text) && !LOOKS_LIKE_A_CONSTANT.test(text)
  return isPlain ? text : undefined
}

const endsInSpace = (text: string): boolean => text.charCodeAt(text.length - 1) <= 32

/** `{name=web verbs=[get list] ports=[80,443]}`. A space before a word costs no token, where `","` costs one. */
export class BareNotation implements Notation {
  /** Keys and strings that were written without their quotes. */
  words = 0
  /** Records repeat their keys. */
  readonly #keys = new Map<string, string>()

  write(value: Json, writeChild: (child: Json) => string): string {
    if (typeof value === 'string') return this.#scalar(value)
    if (Array.isArray(value)) {
      // Before a digit, a quote or a bracket a space saves nothing, and a comma is clearer.
      const items = value.map(item => writeChild(item))
      const areWords = value.every((item, nth) => typeof item === 'string' && item !== items[nth])
      return `[${items.length === 1 ? items[0] : items.join(areWords ? ' ' : ',')}]`
    }
    let members = ''
    let separator = ''
    value.forEach((member, key) => {
      const text = writeChild(member)
      members += `${separator}${this.#key(key)}=${text}`
      // A table ends in a line break, after which a space would look like a row's indented line.
      separator = typeof member !== 'string' && endsInSpace(text) ? '' : ' '
    })
    return `{${members}}`
  }

  #scalar(scalar: string): string {
    const word = asWord(scalar)
    if (word !== undefined) this.words++
    return word ?? scalar
  }

  #key(key: string): string {
    let written = this.#keys.get(key)
    if (written === undefined) {
      written = WORD.test(key) ? key : JSON.stringify(key)
      this.#keys.set(key, written)
    }
    if (written.length === key.length) this.words++
    return written
  }
}
