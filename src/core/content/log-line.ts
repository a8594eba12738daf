import { findTimestamp, HEADER_CHARS } from './timestamps.js'

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(pattern => pattern.source).join('|'))

const NAMES = 'trace|debug|verbose|info|notice|warning|warn|error|err|severe|fatal|critical|crit|alert|emerg|panic'
const TITLED = 'Trace|Debug|Verbose|Information|Info|Notice|Warning|Warn|Error|Fatal|Critical'
const CHINESE = '调试|信息|警告|错误|严重|致命|調試|資訊|錯誤|嚴重'
const LEVEL = new RegExp(
  [
    String.raw`(?<![\w/=.$-])(${NAMES.toUpperCase()}|FAILURE|DBG|INF|WRN|FTL)(?![\w/=-]|\.\w)`,
    String.raw`(?:[[<【]|\[\w+:|\b(?:level|lvl|severity)"?[=:] ?"?)(${NAMES}|${NAMES.toUpperCase()}|${TITLED}|${CHINESE})(?=[\]>】"\s]|$)`,
    String.raw`(?:\d[Z,\]]? +|\d\t)(${TITLED}|${CHINESE})(?= {2}|\t|[:：]| \[)`,
    String.raw`(?:^|\d[:)]:? |^npm |[\dZ]\t)(?:fatal )?(warning|warn|error|info|debug|${CHINESE})(?=[:：[\t]| [A-Z]+\d+:|(?<=^npm \w+) )`,
    String.raw`(?:^|\d\d )(${CHINESE}) `,
    String.raw`^(?:[\d :.-]{18,} )?([VDIWEF])(?:/\w|\d{4} \d|(?<=\d .) \S)`,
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
const ERROR_LEVEL = /^(?:ERR|SEVERE|FATAL|FTL|CRIT|ALERT|EMERG|PANIC|FAILURE|错误|严重|致命|錯誤|嚴重)/

/** The level in a line's header, in capitals. A level's name in the middle of a sentence is not one. */
export function findLevel(line: string): string | undefined {
  const match = LEVEL.exec(line.length > HEADER_CHARS ? line.slice(0, HEADER_CHARS) : line)
  if (!match) return undefined
  const inSentence = match[1] && /(?:^| )[A-Za-z]?[a-z]+ (?:\S+ )?[a-z]+ $|^BUILD $/.test(line.slice(0, match.index))
  if (inSentence) return undefined
  const name = match[1] ?? match[2] ?? match[3] ?? match[4] ?? match[5] ?? LEVEL_OF_LETTER[match[6] as string]
  return name?.toUpperCase()
}

const HTTP_STATUS =
  /(?:HTTP\/\d(?:\.\d)?"? |\bstatus(?:_?[cC]ode)?"?[=:] ?|\b(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) \/\S{0,2000} (?:-> )?|\d \| )([1-5]\d\d)(?![\w.])/

export function findHttpStatus(line: string): string | undefined {
  const match = HTTP_STATUS.exec(line)
  // A bare number between bars is a status only on a line about a request.
  return match && (!match[0].includes('|') || /\b(?:GET|POST|PUT|PATCH|DELETE|HEAD)\b/.test(line))
    ? match[1]
    : undefined
}

/** Says that something failed, whatever the line's level. */
const FAILURE = anyOf(
  /\b(?:[Ee]rror|ERROR)(?: ?:(?!:)|\]|\[\w+\]| [A-Z]+\d+:)|\w(?:Error|Exception)(?::(?!:)|$| \[\w+\]:)|\b[Ff]atal:|\bFAIL(?:ED|URES?)?\b/,
  /Traceback \(most recent|^\s*Exception(?: in thread|:)|\bpanic:| panicked at |Segmentation fault|(?:错误|錯誤|异常|異常)[:：]/,
)

/** Says that something failed, on a line that has no level to say otherwise. */
const FAILURE_WITHOUT_LEVEL = anyOf(
  /^\s*(?:not ok \d|[✕✗✖×❌●⨯] |[Ee]rror\b[^.-]|ERROR\b|E {3}|_{3,} .+ _{3,}$|_ \S+ _$|\d+\) \S.*:$)|\*\*\* |npm ERR!|\d:\d+ +error /,
  /(?:^\s*|[:\]] |\d\dZ? )(?:[Ff]ailed to|[Uu]nable to|[Cc]annot|[Cc]ould not) |\bfailed(?::| with| for|\.?$)|\b[1-9]\d* (?:failed|failing|errors?)\b/,
  /[Aa]ssertion.{0,200}fail|Permission denied|No such file|command not found|undefined reference|core dumped|Out of memory|\bKilled\b/,
  /(?:exit(?:ed with)? (?:code|status):?|returned) [1-9]|失败|失敗/,
)

