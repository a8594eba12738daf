import { findLevel } from './log-fields.js'
import { isErrorLine } from './log-line.js'
import { findTimestamp } from './timestamps.js'

/**
 * What an excerpt may take out of the lines that it keeps: `colours` are terminal escape codes, `timestamps` the time
 * that a CI runner puts before every line, `redraws` the earlier states of a progress bar, and `crlf` a final CR.
 */
export type Cleanup = 'colours' | 'timestamps' | 'redraws' | 'crlf'

export const CLEANUPS: readonly Cleanup[] = ['colours', 'timestamps', 'redraws', 'crlf']

const ESCAPE_CODE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,500}(?:\x07|\x1b\\)|[()][0-9A-B]|[78=>M])/g
export const RUNNER_TIME =
  /^\ufeff?(?:\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{7,9}Z|\[\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z\])(?: |(?=\r?$))/
const PROGRESS = /\d ?%|\d ?\/ ?\d|[█▏━#=]{3}|[⠀-⣿]|\d ?[kKMG]i?B|\.\.\. ?$|^\s*(?:[|/\\-]\s*)?$/

export function withoutColours(text: string): string {
  return text.includes('\x1b') ? text.replace(ESCAPE_CODE, '') : text
}

export function clean(line: string, cleanups: readonly Cleanup[]): string {
  let cleaned = cleanups.includes('colours') ? withoutColours(line) : line
  if (cleanups.includes('timestamps')) cleaned = cleaned.replace(RUNNER_TIME, '')
  if (cleanups.includes('crlf') && cleaned.endsWith('\r')) cleaned = cleaned.slice(0, -1)
  return cleanups.includes('redraws') ? lastDrawn(cleaned) : cleaned
}

/** Text before a carriage return goes only if it is progress: an overwritten message is still a message. */
function lastDrawn(line: string): string {
  if (!line.includes('\r')) return line
  const states = line.split('\r').filter(state => state.trim() !== '')
  return states.filter((state, i) => i === states.length - 1 || !isProgress(state)).join('\r')
}

function isProgress(state: string): boolean {
  if (!PROGRESS.test(state) || isErrorLine(state)) return false
  return findLevel(state) === undefined && (findTimestamp(state)?.index ?? Infinity) > 1
}
