import { withoutColours } from '../cleanups.js'
import { LINT_ROW } from './rule-column.js'

/** What a compiler or linter says about one place. */
export interface Diagnostic {
  /** The start of its line up to the position, such as `src/a.c:`. Empty if the line does not start with its file. */
  readonly file: string
  /** The start of its line up to the message: the place and the severity. */
  readonly lead: string
  /** The rest of the line, and the lines that go on with it. Quoted source is no part of it. */
  readonly message: string
  readonly isError: boolean
}

/** A line of the output, or the lines of one diagnostic. */
export type Piece = string | Diagnostic

const LONGEST_LEAD = 500
/** A file's extension, and a position as tsc and MSBuild, gcc and most others, Maven, or an older kotlinc write it. */
const POSITION =
  /(\.[A-Za-z][\w+]{0,11})(?:\(\d{1,7}(?:,\d{1,5}){0,3}\) ?: |:\d{1,7}(?::\d{1,7}){0,3}(?:: | - | )|:\[\d{1,7},\d{1,5}\] |: \(\d{1,7}, \d{1,5}\): )/
const TAG = /^(?:[ew]: |\[[\w:-]{1,30}\] |\d{1,4}>|vet: )/
const SEVERE_TAG = /^(?:[ew]: |\[(?:ERROR|WARNING)\] )/
const PATH = /^(?:file:\/{2,3})?(?:[A-Za-z]:)?[^:"'=\t]+$/
const SEVERITY = /^(?:fatal error|error|warning|note|info|remark)(?:: | (?=[A-Z]{1,10}\d))/
/** rustc and ruff put the place on the line below the message. */
const PLACE_BELOW = /^ {1,8}--> \S/
const LEAD_ABOVE = /^(?:(?:error|warning)(?:\[[\w-]{1,60}\])?:|[A-Z]{1,6}\d{1,5}) /
const ADVICE = /^(?: {1,8}= )?(?:help|note): /
const COLOUR = /\x1b\[[\d;]{0,30}[mK]/y

export function readDiagnostics(lines: readonly string[]): Piece[] {
  const pieces: Piece[] = []
  let hasBegun = false
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] as string
    const plain = withoutColours(line.slice(0, LONGEST_LEAD))
    const found = leadOf(plain, lines[index + 1] ?? '', hasBegun)
    if (!found) {
      pieces.push(line)
      continue
    }
    hasBegun = true
    const lead = line.slice(0, offsetIn(line, found.length))
    const said = [line.slice(lead.length)]
    // Only tsc explains in indented lines. Those of other compilers quote the source.
    if (/^TS\d/.test(plain.slice(found.length)))
      while (/^ {2,}[A-Z'"]/.test(lines[index + 1] ?? '')) said.push(lines[++index] as string)
    const file = plain.slice(0, found.fileLength)
    const isError = /^(?:e: |error|\[ERROR)|\berror:? *$/.test(plain.slice(0, found.length))
    pieces.push({ file: lead.startsWith(file) ? file : '', lead, message: said.join('\n'), isError })
  }
  return pieces
}

function leadOf(line: string, next: string, hasBegun: boolean): { length: number; fileLength: number } | undefined {
  const above = PLACE_BELOW.test(next) ? LEAD_ABOVE.exec(line) : null
  const bare = LINT_ROW.exec(line) ?? above ?? (hasBegun ? ADVICE.exec(line) : null)
  if (bare) return { length: bare[0].length, fileLength: 0 }
  const match = POSITION.exec(line)
  if (!match) return undefined
  const [pathEnd, end] = [match.index + (match[1] as string).length, match.index + match[0].length]
  const path = line.slice(0, pathEnd).trimStart().replace(TAG, '')
  if (!PATH.test(path)) return undefined
  const [position, rest] = [line.slice(pathEnd, end), line.slice(end)]
  const severity = SEVERITY.exec(rest)?.[0] ?? ''
  // With no severity, only a column and a sentence tell it from a match of grep or a line of a log.
  const isSentence = /^:\d+:\d+: $/.test(position) && !path.includes(' ') && /^[\p{L}'"`]/u.test(rest)
  if (!severity && !isSentence && !SEVERE_TAG.test(line)) return undefined
  return { length: end + severity.length, fileLength: pathEnd + position.search(/[\d([]/) }
}

/** Where the first `visible` characters end in a line that may have colours. */
function offsetIn(line: string, visible: number): number {
  let offset = 0
  for (let seen = 0; seen < visible && offset < line.length; ) {
    COLOUR.lastIndex = offset
    if (COLOUR.test(line)) offset = COLOUR.lastIndex
    else [offset, seen] = [offset + 1, seen + 1]
  }
  return offset
}
