import { buildStep } from './build-steps.js'
import { findHttpStatus, findLevel } from './log-fields.js'
import { findTimestamp } from './timestamps.js'

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(pattern => pattern.source).join('|'))

const ERROR_LEVEL = /^(?:ERR|SEVERE|FATA|FTL|CRIT|ALERT|EMERG|PANIC|FAILURE|错误|严重|致命|錯誤|嚴重)/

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
  /(?:\.\.\. ?|status:? ')(?:error|fail)\b|^\s*(?:✘ |(?:fail|crit): |Failed \S+ \[)|\*\*\*(?:Failed|Exception|Timeout)|^Test [Cc]ase .{1,500} failed /,
  /(?:^|[:)] )(?:Fehler|[Ee]rreur|[Ee]rrore|[Ee]rro|[Ff]out|[Bb]łąd|[Оо]шибка|エラー|오류)(?: [A-Z]+\d+)? ?[:：]/,
)

/** A compiler or linter names a place. Go's give no word for an error, and others a letter or a code. */
const FINDING =
  /^(?:vet: )?((?:[A-Za-z]:)?[^\s:(]{1,400}\.[A-Za-z]\w{0,7})(?::\d+:\d+: |\(\d+,\d+\): |:\d+: (?=\[?[EF]\d*[:( ]|[A-Z]{4,}[: ]|\[\w+\] ))(?=\S)/
const MILD_FINDING = /^[[(]?(?:[Ww]arn|[Nn]ote|[Ii]nfo|[Hh]int|help|remark|style|In |required |附注|[WCRI](?:\d+|:))/

function isFailedFinding(line: string): boolean {
  const place = FINDING.exec(line)?.[0]
  return place !== undefined && !MILD_FINDING.test(line.slice(place.length))
}

/** The file that a compiler's or linter's line opens with. */
export function fileOfFinding(line: string): string | undefined {
  return /^(?:[a-z]: )?((?:[A-Za-z]:)?[^\s:(]{1,400}\.[A-Za-z]\w{0,7})[:(]\d/.exec(line)?.[1]
}

/** A passed test. Its name may well speak of errors. The first group that matches is its kind. */
const PASSED = anyOf(
  /^\s*(PASS|ok|[✓✔√]|--- PASS|--- SKIP|=== (?:RUN|PAUSE|CONT|NAME)|SKIP|PASSED|SKIPPED|XFAIL|\[ +OK \]|\[ RUN +\])[\s:]/,
  / (ok|ignored|PASSED|SKIPPED|XFAIL|XPASS)\b(?<=(?:\.\.\.|::\S{1,500}) \w+)/,
  /^Test [Cc]ase '[^']{1,500}' (passed|started)|^ +(Passed) \S.{0,500} \[[\d< ]+m?s\]$/,
)
const STEP =
  /^\s*(?:\[ *\d+(?:\/\d+|%)\] |\[INFO\] )?(Compiling|Checking|Download(?:ing|ed)|Building|Linking|Built target|Fetching|Collecting|Installing|Unpacking|Setting up|Preparing to unpack|Selecting previously|Requirement already satisfied|Using cached|copying|creating|adding|inflating:|go: downloading|Get(?=:\d))\b/
/** As words of their own: `error-chain v0.12` and `src/error.c` are names. */
const WENT_WRONG = anyOf(
  /FAIL|ERROR|[Ff]ailed|[Ee]rror:|No such file/,
  /[\s'"([](?:[Ee]rrors?|[Ff]ail(?:s|ure)?|[Ff]atal|denied|refused|[Tt]imed out|[Nn]ot [Ff]ound|Forbidden|Unauthorized|[Cc]annot|[Cc]ould not|[Uu]nable|[Aa]borted|Killed|mismatch|corrupt(?:ed)?)(?![\w/\\=<>-]|\.\w| v?\d+\.\d)/,
)

/** The kind of a step of a build that says nothing of a failure. */
export function stepKind(line: string): string | undefined {
  const kind = STEP.exec(line)?.[1] ?? buildStep(line)
  return kind !== undefined && !WENT_WRONG.test(line) ? kind : undefined
}

/** The kind of a passed test, or of a step that says nothing of a failure. */
export function routineKind(line: string): string | undefined {
  const passed = PASSED.exec(line)
  return passed ? passed.slice(1).find(group => group !== undefined) : stepKind(line)
}

/** The one definition of an error line, shared by the strategies that keep them and the gate that checks. */
export function isErrorLine(
  line: string,
  level: string | undefined = findLevel(line),
  status: string | undefined = findHttpStatus(line),
): boolean {
  if (level !== undefined) return ERROR_LEVEL.test(level) || status?.[0] === '5' || FAILURE.test(line)
  const failed = status?.[0] === '5' || FAILURE.test(line) || FAILURE_WITHOUT_LEVEL.test(line) || isFailedFinding(line)
  return failed && !routineKind(line)
}

export const STACK_FRAME = anyOf(
  /(?:^|\s)at [^\s\d].{0,500}(?:\)|:\d+|\d\])$|^\s*File ".*", line \d|^\s*Caused by:|^\s*\.\.\. \d+ (?:more|common frames)|^\s*Suppressed:/,
  /^goroutine \d+ \[|^\t\S+\.go:\d+|^created by |^\s*#\d+ +(?:0x|\/)|^\s*from \S+:\d+:in |^stack backtrace:|^\s+\d+: \S+::/,
)

const TOOL_OUTPUT = anyOf(
  /^\S+[:(]\d+(?:[:,]\d+)?\)?: ?(?:fatal error|error|warning|note|错误|警告|附注)|^(?!\d{4}-|\d\d:)\S+:\d+:\d+(?::| -) \w|^(?:error|warning)(?:\[\w+\])?: /,
  /^(?:\s*\d+ +|\s+)\|(?: |$)|^ +--> \S+:\d|^In file included from |^\s+\d+:\d+ +(?:error|warning) |^make(?:\[\d+\])?: /,
  /^(?:\S*\/)?(?:gcc|g\+\+|cc|c\+\+|clang\+*|ld|ar|libtool:) .*-\w|^ {2}(?:CC|CXX|LD|AR) +\S+$|^checking .*\.\.\. |^-- \w.* - \w+$/,
  /^\s*\[ *\d+(?:\/\d+|%)\] |^#\d+ (?:\[|\d+\.\d+ |DONE|CACHED|sha256)|^Step \d+\/\d+ : |^> Task :|^##\[|^\[Pipeline\] /,
  /^\s*(?:FAIL(?:ED)?|--- FAIL|not ok|[✕✗✖●])[\s:]|^\S+\.py [.sFEx]+ *(?:\[ *\d+%\])?$|^E {3}|^\?\s+\S+\s+\[no test files\]/,
  /\d%.{0,200}\r.|\r.{0,200}\d%|^\s*\d+%[| ]|^Epoch \d/,
)

/** Whether a line looks as if a service, a build or a test runner printed it. A dated row of a listing does too. */
export function isLogShaped(line: string): boolean {
  return isDated(line) || isToolOutput(line)
}

/** Whether words follow a time near the start of a line. */
export function isDated(line: string): boolean {
  const time = findTimestamp(line)
  if (!time || !isHeader(line.slice(0, time.index))) return false
  return /[A-Za-z]{2}|[\u4e00-\u9fff]/.test(line.slice(time.index + time.text.length))
}

/** Whether a line opens with a level, or has a form that compilers, build tools or test runners use. */
export function isToolOutput(line: string): boolean {
  if (/^\W{0,4}\w+\W/.test(line) && findLevel(line.slice(0, 24)) && !/^\s*\w+ ?=|[{;,]$/.test(line)) return true
  const start = line.slice(0, 1000)
  return TOOL_OUTPUT.test(start) || STACK_FRAME.test(start) || routineKind(start) !== undefined
}

/** Hosts, ids and levels may stand before a time; quotes, calls and file modes mean code, data or `ls`. */
function isHeader(before: string): boolean {
  return !/['"(]|^[-dl][rwx-]{9}| [a-z]+ [a-z]+ [a-z]+ /.test(before.replace(/^\w+="$/, ''))
}
