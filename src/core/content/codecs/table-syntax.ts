import { stringValue } from '../json/parse.js'

// The words of the `json-table` forms, shared by their writer and their readers. docs/architecture.md describes them.

export const SAME_IN_EVERY_ROW = 'every row also has: '
/** Opens a cell whose start is the prefix of its column. */
export const ELIDED = '…'
/** A cell whose value stands on a line of its own under the row. */
export const BELOW = '↓'
/** Opens a value that is the same as in the row whose first cell follows. Not in `json-table/1`. */
export const SAME_AS = 'same as '
/** Heads the first column of a table that stands for an object. */
export const KEY_COLUMN = '(key)'
export const INDENT = '\t'
/** Follows the name of a column whose cells are all strings, however they look. */
export const STRINGS = '(string)'

/** In a path, the one item of a list of one. */
export const ONLY_ITEM = 0
export type Path = readonly (string | typeof ONLY_ITEM)[]

export const TABLE_HEAD = /table of (\d+) rows( by key)?\n/y
export const PREFIX_OPENING = `${ELIDED} in `
export const PREFIX_VERB = ' stands for '

export function tableHead(rows: number, byKey: boolean): string {
  return `table of ${rows} rows${byKey ? ' by key' : ''}`
}

/** A key needs quotes if it could be taken for a separator or for one of the format's own words. */
const BARE_KEY = /^(?![\s(…↓])(?!.* stands for|.*\(string\))[^.,:"[\\\x00-\x1f\p{Surrogate}]+(?<!\s)$/u

export function writePath(path: Path): string {
  let written = ''
  for (const step of path)
    written +=
      step === ONLY_ITEM
        ? '[0]'
        : (written && '.') + (/^\w+$/.test(step) || BARE_KEY.test(step) ? step : JSON.stringify(step))
  return written
}

const NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/

/** Whether a cell without quotes is something else than a string. */
export function isLiteral(cell: string): boolean {
  const first = cell.charCodeAt(0)
  return first <= 57 ? NUMBER.test(cell) : cell === 'true' || cell === 'false' || cell === 'null'
}

/** Also `007` and `+1`, which are no JSON numbers but would be read as numbers. */
export const LOOKS_LIKE_A_NUMBER = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/
const ODD_START = /^(?:$|[\s[{…↓]|(?:true|false|null)$)/
const UNFIT_FOR_A_CELL = /[\x00-\x1f\p{Surrogate}]/u

/** Most strings: they start with a letter or as a date does, and need no escape or quote. */
const PLAIN_STRING = /^"(?!true"|false"|null"|same as )(?:[A-Za-z\u4e00-\u9fff]|\d+[-/:.]\d+[-/:.])[^,\\]*(?<!\s)"$/

const DIGITS = /^"\d+"$/

/** A scalar as a CSV cell. Returns nothing for a string with line breaks or other control characters. */
export function writeScalarCell(scalar: string, amongStrings: boolean): string | undefined {
  if (scalar.charCodeAt(0) !== 34) return scalar
  if (PLAIN_STRING.test(scalar)) return scalar.slice(1, -1)
  if (amongStrings && DIGITS.test(scalar)) return scalar.slice(1, -1)
  const text = stringValue(scalar)
  if (text.length + 2 !== scalar.length && UNFIT_FOR_A_CELL.test(text)) return undefined
  const quoted =
    ODD_START.test(text) ||
    text.startsWith(SAME_AS) ||
    text.includes(',') ||
    text.includes('"') ||
    text.trimEnd() !== text ||
    (!amongStrings && LOOKS_LIKE_A_NUMBER.test(text))
  return quoted ? `"${text.replaceAll('"', '""')}"` : text
}
