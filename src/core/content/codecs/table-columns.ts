import { type Json, JsonObject, type Keys } from '../json/object.js'
import { isObject, sameValues } from '../json/value.js'
import { ONLY_ITEM, type Path } from './table-syntax.js'

/** The values at one path of every row. A row without that path has none. */
export interface Column {
  readonly path: Path
  readonly values: readonly (Json | undefined)[]
  readonly filled: number
}

export interface Columns {
  /** What is the same in every row. */
  readonly shared: JsonObject
  readonly varying: Column[]
}

/** A reader loses count in a run of empty cells, so what fewer rows have goes on lines below them instead. */
export const LEAST_FILL = 0.34
/** Objects with fewer of their keys in common than this are maps or unrelated records, and make poor columns. */
const LEAST_DENSITY = 0.4
/** The same, for the rows themselves, which may be ragged. */
const LEAST_ROW_DENSITY = 0.2
/** A few rows may share a name, as a service and its deployment do. */
const LEAST_DISTINCT = 0.75

/** Returns nothing if the rows have too little in common to be a table. */
export function columnsOf(rows: readonly JsonObject[]): Columns | undefined {
  if (density(rows) < LEAST_ROW_DENSITY) return undefined
  const columns: Columns = { shared: new JsonObject(), varying: [] }
  addColumns(rows, [], columns.shared, columns.varying)
  // A reader finds a row by its id or name, so those lead.
  const named =
    columns.varying.some(namesTheRow) || columns.varying.every(isFlat) ? undefined : namingColumn(columns.varying)
  const leads = (column: Column): boolean => column === named || namesTheRow(column)
  return {
    shared: columns.shared,
    varying: [...columns.varying.filter(leads), ...columns.varying.filter(column => !leads(column))],
  }
}

function isFlat({ path, values }: Column): boolean {
  return path.length === 1 && values.every(value => typeof value !== 'object')
}

/** Nested records are named by keys like `metadata.name` or `InstanceId`, which may stand anywhere in a wide row. */
function namingColumn(columns: readonly Column[]): Column | undefined {
  for (const ending of [/(?:^|[_-])name$|Name$/, /(?:^|[_-])id$|I[dD]$/]) {
    const found = columns
      .filter(({ path }) => path.length <= 2 && ending.test(path.at(-1) as string))
      .sort((a, b) => a.path.length - b.path.length)
      .find(tellsRowsApart)
    if (found) return found
  }
  return undefined
}

function tellsRowsApart({ values }: Column): boolean {
  return values.every(value => typeof value === 'string') && new Set(values).size >= values.length * LEAST_DISTINCT
}

function namesTheRow({ path }: Column): boolean {
  return path.length === 1 && (path[0] as string).length <= 4 && /^(?:id|name)$/i.test(path[0] as string)
}

/** The share of cells that would be filled if each key were a column. */
function density(objects: readonly JsonObject[]): number {
  const keys = new Set<string>()
  let cells = 0
  let last: Keys | undefined
  for (const object of objects) {
    cells += object.size
    if (object.keys !== last) for (const key of object.keys.list()) keys.add(key)
    last = object.keys
  }
  return keys.size === 0 ? 0 : cells / (keys.size * objects.length)
}

function addColumns(
  rows: readonly (JsonObject | undefined)[],
  parent: Path,
  shared: JsonObject,
  varying: Column[],
): void {
  for (const [key, { values, filled }] of byKey(rows)) {
    const path = [...parent, key]
    const first = values[0]
    if (filled === rows.length && first !== undefined && values.every(value => sameValues(first, value))) {
      shared.set(key, first)
      continue
    }
    if (values.every(value => typeof value !== 'object')) {
      varying.push({ path, values, filled })
      continue
    }
    const inLists =
      !values.some(isObject) && values.some(onlyItem) && !values.some(value => Array.isArray(value) && value.length > 1)
    const nested = values.map(inLists ? onlyItem : filledObject)
    const objects = nested.filter(isObject)
    if (objects.length < Math.max(2, rows.length * LEAST_FILL) || !areRecords(objects)) {
      varying.push({ path, values, filled })
      continue
    }
    // Rows where the key holds something else, such as null, get a column for that beside the nested ones.
    const others = values.map((value, row) => (nested[row] ? undefined : value))
    if (filled > objects.length) varying.push({ path, values: others, filled: filled - objects.length })
    const sharedInside = new JsonObject()
    addColumns(nested, inLists ? [...path, ONLY_ITEM] : path, sharedInside, varying)
    if (sharedInside.size > 0) shared.set(key, inLists ? [sharedInside] : sharedInside)
  }
}

function onlyItem(value: Json | undefined): JsonObject | undefined {
  return Array.isArray(value) && value.length === 1 ? filledObject(value[0]) : undefined
}

function filledObject(value: Json | undefined): JsonObject | undefined {
  return isObject(value) && value.size > 0 ? value : undefined
}

/** Two or three maps with no key in common still reach the least density, so some key must also recur. */
function areRecords(objects: readonly JsonObject[]): boolean {
  const share = density(objects)
  return share >= LEAST_DENSITY && share * objects.length >= 1.5
}

type Cells = { readonly values: (Json | undefined)[]; filled: number }

function byKey(rows: readonly (JsonObject | undefined)[]): Map<string, Cells> {
  const columns = new Map<string, Cells>()
  const blank = rows.map((): Json | undefined => undefined)
  const columnOf = (key: string): Cells => {
    const column = columns.get(key) ?? { values: blank.slice(), filled: 0 }
    columns.set(key, column)
    return column
  }
  let [keys, own]: [Keys | undefined, Cells[]] = [undefined, []]
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index]
    if (!row) continue
    if (row.keys !== keys) own = row.keys.list().map(columnOf)
    keys = row.keys
    for (let place = 0; place < own.length; place++) {
      const column = own[place] as Cells
      column.values[index] = row.values[place]
      column.filled++
    }
  }
  return columns
}
