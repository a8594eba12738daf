const CLOCK = String.raw`\d{1,2}:\d{1,2}:\d{1,2}(?:[.,:]\d{1,9})?(?: ?[AP]M)?(?:Z|[+-]\d\d:?\d\d| [+-]\d{4}| UTC| GMT)?`
const MONTH = '(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)'
const WEEKDAY = '(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?'

const DATED = [
  String.raw`\d{4}(?:[-/.]\d\d?[-/.]\d\d?|\d{4}|年\d\d?月\d\d?日)(?:[T _-]| - )?${CLOCK}`,
  String.raw`\d{4}-\d\d-\d\d-\d\d\.\d\d\.\d\d(?:\.\d+)?`,
  String.raw`${WEEKDAY}\d\d?[ /-]${MONTH}[ /-]\d{4}[ :]${CLOCK}`,
  String.raw`${WEEKDAY}${MONTH} {1,2}\d\d?(?:, \d{4})? ${CLOCK}(?: (?:19|20)\d\d\b)?`,
  String.raw`\d\d?[-/.]\d\d?(?:[-/.]\d{2,4})?,? ${CLOCK}`,
  String.raw`[IWEF]\d{4} ${CLOCK}`,
].join('|')

/** Forms that mean a time only at the start of a line: a compact date and time, uptime, seconds since 1970. */
const OPENING = String.raw`^(?:\d\d[01]\d[0-3]\d [0-2]\d[0-5]\d[0-5]\d\b|\[ *\d+\.\d{6}\]|1\d{9}\.\d{3,9}\b)`

// The guards on either side keep hardware addresses, `file:12:34:56` and dated file names from passing for times.
const ANY_TIME = new RegExp(String.raw`${OPENING}|(?<![\w:./-])(?:${DATED}|(?=\d\d:\d\d:\d\d)${CLOCK})(?!\w|:\w)`)
const EVERY_DATED_TIME = new RegExp(String.raw`(?<![\w:./-])(?:${DATED})(?!\w|:\w)`, 'g')

/** How far into a line its header may reach. */
export const HEADER_CHARS = 160

export interface Timestamp {
  /** As the line spells it. */
  readonly text: string
  readonly index: number
}

/** The first time in a line's header. */
export function findTimestamp(line: string): Timestamp | undefined {
  const match = ANY_TIME.exec(line.length > HEADER_CHARS ? line.slice(0, HEADER_CHARS) : line)
  return match ? { text: match[0], index: match.index } : undefined
}

/** The line without its own time and without any other date with a time. */
export function withoutTimes(line: string, own: Timestamp | undefined = findTimestamp(line)): string {
  if (!own) return line
  const rest = line.slice(own.index + own.text.length)
  return line.slice(0, own.index) + (/\d[:.]\d\d[:.]\d\d/.test(rest) ? rest.replace(EVERY_DATED_TIME, '') : rest)
}