/** A passed test or a step of a build. Its name may well speak of errors. The first group that matches is its kind. */
const ROUTINE = anyOf(
  /^\s*(PASS|ok|[✓✔√]|--- PASS|--- SKIP|=== (?:RUN|PAUSE|CONT|NAME)|SKIP|PASSED|SKIPPED|XFAIL)[\s:]/,
  / (ok|ignored|PASSED|SKIPPED|XFAIL|XPASS)\b(?<=(?:\.\.\.|::\S+) \w+)/,
  /^\s*(?:\[ *\d+(?:\/\d+|%)\] |\[INFO\] )?(Compiling|Checking|Download(?:ing|ed)|Building|Linking|Built target|Fetching|Collecting|Installing|Unpacking|Setting up|Preparing to unpack|Selecting previously|Requirement already satisfied|Using cached|copying|creating|adding|inflating:|go: downloading|Get(?=:\d))\b(?!.*(?:FAIL|ERROR|[Ff]ailed|[Ee]rror:))/,
)

export function routineKind(line: string): string | undefined {
  const match = ROUTINE.exec(line)
  return match ? (match[1] ?? match[2] ?? match[3]) : undefined
}

/** The one definition of an error line, shared by the strategies that keep them and the gate that checks. */
export function isErrorLine(
  line: string,
  level: string | undefined = findLevel(line),
  status: string | undefined = findHttpStatus(line),
): boolean {
  if (level !== undefined) return ERROR_LEVEL.test(level) || status?.[0] === '5' || FAILURE.test(line)
  return (status?.[0] === '5' || FAILURE.test(line) || FAILURE_WITHOUT_LEVEL.test(line)) && !routineKind(line)
}

export const STACK_FRAME = anyOf(
  /(?:^|\s)at \S.{0,500}(?:\)|:\d+|\d\])$|^\s*File ".*", line \d|^\s*Caused by:|^\s*\.\.\. \d+ (?:more|common frames)|^\s*Suppressed:/,
  /^goroutine \d+ \[|^\t\S+\.go:\d+|^created by |^\s*#\d+ +(?:0x|\/)|^\s*from \S+:\d+:in |^stack backtrace:|^\s+\d+: \S+::/,
)

const TOOL_OUTPUT = anyOf(
  /^\S+[:(]\d+(?:[:,]\d+)?\)?: ?(?:fatal error|error|warning|note|错误|警告|附注)|^\S+:\d+:\d+(?::| -) \w|^(?:error|warning)(?:\[\w+\])?: /,
  /^\s*(?:\d+ +)?\|(?: |$)|^ +--> \S+:\d|^In file included from |^\s+\d+:\d+ +(?:error|warning) |^make(?:\[\d+\])?: /,
  /^(?:\S*\/)?(?:gcc|g\+\+|cc|c\+\+|clang\+*|ld|ar|libtool:) .*-\w|^ {2}(?:CC|CXX|LD|AR) +\S+$|^checking .*\.\.\. |^-- \w.* - \w+$/,
  /^\s*\[ *\d+(?:\/\d+|%)\] |^#\d+ (?:\[|\d+\.\d+ |DONE|CACHED|sha256)|^Step \d+\/\d+ : |^> Task :|^##\[|^\[Pipeline\] /,
  /^\s*(?:FAIL(?:ED)?|--- FAIL|not ok|[✕✗✖●])[\s:]|^\S+\.py [.sFEx]+ *(?:\[ *\d+%\])?$|^E {3}|^\?\s+\S+\s+\[no test files\]/,
  /\d%.{0,200}\r.|\r.{0,200}\d%|^\s*\d+%[| ]|^Epoch \d/,
)

/** Whether a line looks as if a service, a build or a test runner printed it. */
export function isLogShaped(line: string): boolean {
  const time = findTimestamp(line)
  if (
    time &&
    isHeader(line.slice(0, time.index)) &&
    /[A-Za-z]{2}|[\u4e00-\u9fff]/.test(line.slice(time.index + time.text.length))
  ) {
    return true
  }
  if (/^\W{0,4}\w+\W/.test(line) && findLevel(line.slice(0, 24)) && !/^\s*\w+ ?=|[{;,]$/.test(line)) return true
  const start = line.slice(0, 1000)
  return TOOL_OUTPUT.test(start) || STACK_FRAME.test(start) || routineKind(start) !== undefined
}

/** Hosts, ids and levels may stand before a time; quotes, calls and file modes mean code, data or `ls`. */
function isHeader(before: string): boolean {
  return !/['"(]|^[-dl][rwx-]{9}| [a-z]+ [a-z]+ [a-z]+ /.test(before.replace(/^\w+="$/, ''))
}
