import { LIMITS } from '../../base/limits.js'
import { withoutBom } from '../../base/text.js'

/**
 * A JSON value that loses nothing. A scalar is its own JSON text: numbers as they were spelt, strings in quotes and
 * with only the escapes that they need. Equal scalars are therefore equal strings.
 */
export type Json = string | Json[] | JsonObject
export type JsonObject = Map<string, Json>

const SCALAR = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y
const [QUOTE, COMMA, COLON, BACKSLASH] = [34, 44, 58, 92]
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [91, 93, 123, 125]

/** A key that needs no escapes, and the one that came after it last time. */
interface Key {
  readonly name: string
  next: Key | undefined
  /** The first key of the last object that stood under it. */
  inner: Key | undefined
}

/** Strict JSON, read from a position in a text. Codecs extend it with forms of their own. */
export class JsonReader {
  protected readonly text: string
  protected at = 0
  readonly #keys = new Map<string, Key>()
  #parent: Key = { name: '', next: undefined, inner: undefined }

  constructor(text: string) {
    this.text = text
  }

  /** The one value that the whole text holds. */
  document(): Json {
    const value = this.value(0)
    this.skipSpace()
    if (this.at < this.text.length) this.fail('text after the end of the value')
    return value
  }

  protected value(depth: number): Json {
    if (depth > LIMITS.jsonDepth) this.fail(`nesting deeper than ${LIMITS.jsonDepth} levels`)
    const code = this.skipSpace()
    if (code === QUOTE) return this.string()
    if (code === OPEN_OBJECT) return this.#object(depth)
    if (code === OPEN_ARRAY) return this.#array(depth)
    SCALAR.lastIndex = this.at
    if (!SCALAR.test(this.text)) this.fail('no value')
    const start = this.at
    this.at = SCALAR.lastIndex
    return this.text.slice(start, this.at)
  }

  protected string(): string {
    const start = this.at
    const { text } = this
    let escaped = false
    let at = start + 1
    for (let code = text.charCodeAt(at); code !== QUOTE; code = text.charCodeAt(++at)) {
      if (code === BACKSLASH) {
        escaped = true
        at++
      } else if (!(code >= 32)) this.fail(at < text.length ? 'a control character in a string' : 'an unfinished string')
    }
    this.at = at + 1
    const spelt = this.text.slice(start, this.at)
    return escaped ? JSON.stringify(JSON.parse(spelt)) : spelt
  }

  /** Moves past white space and returns the code of the character there. */
  protected skipSpace(): number {
    const { text } = this
    let { at } = this
    let code = text.charCodeAt(at)
    while (code === 32 || code === 10 || code === 13 || code === 9) code = text.charCodeAt(++at)
    this.at = at
    return code
  }

  protected fail(what: string): never {
    throw new SyntaxError(`${what} at character ${this.at}`)
  }

  #array(depth: number): Json[] {
    const items: Json[] = []
    this.at++
    if (this.#takes(CLOSE_ARRAY)) return items
    do items.push(this.value(depth + 1))
    while (this.#takes(COMMA))
    return this.#takes(CLOSE_ARRAY) ? items : this.fail('an unfinished array')
  }

  #object(depth: number): JsonObject {
    const members: JsonObject = new Map()
    this.at++
    if (this.#takes(CLOSE_OBJECT)) return members
    const parent = this.#parent
    let last: Key | undefined
    do {
      if (this.skipSpace() !== QUOTE) this.fail('no key')
      const start = this.at
      // Records repeat their keys in order. One that was foreseen is neither copied nor hashed again.
      const known = this.#foreseen(last ? last.next : parent.inner)
      const key = known?.name ?? stringValue(this.string())
      const current = known ?? (key.length + 2 === this.at - start ? this.#learn(key) : undefined)
      if (last) last.next = current
      else parent.inner = current
      last = current
      this.#parent = current ?? parent
      const size = members.size
      if (!this.#takes(COLON)) this.fail('no colon')
      // Parsers disagree on which of two values wins, so such a text has no values that we could promise to keep.
      if (members.set(key, this.value(depth + 1)).size === size) this.fail('a repeated key')
    } while (this.#takes(COMMA))
    this.#parent = parent
    return this.#takes(CLOSE_OBJECT) ? members : this.fail('an unfinished object')
  }

  #foreseen(key: Key | undefined): Key | undefined {
    const end = key && this.at + 1 + key.name.length
    if (!key || !end || this.text.charCodeAt(end) !== QUOTE || !this.text.startsWith(key.name, this.at + 1))
      return undefined
    this.at = end + 1
    return key
  }

  #learn(name: string): Key {
    const key = this.#keys.get(name) ?? { name, next: undefined, inner: undefined }
    this.#keys.set(name, key)
    return key
  }

  #takes(code: number): boolean {
    const start = this.at
    if (this.skipSpace() === code) this.at++
    else this.at = start
    return this.at > start
  }
}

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
  const source = withoutBom(text)
  const whole = unlessMalformed(() => new JsonReader(source).document())
  if (whole !== undefined) return { value: whole, isLines: false }
  const lines = source.split('\n').filter(line => !/^[ \t\r]*$/.test(line))
  const values = unlessMalformed(() => lines.map(line => new JsonReader(line).document()))
  return values && values.length > 0 ? { value: values, isLines: true } : undefined
}

const documents = new WeakMap<object, JsonDocument | undefined>()

/** Parses an input's text once for the strategies and the gate. None of them may change what it gives. */
export function jsonOf(input: { readonly text: string }): JsonDocument | undefined {
  if (!documents.has(input)) documents.set(input, parseJson(input.text))
  return documents.get(input)
}

export function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read()
  } catch (error) {
    if (error instanceof SyntaxError) return undefined
    throw error
  }
}
