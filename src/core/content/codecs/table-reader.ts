import { LIMITS } from '../../base/limits.js'
import { type Json, JsonObject, Keys } from '../json/object.js'
import { codeAt, JsonReader, stringValue } from '../json/parse.js'
import { isObject, sizeOf } from '../json/value.js'
import {
  BELOW,
  ELIDED,
  INDENT,
  isLiteral,
  KEY_COLUMN,
  ONLY_ITEM,
  type Path,
  PREFIX_OPENING,
  PREFIX_VERB,
  SAME_AS,
  SAME_IN_EVERY_ROW,
  STRINGS,
  TABLE_HEAD,
} from './table-syntax.js'

interface Column {
  readonly path: Path
  /** As the start of a JSON string. */
  readonly prefix: string | undefined
  readonly ofStrings: boolean
}

/** The rows that a table has had so far, by their first cells. */
type EarlierRows = Map<string, JsonObject>

const BARE_KEY = /(?:(?! stands for |\(string\))[^.,:[\n])+/y
const BARE_CELL = /[^,\n]*/y
const PLAIN_CELL = /[^,"\\\x00-\x1f]*/y
const [LINE_FEED, QUOTE, COMMA, OPEN_LIST, OPEN_OBJECT, ELIDED_CODE] = [10, 34, 44, 91, 123, ELIDED.charCodeAt(0)]

/** Reads JSON in which an array of objects, or an object of objects, may be spelt as a table. */
export class TableReader extends JsonReader {
  /** In the first version of the form, `same as` is text like any other. */
  protected readonly readsRepeats: boolean = false
  protected readonly noKeys: Keys = new Keys()
  /** What each line of the innermost table starts with. */
  #indent = ''
  /** Characters that the text says once and the value holds again. */
  #repeated = 0
  #mayRepeat: boolean | undefined
  /** The last bare cell needs no escapes as a JSON string. */
  #wasPlain = true

  protected override value(depth: number): Json {
    const start = this.at
    const head = this.skipSpace() === 116 ? this.match(TABLE_HEAD) : undefined
    if (head) return this.#table(Number(head[1]), head[2] !== undefined, depth)
    this.at = start
    return this.spelt(depth)
  }

  /** A value that is no table, though it may hold one. */
  protected spelt(depth: number): Json {
    return super.value(depth)
  }

  #table(count: number, byKey: boolean, depth: number): Json {
    this.checkDepth(depth)
    this.expect(this.#indent)
    const shared = this.takes(SAME_IN_EVERY_ROW) ? this.#sharedMembers(depth) : undefined
    if (shared && count > 1) this.#repeat((sizeOf(shared) - 2) * (count - 1))
    const columns = this.#header(this.#prefixes(), byKey)
    for (const { path } of columns) this.checkDepth(depth + path.length)
    const rows: JsonObject[] = []
    const keyed = new JsonObject()
    const earlier: EarlierRows = new Map()
    const [rowStart, belowStart] = [`\n${this.#indent}`, `\n${this.#indent}${INDENT}`]
    while (rows.length < count) {
      this.expect(rowStart)
      const name = this.#hasRepeats() ? this.#firstCell() : undefined
      const row: JsonObject = shared ? shared.map(copy) : new JsonObject(this.noKeys)
      if (byKey) keyed.set(this.#rowKey(), row)
      for (let index = 0; index < columns.length; index++) {
        if ((byKey || index > 0) && codeAt(this.text, this.at++) !== COMMA) this.fail('no ","')
        const column = columns[index] as Column
        const cell = this.#repeatOf(column.path, earlier) ?? this.#cell(column, depth)
        if (cell === undefined) continue
        if (column.path.length === 1) this.#add(row, column.path[0] as string, cell)
        else this.#place(row, column.path, cell)
      }
      this.#linesBelow(row, belowStart, earlier, depth)
      rows.push(row)
      if (name !== undefined) earlier.set(name, row)
    }
    return byKey ? keyed : rows
  }

  #sharedMembers(depth: number): JsonObject {
    const shared = this.#indented(depth)
    this.expect(`\n${this.#indent}`)
    return isObject(shared) ? shared : this.fail('shared members that are no object')
  }

  #prefixes(): Map<string, string> {
    const prefixes = new Map<string, string>()
    while (this.takes(PREFIX_OPENING)) {
      const paths = this.#paths()
      this.expect(PREFIX_VERB)
      const prefix = JSON.stringify(this.match(BARE_CELL)?.[0] ?? '').slice(0, -1)
      for (const path of paths) prefixes.set(JSON.stringify(path), prefix)
      this.expect(`\n${this.#indent}`)
    }
    return prefixes
  }

  #header(prefixes: Map<string, string>, byKey: boolean): Column[] {
    if (byKey) this.expect(KEY_COLUMN)
    const columns: Column[] = []
    while ((!byKey && columns.length === 0) || this.takes(',')) {
      const path = this.#path()
      columns.push({
        path,
        prefix: prefixes.size > 0 ? prefixes.get(JSON.stringify(path)) : undefined,
        ofStrings: this.takes(STRINGS),
      })
    }
    return columns
  }

  #paths(): Path[] {
    const paths = [this.#path()]
    while (this.takes(',')) paths.push(this.#path())
    return paths
  }

  #path(): Path {
    const keys: Path[number][] = []
    do {
      const quoted = this.text[this.at] === '"'
      keys.push(quoted ? stringValue(this.string()) : (this.match(BARE_KEY)?.[0] ?? this.fail('no column name')))
      if (this.takes('[0]')) keys.push(ONLY_ITEM)
    } while (this.takes('.'))
    return keys.at(-1) === ONLY_ITEM ? this.fail('no column name') : keys
  }

  #hasRepeats(): boolean {
    this.#mayRepeat ??= this.readsRepeats && this.text.includes(SAME_AS)
    return this.#mayRepeat
  }

  /** Looks ahead at the text by which a later row may name this one. */
  #firstCell(): string {
    const start = this.at
    const cell = this.#bareCell()
    this.at = start
    return cell
  }

  #rowKey(): string {
    return this.text[this.at] === '"' ? this.#quotedCell() : this.#bareCell()
  }

  #cell({ path, prefix, ofStrings }: Column, depth: number): Json | undefined {
    const first = codeAt(this.text, this.at)
    if (first === OPEN_LIST || first === OPEN_OBJECT) return this.spelt(depth + path.length)
    if (first === QUOTE) return JSON.stringify(this.#quotedCell())
    const cell = this.#bareCell()
    if (cell === '' || cell === BELOW) return undefined
    if (first === ELIDED_CODE) {
      if (prefix === undefined) this.fail('no prefix')
      this.#repeat(prefix.length)
      return this.#wasPlain ? `${prefix}${cell.slice(1)}"` : prefix + JSON.stringify(cell.slice(1)).slice(1)
    }
    if (!ofStrings && isLiteral(cell)) return cell
    return this.#wasPlain ? `"${cell}"` : JSON.stringify(cell)
  }

  /** The value that `same as NAME` stands for, if that comes next. */
  #repeatOf(path: Path, earlier: EarlierRows): Json | undefined {
    if (codeAt(this.text, this.at) !== SAME_AS.charCodeAt(0) || !this.readsRepeats || !this.takes(SAME_AS))
      return undefined
    const value = valueAt(earlier.get(this.#bareCell()), path) ?? this.fail('a repeat of nothing')
    this.#repeat(sizeOf(value))
    return copy(value)
  }

  #bareCell(): string {
    const { text, at: start } = this
    PLAIN_CELL.lastIndex = start
    PLAIN_CELL.test(text)
    this.at = PLAIN_CELL.lastIndex
    const next = this.at < text.length ? text.charCodeAt(this.at) : COMMA
    this.#wasPlain = next === COMMA || next === LINE_FEED
    if (!this.#wasPlain) this.match(BARE_CELL)
    return text.slice(start, this.at)
  }

  #quotedCell(): string {
    const start = this.at + 1
    let end = this.text.indexOf('"', start)
    while (end !== -1 && this.text[end + 1] === '"') end = this.text.indexOf('"', end + 2)
    if (end === -1) this.fail('an unfinished cell')
    this.at = end + 1
    return this.text.slice(start, end).replaceAll('""', '"')
  }

  #linesBelow(row: JsonObject, lineStart: string, earlier: EarlierRows, depth: number): void {
    while (this.takes(lineStart)) {
      const path = this.#path()
      this.expect(': ')
      this.#place(row, path, this.#repeatOf(path, earlier) ?? this.#indented(depth + path.length - 1))
    }
  }

  #indented(depth: number): Json {
    const outer = this.#indent
    this.#indent += INDENT
    const value = this.value(depth + 1)
    this.#indent = outer
    return value
  }

  #place(row: JsonObject, path: Path, value: Json): void {
    let parent = row
    for (let index = 0; index < path.length - 1; index++) {
      const key = path[index] as string
      const inList = path[index + 1] === ONLY_ITEM
      // The columns of one nested object mostly stand side by side.
      const present = parent.size > 0 && parent.keys.last === key ? parent.values[parent.size - 1] : parent.get(key)
      const held = present ?? (inList ? [new JsonObject(this.noKeys)] : new JsonObject(this.noKeys))
      const child = inList && Array.isArray(held) ? held[0] : held
      if (!isObject(child)) this.fail('a column inside a value that is no object')
      if (!present) this.#add(parent, key, held)
      parent = child
      if (inList) index++
    }
    this.#add(parent, path[path.length - 1] as string, value)
  }

  #add(parent: JsonObject, key: string, value: Json): void {
    this.#repeat(key.length)
    parent.set(key, value)
  }

  /** A short text can stand for a huge value, but no rewrite stands for more than a result may hold. */
  #repeat(chars: number): void {
    this.#repeated += chars
    if (this.#repeated > LIMITS.resultChars) this.fail('more than any result holds')
  }

  protected checkDepth(depth: number): void {
    if (depth > LIMITS.jsonDepth) this.fail(`nesting deeper than ${LIMITS.jsonDepth} levels`)
  }

  protected match(pattern: RegExp): RegExpExecArray | undefined {
    pattern.lastIndex = this.at
    const match = pattern.exec(this.text)
    if (match) this.at = pattern.lastIndex
    return match ?? undefined
  }

  protected takes(word: string): boolean {
    const { text, at } = this
    for (let nth = 0; nth < word.length; nth++) if (codeAt(text, at + nth) !== word.charCodeAt(nth)) return false
    this.at += word.length
    return true
  }

  protected expect(word: string): void {
    if (!this.takes(word)) this.fail(`no ${JSON.stringify(word)}`)
  }
}

function valueAt(row: Json | undefined, path: Path): Json | undefined {
  let value = row
  for (const step of path) {
    if (step === ONLY_ITEM) value = Array.isArray(value) ? value[0] : undefined
    else value = isObject(value) ? value.get(step) : undefined
  }
  return value
}

/** Rows add their own members to shared objects, so each needs its own copy of those. */
function copy(value: Json): Json {
  return typeof value === 'string' ? value : value.map(copy)
}
