import type { Cleanup } from '../../core/kit.js'
import {
  clean,
  findHttpStatus,
  findLevel,
  findTimestamp,
  isErrorLine,
  isLogShaped,
  RUNNER_TIME,
  withoutColours,
  withoutTimes,
} from '../../core/kit.js'

export interface LogLine {
  /** The line as it would be shown. */
  readonly text: string
  /** `text` without its times. */
  readonly timeless: string
  /** The time that the line itself states. */
  readonly ownTime: string | undefined
  /** That, or else the time that a CI runner gave it. */
  readonly time: string | undefined
  readonly level: string | undefined
  readonly status: string | undefined
  readonly isError: boolean
  /** The records of a line that holds several, with a bare CR between them. It can be neither cut nor left out. */
  readonly records?: readonly LogLine[]
}

/** What `docker build`, `docker compose` and Jenkins put before each line of a program's output. */
const STREAM_PREFIX = /^(?:#\d+ \d+\.\d+ |[\w.-]+[-_]\d+ +\| |\d\d:\d\d:\d\d )/

/** A line as the program itself printed it. */
export function bodyOf(line: LogLine | undefined): string {
  return line?.text.replace(STREAM_PREFIX, '') ?? ''
}

/** A runner's time prefix is noise; a service's own time, which comes with a level, answers questions. */
export function cleanupsFor(text: string, lines: readonly string[]): Cleanup[] {
  const stamped = lines.filter(line => RUNNER_TIME.test(line))
  const isServiceTime = (): boolean => {
    const sample = stamped.slice(0, 200).map(line => withoutColours(line).replace(RUNNER_TIME, ''))
    return sample.filter(line => findLevel(line) && !findTimestamp(line)).length > sample.length * 0.8
  }
  const cleanups: Cleanup[] = []
  if (text.includes('\x1b')) cleanups.push('colours')
  if (stamped.length > lines.length / 2 && !isServiceTime()) cleanups.push('timestamps')
  if (/\r[^\n]/.test(text)) cleanups.push('redraws')
  if (text.includes('\r\n')) cleanups.push('crlf')
  return cleanups
}

export function readLines(lines: readonly string[], cleanups: readonly Cleanup[]): LogLine[] {
  const runnerTimes = cleanups.includes('timestamps')
  return lines.map(raw => {
    const runnerTime = runnerTimes ? RUNNER_TIME.exec(raw)?.[0].replace(/[\ufeff[\] ]/g, '') : undefined
    const line = readLine(clean(raw, cleanups), runnerTime)
    if (!line.text.includes('\r')) return line
    const records = line.text.split('\r').map(text => readLine(text, runnerTime))
    const isError = line.isError || records.some(record => record.isError)
    const telling = records.filter(record => record.isError || isLogShaped(record.text))
    return telling.length > (isError ? 0 : 1) ? { ...line, isError, records } : line
  })
}

function readLine(text: string, runnerTime: string | undefined): LogLine {
  const own = findTimestamp(text)
  const [level, status] = [findLevel(text), findHttpStatus(text)]
  return {
    text,
    timeless: own ? withoutTimes(text, own) : text,
    ownTime: own?.text,
    time: runnerTime ?? own?.text,
    level,
    status,
    isError: isErrorLine(text, level, status),
  }
}
