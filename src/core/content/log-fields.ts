import { HEADER_CHARS } from './timestamps.js'

const NAMES = 'trace|debug|verbose|info|notice|warning|warn|error|err|severe|fatal|critical|crit|alert|emerg|panic'
const TITLED = 'Trace|Debug|Verbose|Information|Info|Notice|Warning|Warn|Error|Fatal|Critical'
const CHINESE = '调试|信息|警告|错误|严重|致命|調試|資訊|錯誤|嚴重'
const ANY_CASE = `${NAMES}|${NAMES.toUpperCase()}|${TITLED}|${CHINESE}`
const LEVEL_FIELD = new RegExp(
  String.raw`(?<![\w?&-])(?:log_?)?(?:[Ll]evel(?:name)?|lvl|severity)"?[=:] ?"?(${ANY_CASE})(?=[\]}",;|\s]|$)`,
)
const LEVEL_IN_PLACE = new RegExp(
  [
    // TRACE before a path is a request's method.
    String.raw`(?<![\w/=.$-])(?!TRACE"? +"?(?:[/*]|https?:))(${NAMES.toUpperCase()}|FAILURE|DBG|INF|WRN|FTL|ERRO|FATA)(?![\w/=-]|\.\w)`,
    String.raw`(?:[[<【]|\[\w+:)(${ANY_CASE})(?=[\]>】"\s]|$)`,
    String.raw`(?:\d[Z,\]]? +|\d\t)(${TITLED}|${CHINESE})(?= {2}|\t|[:：]| \[)`,
    String.raw`(?:^|\d[:)]:? |^npm |[\dZ]\t)(?:fatal )?(warning|warn|error|info|debug|${CHINESE})(?=[:：[\t]| [A-Z]+\d+:|(?<=^npm \w+) )`,
    String.raw`(?:^|\d\d )(${CHINESE}) `,
    String.raw`^(?:[\d :.-]{18,} )?([VDIWEF])(?:/\w|\d{4} \d|(?<=\d .) \S)`,
    String.raw`^([ewEW]): \S`,
    String.raw`(?:^|\d\]? )\[([DIWEF])(?:\]| \d{4})`,
  ].join('|'),
)
const LEVEL_OF_LETTER: Record<string, string> = {
  V: 'VERBOSE',
  D: 'DEBUG',
  I: 'INFO',
  W: 'WARN',
  E: 'ERROR',
  F: 'FATAL',
}
const IN_SENTENCE = /(?:^| )[A-Za-z]?[a-z]+ (?:\S+ )?[a-z]+ $|^(?:\*\* )?BUILD $/
/** How far a level that is not a named field may stand from the start of its line. */
const LEVEL_CHARS = 2000

/** A line's level, in capitals. A level's name in the middle of a sentence, or in a quoted message, is not one. */
export function findLevel(line: string): string | undefined {
  const unquoted = withoutQuotedText(line)
  const field = LEVEL_FIELD.exec(unquoted)
  const level = field
    ? (levelInPlace(unquoted.slice(0, Math.min(field.index, HEADER_CHARS))) ?? field[1])
    : (levelInPlace(unquoted.slice(0, LEVEL_CHARS)) ?? (unquoted === line ? undefined : levelOfWrapped(line)))
  return level?.toUpperCase()
}

function levelInPlace(text: string): string | undefined {
  const match = LEVEL_IN_PLACE.exec(text)
  if (!match) return undefined
  if (match[1] && IN_SENTENCE.test(text.slice(Math.max(0, match.index - HEADER_CHARS), match.index))) return undefined
  const name = match.slice(1).find(group => group !== undefined) as string
  return LEVEL_OF_LETTER[name.toUpperCase()] ?? name
}

/** A collector puts another logger's whole line in a field of its own. */
function levelOfWrapped(line: string): string | undefined {
  const header = line.slice(0, HEADER_CHARS)
  const field = /\b(?:log|msg|message)"?[=:] ?"/.exec(header)
  return field ? levelInPlace(header.slice(field.index + field[0].length)) : undefined
}

/** Blanks each quoted text of several words, and keeps every offset. */
function withoutQuotedText(line: string): string {
  if (!line.includes('"')) return line
  const parts = line.replaceAll('\\"', "\\'").split('"')
  const isQuoted = (index: number): boolean => index % 2 === 1 && index < parts.length - 1
  return parts.map((part, index) => (isQuoted(index) && part.includes(' ') ? '_'.repeat(part.length) : part)).join('"')
}

const CODE = String.raw`(10[0-3]|20[0-8]|226|30[0-8]|4\d\d|5[0-3]\d|59\d)(?![\w./])`
const METHOD = String.raw`\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS|TRACE)\b`
const REQUEST = new RegExp(METHOD)
const AFTER_REQUEST = new RegExp(String.raw`HTTP/\d(?:\.\d)?"? ${CODE}`)
const AFTER_PATH = new RegExp(String.raw`${METHOD} /\S{0,2000} (?:-> )?${CODE}`)
const STATUS_FIELD = new RegExp(String.raw`(?<![\w?&/-]|&amp;)status(?:_?[cC]ode)?"?[=:] ?${CODE}`)
const BETWEEN_BARS = new RegExp(String.raw`\d \| ${CODE}`)
/** The columns of IIS, of a load balancer and of Squid. */
const IN_COLUMNS = new RegExp(String.raw` ${CODE} \d+ \d+ \d+\r?$| ${CODE} (?:\d{3}|-) \d+ \d+ "[A-Z]| TCP_\w+/${CODE}`)
const OF_A_PROCESS = /\b(?:[Ee]xit(?:ed|ing|s)?|signal|killed|terminated|child|[Pp]rocess|[Cc]ommand)\b/

/** The status of the reply that a line reports: not one in a URL's query, and not that of a process. */
export function findHttpStatus(line: string): string | undefined {
  const sure = AFTER_REQUEST.exec(line)
  if (sure) return sure[1]
  const field = line.includes('status') && (STATUS_FIELD.exec(withoutQuotedText(line)) ?? STATUS_FIELD.exec(line))
  if (field && (REQUEST.test(line) || /\bhttp/i.test(line) || !OF_A_PROCESS.test(line))) return field[1]
  if (!REQUEST.test(line)) return undefined
  const placed = AFTER_PATH.exec(line) ?? BETWEEN_BARS.exec(line) ?? IN_COLUMNS.exec(line)
  return placed?.slice(1).find(group => group !== undefined)
}
