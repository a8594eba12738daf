import { tally } from '../base/groups.js'
import { RUNNER_TIME } from './cleanups.js'
import { findHttpStatus, findLevel } from './log-fields.js'
import { isDated, isToolOutput } from './log-line.js'
import { findTimestamp, instantOf, type Timestamp } from './timestamps.js'

/** `host program[pid]: ` after the time, as syslog writes it, or the pid alone. */
const PROGRAM_TAG = /^ (?:\S+ )?[A-Za-z][^\s[]{0,100}\[\d+\](?: \([^)]{1,100}\))?: |^ \S+ kernel: |^ \[\d+\] [A-Z]/
const SYSLOG_TIME = /^[A-Z][a-z]{2} [ \d]?\d \d\d:\d\d:\d\d$/
const FILE_MODE = /^\s*(?:\d+ +){0,2}[-dlbcps][-rwxsStT]{9}/

/** Whether a line has something that only a logger, a build or a test runner writes. A date is not enough. */
export function provesLog(line: string): boolean {
  if (isToolOutput(line) || RUNNER_TIME.test(line)) return true
  if (!isDated(line) || FILE_MODE.test(line)) return false
  const { text, index } = findTimestamp(line) as Timestamp
  const rest = line.slice(index + text.length)
  if (findLevel(line) !== undefined || findHttpStatus(line) !== undefined) return true
  // Only loggers put a comma before the milliseconds.
  if (/:\d\d,\d{3}$/.test(text) && rest.startsWith(' ')) return true
  const isBracketed = /^\[ *\d+\.\d+\]$/.test(text) || (line.slice(0, index) === '[' && rest.startsWith(']'))
  const isSyslog = PROGRAM_TAG.test(rest) || (SYSLOG_TIME.test(text) && index === 0 && /^ \S+ [A-Za-z]\S*: /.test(rest))
  return isBracketed || isSyslog || (index === 0 && !text.includes(' ') && isToolOutput(rest.slice(1)))
}

const LEAST_ROWS = 100
/** So many kinds of message, each said again and again, tell a log from the one kind of row of a query. */
const LEAST_KINDS = 3
const EPOCH = /(?<=^|[ \t|])1\d{9}(?:\d{3})?(?=[ \t|])/
const COMMIT = /^[*|\\/ ^]*(?:\S+[ |\t]+){0,4}(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,40}[ |\t]/
const FILE_NAME = /(?:[/\\][^\s/\\]*|\.[A-Za-z]\w{0,4})$/
const COLUMN_BREAK = /\t|\|| {2,}/

/**
 * Whether rows with a time and no level are a log all the same. A program says the same few sentences over and over,
 * with other figures in them. The rows of a listing, a history or a query do not.
 */
export function repeatsMessages(sample: readonly string[]): boolean {
  const rows = sample.flatMap(line => rowOf(line) ?? [])
  if (rows.length < Math.max(LEAST_ROWS, sample.length * 0.6) || isNewestFirst(rows)) return false
  const most = (pattern: RegExp): boolean => rows.filter(row => pattern.test(row.line)).length > rows.length * 0.7
  if (most(COMMIT) || most(FILE_NAME) || most(FILE_MODE)) return false
  const recurring = [...tally(rows.map(row => row.wording))].filter(([wording, count]) => count > 1 && wording !== '')
  if (recurring.reduce((sum, [, count]) => sum + count, 0) < rows.length * 0.6) return false
  const withFigures = recurring.filter(([wording]) => /[A-Za-z\u4e00-\u9fff][ :=]*\*/.test(wording))
  const forms = new Set(
    withFigures.map(([wording]) => wording.replace(/[^*]+/g, words => `${words.split(' ').length}`)),
  )
  if (forms.size >= LEAST_KINDS) return true
  const isSentence = (row: Row): boolean => !row.hasColumns && (row.wording.match(/\b[a-z]{2,}\b/g)?.length ?? 0) >= 3
  return withFigures.length > 0 && rows.filter(isSentence).length > rows.length * 0.7
}

interface Row {
  readonly line: string
  readonly instant: number
  /** The last column after the time, with `*` for each figure and name. Empty if it has no word. */
  readonly wording: string
  readonly hasColumns: boolean
}

function rowOf(line: string): Row | undefined {
  const epoch = EPOCH.exec(line.slice(0, 120))
  const time = isDated(line) ? findTimestamp(line) : epoch && { text: epoch[0], index: epoch.index }
  if (!time) return undefined
  const rest = line.slice(time.index + time.text.length).trim()
  const columns = rest.split(COLUMN_BREAK)
  const wording = (columns.at(-1) as string).replace(/[^\s:=]+/g, word => (/[\d/\\]/.test(word) ? '*' : word))
  return {
    line,
    instant: instantOf(time.text) ?? (/^\d+$/.test(time.text) ? Number(time.text) : Date.parse(time.text)),
    wording: /[A-Za-z]{2}|[\u4e00-\u9fff]/.test(wording) ? wording : '',
    hasColumns: columns.length > 1 || /^[,;]/.test(rest),
  }
}

/** Histories are printed backwards, and logs are not. */
function isNewestFirst(rows: readonly Row[]): boolean {
  return rows.filter((row, index) => row.instant < (rows[index - 1]?.instant ?? 0)).length > rows.length * 0.7
}
