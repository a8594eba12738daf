import { addTo } from '../../base/groups.js'
import type { Json, JsonObject } from '../json/object.js'
import { isObject, minify, sizeOf } from '../json/value.js'
import type { Notation } from './notation.js'
import { type Column, type Columns, columnsOf, LEAST_FILL } from './table-columns.js'
import { sharedPrefix } from './table-prefix.js'
import { type RowNames, repeatFinder, rowNames } from './table-repeats.js'
import {
  BELOW,
  ELIDED,
  INDENT,
  KEY_COLUMN,
  LOOKS_LIKE_A_NUMBER,
  PREFIX_OPENING,
  PREFIX_VERB,
  SAME_AS,
  SAME_IN_EVERY_ROW,
  STRINGS,
  tableHead,
  writePath,
  writeScalarCell,
} from './table-syntax.js'

/** Characters that a table must save to be worth its heading and the change of notation. */
const LEAST_SAVING = 80
const LONGEST_INLINE_VALUE = 200
const QUOTED_NUMBER = new RegExp(`^"${LOOKS_LIKE_A_NUMBER.source.slice(1, -1)}"$`)

/** What a text may use of the syntax, and what it has used. */
export interface Style {
  readonly notation: Notation
  readonly mayRepeat: boolean
  repeats: number
}

interface Table extends Columns {
  readonly size: number
  /** For an object of objects, its keys as cells. */
  readonly keys: readonly string[] | undefined
}

/** A column as it is written: for each row a cell, or else a value for a line below the row. */
interface WrittenColumn extends Column {
  readonly name: string
  readonly prefix: string | undefined
  readonly ofStrings: boolean
  readonly cells: readonly string[]
  readonly below: readonly (string | undefined)[]
  readonly inHeader: boolean
}

/** A value in which the arrays and maps that gain by it are tables. It has line breaks only if there is one. */
export function writeWithTables(value: Json, style: Style, indent = ''): string {
  return writeTable(value, style, indent) ?? writeMembers(value, style, indent)
}

function writeMembers(value: Json, style: Style, indent: string): string {
  const writeChild = (child: Json): string => {
    const table = typeof child === 'string' ? undefined : writeTable(child, style, indent)
    return table === undefined ? style.notation.write(child, writeChild) : `${table}\n${indent}`
  }
  return style.notation.write(value, writeChild)
}

function tableOf(value: Json): Table | undefined {
  // Most objects are records, which their first member shows without a copy of all.
  if (typeof value === 'string' || (isObject(value) && !isObject(value.values[0]))) return undefined
  const rows = Array.isArray(value) ? value : value.values.slice(0, value.size)
  if (rows.length < 2 || !rows.every(isObject)) return undefined
  if (isObject(value) && !areAlike(rows)) return undefined
  const keys = isObject(value) ? value.keys.list().map(keyCell) : undefined
  if (keys?.includes(undefined)) return undefined
  const columns = columnsOf(rows)
  if (!columns || (columns.varying.length === 0 && !keys)) return undefined
  return saving(columns, rows.length) >= LEAST_SAVING
    ? { shared: columns.shared, varying: columns.varying, size: rows.length, keys: keys as string[] }
    : undefined
}

/** A key is always text, so one that looks like a number needs no quotes. */
function keyCell(key: string): string | undefined {
  return writeScalarCell(JSON.stringify(key), true)
}

/** The members of an ordinary object may happen to be objects too. Those of a map have a key in common. */
function areAlike(rows: readonly JsonObject[]): boolean {
  return (rows[0] as JsonObject).keys.list().some(key => rows.every(row => row.get(key) !== undefined))
}

function saving({ shared, varying }: Columns, rows: number): number {
  const keysOnce = varying.reduce((sum, { path, filled }) => {
    const perRow = (path.at(-1) as string).length + 4
    return (
      sum +
      filled * perRow -
      (filled < rows * LEAST_FILL ? filled : 1) *
        path.reduce<number>((chars, step) => chars + String(step).length + 1, 3)
    )
  }, 0)
  return keysOnce + (shared.size === 0 ? 0 : sizeOf(shared) * (rows - 1) - SAME_IN_EVERY_ROW.length)
}

