import { type Json, JsonObject } from '../json/object.js'
import { fitted, stringValue } from '../json/parse.js'
import { TableReader } from './table-reader.js'
import { isLiteral } from './table-syntax.js'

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
    return isLiteral(word) ? word : /[\\\x00-\x1f\ud800-\udfff]/.test(word) ? JSON.stringify(word) : `"${word}"`
  }

  #list(depth: number): Json[] {
    const items: Json[] = []
    this.at++
    while (!this.#closes(']')) {
      if (items.length > 0) this.takes(',')
      items.push(this.value(depth + 1))
    }
    return items.length === 1 ? [items[0] as Json] : fitted(items)
  }

  #object(depth: number): JsonObject {
    const members = new JsonObject(this.noKeys)
    this.at++
    while (!this.#closes('}')) {
      const key = this.text.charCodeAt(this.at) === QUOTE ? stringValue(this.string()) : this.#word()
      const grown = members.keys.with(key) ?? this.fail('a repeated key')
      this.expect('=')
      members.append(grown, this.value(depth + 1))
    }
    return members
  }

  #closes(bracket: string): boolean {
    this.skipSpace()
    return this.takes(bracket)
  }

  #word(): string {
    const start = this.at
    WORD.lastIndex = start
    if (!WORD.test(this.text)) this.fail('no value')
    this.at = WORD.lastIndex
    return this.text.slice(start, this.at)
  }
}
