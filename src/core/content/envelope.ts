import { countLineFeeds } from '../base/text.js'
import { stripGutters } from './gutters.js'
import { escaped, quotedOutput } from './quoted.js'
import type { Lines } from './split.js'

/** What goes back around any rewrite of a result's body, so that exit status survives. */
export interface Wrapping {
  readonly head: string
  readonly tail: string
  /** The body stands in a JSON string, which `head` opens and `tail` closes. */
  readonly quoted: boolean
}

/** A tool result taken apart. */
export interface Envelope extends Wrapping {
  readonly body: string
  /** The body with its gutters. */
  readonly written: string
  /** The lines of the body with which the host parts standard output from standard error. */
  readonly seams: readonly Lines[]
  /** The number of the body's first line: from its gutter if it had one, else its place in the whole result. */
  readonly firstLine: number
  readonly numbered: boolean
  /** The host cut or windowed the body. */
  readonly partial: boolean
  /** The file or the command that the wrapping names. */
  readonly path: string | undefined
  readonly command: string | undefined
}

/** What hosts put before a result. Each is tried at the start of what is left. A lookahead rules a line out in one pass. */
const OPENINGS: readonly RegExp[] = [
  /<path>(?<path>[^\n]*)<\/path>\n<type>file<\/type>\n<content>\n?/y,
  /<(?:content|output|stdout|result)>\r?\n/y,
  /Here's the (?:result of running `cat -n` on|content of) (?=[^\n]*:\n)(?<path>[^\n]+?)(?: with line numbers[^\n]*)?:\n/y,
  /The file (?=[^\n]*\n)(?<path>[^\n]+?) has been (?:edited|updated)\. Here's the result of running `cat -n`[^\n]*\n/y,
  /\[File: (?<path>[^\n]+) \(\d+ lines total\)\]\n(?:\(\d+ more lines above\)\n)?/y,
  /Ran (?:allowlisted )?command: `(?<command>[^\n]*)`\n+/y,
  /Ran (?:allowlisted )?command:\n```bash\n(?<command>[\s\S]{0,20000}?)\n```\n+/y,
  /(?:Executed code block\.|Result:|(?:Command|Execution) (?:timed out|interrupted|killed)[^\n]*)\n+/y,
  /(?:(?:Error: )?Exit code:? -?\d+|Process exited with code -?\d+|Wall time: [^\n]*|Chunk ID: \w+)\n/y,
  /\.\.\.output truncated\.\.\.\n\nFull output saved to: [^\n]*\n\n/y,
  /Script (?:completed|failed)\n|Wall time [\d.]+ seconds\n|Warning: truncated output \(original token count: \d+\)\n/y,
  /(?:Original token count: \d+|Total output lines: \d+|Output:|\[Below is the output of the previous command\.\])\n/y,
]

/** What hosts put after a result, a line each. */
const CLOSING = new RegExp(
  `^(?:${[
    /<\/(?:content|output|stdout|result)>/,
    /\[(?:exit code|timed out after|killed by signal|sandbox|output truncated|Showing lines)\b.*\]/,
    /\[(?:The command|Command finished|Current working directory|Python interpreter)\b.*\]/,
    /\((?:End of file|Showing lines|Output capped|Omitted \d|Results are truncated|Open file:|Current directory:).*\)/,
    /\(\d+ more lines below\)|\.\.\. \(\d+ more lines.*\)|bash-\$/,
    /(?:Return code:|Exit code:?|Command exited with code|Process exited with code) -?\d+/,
    /Process interrupted(?: \(return code: -?\d+\))?/,
    /Command (?:aborted|timed out after [\d.]+ seconds)|\[(?:Showing last|\d+ more lines in file)\b.*\]/,
    /<\/?shell_metadata>|shell tool terminated command after exceeding timeout .*|User aborted the command/,
    /Shell cwd was reset to .*|Review the changes and make sure .*/,
  ]
    .map(pattern => pattern.source)
    .join('|')})\\r?$`,
)