function writeTable(value: Json, style: Style, indent: string): string | undefined {
  const table = tableOf(value)
  if (!table) return undefined
  const { size, keys, shared } = table
  const deeper = indent + INDENT
  const written = writeColumns(table, style, deeper)
  const header = written.filter(column => column.inHeader)
  if (header.length === 0 && !keys) header.push(written[0] as WrittenColumn)
  const lines = [tableHead(size, keys !== undefined)]
  if (shared.size > 0) lines.push(SAME_IN_EVERY_ROW + writeMembers(shared, style, deeper))
  lines.push(
    ...prefixLines(header),
    [...(keys ? [KEY_COLUMN] : []), ...header.map(column => column.name + (column.ofStrings ? STRINGS : ''))].join(','),
  )
  const isShown = (column: WrittenColumn): boolean => column.inHeader || column === header[0]
  const linesBelow = written
    .filter(column => column.below.length > 0 || !isShown(column))
    .map(column => ({ name: column.name, values: isShown(column) ? column.below : allBelow(column, style) }))
  const columns = [...(keys ? [keys] : []), ...header.map(({ cells }) => cells)]
  for (let row = 0; row < size; row++) {
    let line = (columns[0] as string[])[row] as string
    for (let nth = 1; nth < columns.length; nth++) line += `,${(columns[nth] as string[])[row]}`
    lines.push(line)
    for (const { name, values } of linesBelow)
      if (values[row] !== undefined) lines.push(`${INDENT}${name}: ${values[row]}`)
  }
  return lines.join(`\n${indent}`)
}

function allBelow({ values, cells, below }: WrittenColumn, { notation }: Style): (string | undefined)[] {
  return values.map((value, row) => {
    if (value === undefined) return undefined
    const cell = cells[row] as string
    // Only a scalar is spelt one way in a cell and another on a line.
    return below[row] ?? (typeof value !== 'string' || cell.startsWith(SAME_AS) ? cell : notation.write(value, minify))
  })
}

function writeColumns({ keys, varying }: Table, style: Style, indent: string): WrittenColumn[] {
  const lead = keys ? undefined : writeColumn(varying[0] as Column, style, indent)
  const firstCells = keys ?? (lead?.inHeader ? lead.cells : [])
  let names: RowNames | undefined
  // Most tables have no value long enough to ask for them.
  const namesOnce = (): RowNames => (names ??= rowNames(firstCells))
  return varying.map((column, index) =>
    lead && index === 0 ? lead : writeColumn(column, style, indent, style.mayRepeat ? namesOnce : undefined),
  )
}

function writeColumn(column: Column, style: Style, indent: string, names?: () => RowNames): WrittenColumn {
  const { path, values, filled } = column
  const prefixed = sharedPrefix(column)
  const ofStrings = isDeclaredStrings(column)
  const below: (string | undefined)[] = []
  const repeatOf = names && repeatFinder(names)
  let inCells = filled
  const cells = values.map((value, row) => {
    if (value === undefined) return ''
    const rest = prefixed?.rests[row]
    if (rest !== undefined) return ELIDED + rest
    const text = typeof value === 'string' ? writeScalarCell(value, ofStrings) : writeWithTables(value, style, indent)
    const repeat = repeatOf?.(typeof value === 'string' ? value : (text as string), row)
    if (repeat !== undefined) {
      style.repeats++
      return repeat
    }
    if (
      text !== undefined &&
      (typeof value === 'string' || (text.length <= LONGEST_INLINE_VALUE && !text.includes('\n')))
    ) {
      return text
    }
    below[row] = text ?? (value as string)
    inCells--
    return BELOW
  })
  return {
    path,
    values,
    filled,
    name: writePath(path),
    prefix: prefixed?.prefix,
    ofStrings,
    cells,
    below,
    inHeader: inCells >= values.length * LEAST_FILL,
  }
}

/** Saying once that a column holds strings beats quoting many that look like numbers. */
function isDeclaredStrings({ values }: Column): boolean {
  if (!values.every(value => value === undefined || (typeof value === 'string' && value.startsWith('"')))) return false
  let numbers = 0
  return values.some(value => value && QUOTED_NUMBER.test(value as string) && ++numbers === 3)
}

function prefixLines(columns: readonly WrittenColumn[]): string[] {
  const names = new Map<string, string[]>()
  for (const { prefix, name } of columns) if (prefix) addTo(names, prefix, name)
  return [...names].map(([prefix, sharing]) => PREFIX_OPENING + sharing.join(',') + PREFIX_VERB + prefix)
}
