import type { KeptLine } from '../../core/kit.js'
import { spansOfLongLine } from '../long-lines.js'
import type { LogLine } from './lines.js'

/** What stands before a record's time is worth a mark of its own from this length. */
const LONG_PREAMBLE = 32

/**
 * The parts of a line to show, if not all. Where room is short, a routine record goes without the ids before its time:
 * it stands for its kind, and its message is what counts.
 */
export function spansOf(line: LogLine, longestLine: number, isRoomShort: boolean): KeptLine['spans'] {
  const { text, ownTime, level, isError, records } = line
  if (records) return undefined
  if (text.length > longestLine || isError || !isRoomShort) return spansOfLongLine(text, longestLine, isError)
  const start = ownTime === undefined || level === undefined ? -1 : text.indexOf(ownTime)
  return start >= LONG_PREAMBLE && text.includes(` ${level} `, start) ? [[start, text.length]] : undefined
}

/** Text that costs as many tokens as the line will, with its marks and its remark. */
export function asShown(text: string, spans: KeptLine['spans'], note: string | undefined): string {
  const parts = spans?.map(([from, to]) => (from > 0 ? `[… ${from} chars]` : '') + text.slice(from, to))
  return `${parts?.join('') ?? text}${note ? ` [${note}]` : ''}\n`
}
