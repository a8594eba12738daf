const CLOCK = String.raw`\d{1,2}:\d{1,2}:\d{1,2}(?:[.,:]\d{1,9})?(?: ?(?:[AP]M|[ap]m))?(?:Z|[+-]\d\d:?\d\d| [+-]\d{4}| UTC| GMT)?`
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

/** Every form above has one of these, and they are found several times faster. */
const MAY_HOLD_TIME = /\d:\d\d?:\d|\d\.\d\d[\d.]|^\d{6} \d/

/** How far into a line its header may reach. */
export const HEADER_CHARS = 160

export interface Timestamp {
  /** As the line spells it. */
  readonly text: string
  readonly index: number
}

const TIME_FIELD = new RegExp(String.raw`(?<=[\s{,]"?(?:time|ts|@?timestamp)"?[=:] ?"?)(?:${DATED})(?!\w|:\w)`)

/** The first time in a line's header, or else the one in its field for the time. */
export function findTimestamp(line: string): Timestamp | undefined {
  if (!MAY_HOLD_TIME.test(line)) return undefined
  const isLong = line.length > HEADER_CHARS
  // A time that starts in the header is read to its end.
  const first = ANY_TIME.exec(isLong ? line.slice(0, HEADER_CHARS + 50) : line)
  const match = first && first.index < HEADER_CHARS ? first : isLong ? TIME_FIELD.exec(line) : null
  return match ? { text: match[0], index: match.index } : undefined
}

const YEAR_FIRST =
  /^(\d{4})(?:\D(\d\d?)\D(\d\d?)|(\d\d)(\d\d))\D{1,3}(\d\d?)\D(\d\d?)\D(\d\d?)(?:([.,:])(\d+))? ?([AP]M)? ?(?:([+-])(\d\d):?(\d\d))?/i

/** Milliseconds by which times can be put in order. Nothing unless the year comes first: `03/04` is March or April. */
export function instantOf(time: string): number | undefined {
  const match = YEAR_FIRST.exec(time)
  if (!match) return undefined
  const at = (group: number): number => Number(match[group] ?? 0)
  const half = match[11]?.toUpperCase()
  const hour = half ? (at(6) % 12) + (half === 'PM' ? 12 : 0) : at(6)
  const zone = (match[12] === '-' ? -1 : 1) * (at(13) * 60 + at(14))
  // After a colon stands a count of milliseconds, not a fraction.
  const milliseconds = match[9] === ':' ? at(10) : Number(`0.${match[10] ?? 0}`) * 1000
  return Date.UTC(at(1), at(2) + at(4) - 1, at(3) + at(5), hour, at(7) - zone, at(8)) + milliseconds
}

/** The line without its own time and without any other date with a time. */
export function withoutTimes(line: string, own: Timestamp | undefined = findTimestamp(line)): string {
  if (!own) return line
  const rest = line.slice(own.index + own.text.length)
  return line.slice(0, own.index) + (/\d[:.]\d\d[:.]\d\d/.test(rest) ? rest.replace(EVERY_DATED_TIME, '') : rest)
}
