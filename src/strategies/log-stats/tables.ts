import { findTimestamp, routineKind } from '../../core/kit.js'
import type { Block } from './error-blocks.js'
import { bodyOf, type LogLine } from './lines.js'

const MEASUREMENT =
  /\b[Cc]over(?:age|ed)\b.{0,40}\d ?%|\d% (?:[Cc]over|of \d)|\d +[nµμum]?s\/(?:op|iter)\b|\d +ops\/[nµum]?s|\b(?:time|thrpt): +\[|^Benchmark\S+\s/
const FILE_MODE = /^\s*(?:\d+ +){0,2}[-dlbcps][-rwxsStT]{9}[.+@]? /
/** A time, a size or not, and a name, as `find -printf`, `stat` and `aws s3 ls` print them. */
const DATED_FILE =
  /^\d{4}-\d\d-\d\d[ T+][\d:.]{5,20}Z?(?: ?[+-]\d{4})?(?: +\d[\d.]*(?: ?\w{0,2}B| Bytes)? +\S+| +[^\s/]*\/\S+)$/
const COLUMN_BREAK = /[\t|│]| {2}/
const FIGURE_CELL = /^\s*[-+$]?\d[\d.,]* ?(?:%|[A-Za-zµμ]{1,3})?(?: \([\d.>]+\))?\s*$/
const LEAST_ROWS = 3

/** The tables and listings that a program printed into its log, each with its header. Every row is an answer. */
export function tablesIn(lines: readonly LogLine[]): Block[] {
  const tables: Block[] = []
  for (let from = 0; from < lines.length; from++) {
    let to = from
    while (to < lines.length && isRow(lines[to] as LogLine)) to++
    if (to - from >= LEAST_ROWS) tables.push({ from: Math.max(0, from - 1), to })
    else if (lines.slice(from, to).some(line => MEASUREMENT.test(bodyOf(line)))) tables.push({ from, to })
    from = to
  }
  return tables
}

function isRow(line: LogLine): boolean {
  const body = bodyOf(line)
  const time = line.ownTime === undefined ? undefined : findTimestamp(body)
  if (line.status !== undefined || (time && line.level !== undefined)) return false
  if (MEASUREMENT.test(body) || FILE_MODE.test(body)) return true
  if (DATED_FILE.test(body)) return true
  if (time || line.level !== undefined || !COLUMN_BREAK.test(body) || routineKind(body) !== undefined) return false
  const cells = body.split(COLUMN_BREAK).filter(cell => cell.trim() !== '')
  const figures = cells.filter(cell => FIGURE_CELL.test(cell))
  if (figures.length >= 2 || (cells.length >= 3 && figures.length > 0)) return true
  return (cells.length >= 2 && /^\s*[|│].*[|│]$/.test(body)) || (cells.length === 2 && /\d%$/.test(figures[0] ?? ''))
}