const CUT_NOTICE = /truncated|Showing (?:lines|last)|Output capped|Omitted \d|more lines|Total output lines/
const CUT_INSIDE =
  /\(line truncated to \d|<response clipped>|(?:\.\.\.|…) ?[[(]?\d+ \w+ truncated|\[\.\.\. [\w ]+ (?:truncated|pruned)|^<persisted-output>/
const CUT_LINE =
  /^(?:[[(<]|\.\.\.|…)[^\n]{0,40}?(?:(?:output|lines?|char(?:acter)?s|tokens|bytes) (?:\w+ )?(?:truncated|omitted|elided)|(?:omitted|truncated|skipped) \d+ (?:of \d+ )?(?:line|char|token|byte))/im
/** A stream that is shorter stays in the wrapping. */
const LEAST_STREAM_CHARS = 600

/** The line with which a host says that it has left something out. */
export function isCutLine(line: string): boolean {
  return line.length < 400 && CUT_LINE.test(line)
}

/** A rewrite of the body, inside the wrapping. */
export function wrap({ head, tail, quoted }: Wrapping, inner: string): string {
  return head + (quoted ? escaped(inner) : inner) + tail
}

/** The wrapping that a reader of the rewrite finds after it. A JSON string shows by itself where it ends. */
export function innerTail({ tail, quoted }: Wrapping): string {
  return quoted ? '' : tail
}

interface Span {
  readonly from: number
  readonly to: number
}

/** Where the body lies, and within it what stands between two streams. */
type Streams = Span & { readonly seam?: Span; readonly path?: string }

/** `isRead` says that a file-reading tool made the text, so that leading numbers are a gutter and not data. */
export function peel(text: string, isRead = false): Envelope {
  const opening = skipOpenings(text)
  const inner = { from: opening.end, to: Math.max(opening.end, startOfClosings(text)) }
  const fenced = insideFences(text, inner, opening.end > 0)
  const { from, to, seam } = fenced ?? streamsOf(text, inner)
  const path = opening.path ?? fenced?.path
  const isView = isRead || path !== undefined
  const quoted = isView ? undefined : quotedOutput(text.slice(from, to))
  const head = text.slice(0, from) + (quoted?.before ?? '')
  const written = quoted?.value ?? text.slice(from, to)
  const gutters = stripGutters(written, isView)
  const notices = text.slice(0, opening.end).replace(opening.path ?? opening.command ?? '', '') + text.slice(inner.to)
  const lineAt = (offset: number): number => countLineFeeds(text, from, offset)
  let partial: boolean | undefined
  return {
    head,
    tail: (quoted?.after ?? '') + text.slice(to),
    quoted: quoted !== undefined,
    body: gutters?.text ?? written,
    written,
    seams: seam && !quoted ? [{ from: lineAt(seam.from) + 1, to: lineAt(seam.to) }] : [],
    firstLine: gutters?.firstLine ?? (quoted ? 1 : countLineFeeds(head) + 1),
    numbered: gutters !== undefined,
    get partial(): boolean {
      partial ??=
        (gutters?.firstLine ?? 1) > 1 || CUT_NOTICE.test(notices) || CUT_INSIDE.test(written) || CUT_LINE.test(written)
      return partial
    },
    path,
    command: opening.command,
  }
}

function skipOpenings(text: string): { end: number; path: string | undefined; command: string | undefined } {
  let end = 0
  let names: Record<string, string | undefined> = {}
  for (let moved = true; moved; ) {
    moved = OPENINGS.some(pattern => {
      pattern.lastIndex = end
      const match = pattern.exec(text)
      if (match) [end, names] = [pattern.lastIndex, { ...names, ...match.groups }]
      return match !== null
    })
  }
  return { end, path: names.path, command: names.command }
}

/** The offset of the line feed before the first closing line, or the text's length if there is none. */
function startOfClosings(text: string): number {
  let start = text.length
  for (let end = text.length; end > 0; ) {
    let lineFeed = text.lastIndexOf('\n', end - 1)
    const line = text.slice(lineFeed + 1, end)
    if (line === '</system-reminder>') lineFeed = text.lastIndexOf('\n<system-reminder>', lineFeed)
    if (lineFeed === -1) break
    if (line === '</system-reminder>' || CLOSING.test(line)) start = lineFeed
    else if (line.trim() !== '') break
    else if (start < text.length) start = lineFeed
    end = lineFeed
  }
  return start
}

/** Backticks in output are not escaped, so a block ends only at a fence that another block or the end follows. */
function insideFences(text: string, { from, to }: Span, afterHeader: boolean): Streams | undefined {
  if (text[from] !== '`') return undefined
  const block =
    /(?:(`{3,4})([^\n`]*)\r?\n([\s\S]*?)\r?\n\1|`([^\n]+)`)(?:\s*$|\n\n(?:Result:\n)?(?=```(?:stderr|`)|`[^`]))/dy
  const inner = text.slice(from, to)
  let largest: Streams | undefined
  for (let blocks = 0; block.lastIndex < inner.length; blocks++) {
    const match = block.exec(inner)
    const [start, end] = match?.indices?.[3] ?? match?.indices?.[4] ?? []
    if (!match || start === undefined || end === undefined) return undefined
    const tag = match[2] ?? ''
    const isPath = /[./\\]/.test(tag)
    // Without a host's header, several blocks or fences within fences are a Markdown document.
    if (!afterHeader && !isPath && (blocks > 0 || match[3] === undefined || /^```/m.test(match[3]))) return undefined
    const own = { from: from + start, to: from + end, ...(isPath && { path: tag }) }
    largest = largest ? bothOrLarger(largest, own, tag === 'stderr') : own
  }
  return largest
}

function bothOrLarger(first: Streams, second: Streams, areStreams: boolean): Streams {
  const [a, b] = [first.to - first.from, second.to - second.from]
  if (!areStreams || Math.min(a, b) < LEAST_STREAM_CHARS) return a >= b ? first : second
  return { from: first.from, to: second.to, seam: { from: first.to, to: second.from } }
}

function streamsOf(text: string, { from, to }: Span): Streams {
  const label = '[stderr]\n'
  if (text.startsWith(label, from)) return { from: Math.min(from + label.length, to), to }
  // Searching forwards is many times faster.
  const split = text.includes(label) ? text.lastIndexOf(`\n${label}`, to - label.length - 1) : -1
  if (split < from) return { from, to }
  const errors = split + 1 + label.length
  return bothOrLarger({ from, to: split }, { from: errors, to }, true)
}

/** The lines of a result's wrapping that say how its command ended. */
export function exitStatusOf(text: string): string {
  const { head, tail, quoted } = peel(text)
  const field = quoted ? /"(?:exit_?code|exitCode|returncode)": ?-?\d+/.exec(head + tail) : null
  if (field) return field[0]
  const isStatus = (line: string): boolean =>
    /exit(?:ed with)? code|^Return code|timed out|exceeding timeout|killed by signal|interrupted|aborted/i.test(line) &&
    (CLOSING.test(line) || /^(?:Error: Exit|Command )/.test(line))
  return `${head}\n${tail}`.split('\n').filter(isStatus).join('\n')
}
