import { type Json, type JsonObject, stringValue } from '../json/parse.js'
import { TableReader } from './table-reader.js'
import { LITERAL } from './table-syntax.js'

const WORD = /[^\s"{}[\],=]+/y
const [QUOTE, OPEN_LIST, OPEN_OBJECT] = [34, 91, 123]

/** Reads `json/2` and `json-table/2`: values in the bare notation, and cells that repeat an earlier row's. */
export class BareReader extends TableReader {
  protected override readonly readsRepeats = true

  protected override spelt(depth: number): Json {
    this.checkDepth(depth)
    const code = this.skipSpace()
    if (code === QUOTE) return this.string()
    if (code === OPEN_LIST) return this.#list(depth)
    if (code === OPEN_OBJECT) return this.#object(depth)
    const word = this.#word()
    return LITERAL.test(word) ? word : JSON.stringify(word)
  }

  #list(depth: number): Json[] {
    const items: Json[] = []
    this.at++
    while (!this.#closes(']')) {
      if (items.length > 0) this.takes(',')
      items.push(this.value(depth + 1))
    }
    return items
  }

  #object(depth: number): JsonObject {
    const members: JsonObject = new Map()
    this.at++
    while (!this.#closes('}')) {
      const key = this.text.charCodeAt(this.at) === QUOTE ? stringValue(this.string()) : this.#word()
      if (members.has(key)) this.fail('a repeated key')
      this.expect('=')
      members.set(key, this.value(depth + 1))
    }
    return members
  }

  #closes(bracket: string): boolean {
    this.skipSpace()
    return this.takes(bracket)
  }

  #word(): string {
    return this.match(WORD)?.[0] ?? this.fail('no value')
  }
}
