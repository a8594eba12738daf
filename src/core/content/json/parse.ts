import { LIMITS } from '../../base/limits.js'
import { withoutBom } from '../../base/text.js'
import { mostParts } from '../density.js'
import { type Json, JsonObject, Keys } from './object.js'

const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y
const PLAIN_STRING = /"[^"\\\x00-\x1f]*"/y
const [QUOTE, COMMA, COLON, BACKSLASH] = [34, 44, 58, 92]
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125]

/** 0 past the end. Once `charCodeAt` has been asked for that, V8 calls it slowly ever after. */
export const codeAt = (text: string, at: number): number => (at < text.length ? text.charCodeAt(at) : 0)

class TooManyKeys extends Error {}

/** Strict JSON, read from a position in a text. Codecs extend it with forms of their own. */
export class JsonReader {
  protected text: string
  protected at = 0
  readonly #noKeys = new Keys()
  #parent = this.#noKeys
  /** A key has needed escapes, so the text at hand may be another key that only looks like it. */
  #hasOddKey = false

  readonly #met = new Set<Keys>()
  readonly #mostKeys: number

  constructor(text: string, mostKeys = Infinity) {
    this.text = text
    this.#mostKeys = mostKeys
  }

  /** The one value that the whole text holds. */
  document(): Json {
    const value = this.value(0)
    this.skipSpace()
    if (this.at < this.text.length) this.fail('text after the end of the value')
    return value
  }

  /** The value of each line. The lines share their keys. */
  static lines(lines: readonly string[], mostKeys?: number): Json[] {
    const reader = new JsonReader('', mostKeys)
    return lines.map(line => {
      ;[reader.text, reader.at] = [line, 0]
      return reader.document()
    })
  }

  protected value(depth: number): Json {
    if (depth > LIMITS.jsonDepth) this.fail(`nesting deeper than ${LIMITS.jsonDepth} levels`)
    const code = this.skipSpace()
    if (code === QUOTE) return this.string()
    if (code === OPEN_OBJECT) return this.#object(depth)
    if (code === OPEN_ARRAY) return this.#array(depth)
    const { text, at: start } = this
    SCALAR.lastIndex = start
    if (!SCALAR.test(text)) this.fail('no value')
    this.at = SCALAR.lastIndex
    return code < 97 ? text.slice(start, this.at) : code === 110 ? 'null' : code === 116 ? 'true' : 'false'
  }

  protected string(): string {
    const start = this.at
    const { text } = this
    PLAIN_STRING.lastIndex = start
    if (PLAIN_STRING.test(text)) {
      this.at = PLAIN_STRING.lastIndex
      return text.slice(start, this.at)
    }
    let at = start + 1
    for (let code = codeAt(text, at); code !== QUOTE; code = codeAt(text, ++at)) {
      if (code === BACKSLASH) at++
      else if (code < 32) this.fail(at < text.length ? 'a control character in a string' : 'an unfinished string')
    }
    this.at = at + 1
    return JSON.stringify(JSON.parse(text.slice(start, this.at)))
  }

  /** Moves past white space and returns the code of the character there. */
  protected skipSpace(): number {
    const { text } = this
    let { at } = this
    let code = codeAt(text, at)
    while (code <= 32 && (code === 32 || code === 10 || code === 13 || code === 9)) code = codeAt(text, ++at)
    this.at = at
    return code
  }

  protected fail(what: string): never {
    throw new SyntaxError(`${what} at character ${this.at}`)
  }

  #array(depth: number): Json[] {
    this.at++
    if (this.#takes(CLOSE_ARRAY)) return []
    const items = [this.value(depth + 1)]
    while (this.#takes(COMMA)) items.push(this.value(depth + 1))
    return this.#takes(CLOSE_ARRAY) ? fitted(items) : this.fail('an unfinished array')
  }

  #object(depth: number): JsonObject {
    const members = new JsonObject(this.#noKeys)
    this.at++
    if (this.#takes(CLOSE_OBJECT)) return members
    const parent = this.#parent
    do {
      if (this.skipSpace() !== QUOTE) this.fail('no key')
      const { keys } = members
      // Records repeat their keys in order. One that was foreseen is neither copied nor hashed again.
      const grown = this.#foreseen((keys.size === 0 && parent.inner) || keys.next) ?? this.#key(keys)
      if (keys.size === 0) parent.inner = grown
      this.#parent = grown
      if (!this.#takes(COLON)) this.fail('no colon')
      members.append(grown, this.value(depth + 1))
    } while (this.#takes(COMMA))
    this.#parent = parent
    return this.#takes(CLOSE_OBJECT) ? members : this.fail('an unfinished object')
  }

  #foreseen(keys: Keys | undefined): Keys | undefined {
    if (!keys || this.#hasOddKey) return undefined
    const { text } = this
    const name = keys.last
    const start = this.at + 1
    if (codeAt(text, start + name.length) !== QUOTE) return undefined
    for (let nth = 0; nth < name.length; nth++)
      if (text.charCodeAt(start + nth) !== name.charCodeAt(nth)) return undefined
    this.at = start + name.length + 1
    return keys
  }

  #key(keys: Keys): Keys {
    const spelt = this.string()
    this.#hasOddKey ||= spelt.includes('\\')
    // Parsers disagree on which of two values wins, so such a text has no values that we could promise to keep.
    const grown = keys.with(stringValue(spelt)) ?? this.fail('a repeated key')
    if (this.#met.add(grown).size > this.#mostKeys) throw new TooManyKeys()
    return grown
  }

  #takes(code: number): boolean {
    const isThere = this.skipSpace() === code
    if (isThere) this.at++
    return isThere
  }
}

/** A list that has grown has room for many more items, which in a short one is most of its memory. */
export const fitted = (items: Json[]): Json[] => (items.length > 1 && items.length < 16 ? items.slice() : items)

/** The text of a string scalar. */
export function stringValue(scalar: string): string {
  return scalar.includes('\\') ? (JSON.parse(scalar) as string) : scalar.slice(1, -1)
}

export interface JsonDocument {
  /** For JSON Lines, the array of its lines. */
  readonly value: Json
  readonly isLines: boolean
}

/** Reads one JSON value, or JSON Lines. Returns nothing for anything else. */
function parseJson(text: string): JsonDocument | undefined {
  const mostKeys = mostParts(text, 'distinctKey')
  const source = withoutBom(text)
  const whole = unlessMalformed(() => new JsonReader(source, mostKeys).document())
  if (whole !== undefined) return { value: whole, isLines: false }
  const lines = source.split('\n').filter(line => !/^[ \t\r]*$/.test(line))
  const values = unlessMalformed(() => JsonReader.lines(lines, mostKeys))
  return values && values.length > 0 ? { value: values, isLines: true } : undefined
}

const documents = new WeakMap<object, JsonDocument | 'too-many-keys' | undefined>()

/** Parses an input's text once for the strategies and the gate. None of them may change what it gives. */
export function jsonOf(input: { readonly text: string }): JsonDocument | undefined {
  try {
    if (!documents.has(input)) documents.set(input, parseJson(input.text))
  } catch (error) {
    if (!(error instanceof TooManyKeys)) throw error
    documents.set(input, 'too-many-keys')
  }
  const document = documents.get(input)
  return typeof document === 'string' ? undefined : document
}

/** `jsonOf` gave up on it, for the memory that it would take. */
export function hasTooManyKeys(input: { readonly text: string }): boolean {
  return !jsonOf(input) && documents.get(input) === 'too-many-keys'
}

export function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (error instanceof SyntaxError) return undefined
    throw error
  }
}
