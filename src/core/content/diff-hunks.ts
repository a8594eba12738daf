import { withoutColours } from './cleanups.js'

const HUNK_HEADER = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/
/** What may follow a whole hunk within a diff, a patch mail or `git log -p`. */
const AFTER_A_HUNK = /^(?:@@ -\d|diff |Index: |Only in |Binary files |Submodule |commit \w{7})/
const WORD_CHANGE = /\[-[^\n]{1,500}?-\]|\{\+[^\n]{1,500}?\+\}/
/** `git status --short` and `git diff --stat` start their rows with a space too. */
const STATUS_ROW = /^ (?:[MADRT] \S+$|\S+ +\| +\d+ [-+]*$|\d+ files? changed)/

/** A hunk whose lines add up to its header's counts: from the header up to but not including `to`. */
interface Hunk {
  readonly from: number
  readonly to: number
  readonly unchanged: readonly number[]
}

/** The hunks of a unified diff that add up. They are read by their declared sizes, so an indented commit message is never context. */
function wholeHunks(lines: readonly string[]): Hunk[] {
  return lines.flatMap((_, index) => hunkAt(lines, index) ?? [])
}

/** The index of the first of those, or -1. */
export function firstWholeHunk(lines: readonly string[]): number {
  return lines.findIndex((_, index) => hunkAt(lines, index) !== undefined)
}

function hunkAt(lines: readonly string[], from: number): Hunk | undefined {
  const opening = lines[from] as string
  const header = opening.includes('@@ -') && HUNK_HEADER.exec(withoutColours(opening))
  if (!header) return undefined
  let [before, after, to] = [Number(header[1] ?? 1), Number(header[2] ?? 1), from + 1]
  const unchanged: number[] = []
  for (; to < lines.length && (before > 0 || after > 0 || lines[to]?.startsWith('\\ ')); to++) {
    const line = withoutColours(lines[to] as string)
    // Editors and mailers strip the space off an empty unchanged line.
    const isUnchanged = line.startsWith(' ') || line === '' || line === '\r'
    if (isUnchanged) unchanged.push(to)
    else if (!/^[-+\\]/.test(line)) return undefined
    if (isUnchanged || line.startsWith('-')) before--
    if (isUnchanged || line.startsWith('+')) after--
    if (before < 0 || after < 0) return undefined
  }
  // Hosts trim the end of a result, which takes a last empty unchanged line with it.
  return before === after && before <= 1 && unchanged.length < to - from - 1 ? { from, to, unchanged } : undefined
}

/**
 * The indexes of the lines that are surely unchanged. A hunk that was cut, or that other output may have filled up,
 * has none, and neither has one that marks changes inside its lines. `mayBeCut` says that the text's end may be a cut.
 */
export function unchangedLines(lines: readonly string[], mayBeCut = false): Set<number> {
  const plain = (index: number): string => withoutColours(lines[index] as string)
  const isSure = ({ to, unchanged }: Hunk): boolean => {
    if (unchanged.some(index => WORD_CHANGE.test(plain(index)))) return false
    let next = to
    while (next < lines.length && plain(next).trim() === '') next++
    const opensFile =
      next + 2 < lines.length && /^--- .*\n\+\+\+ .*\n@@/s.test([0, 1, 2].map(nth => plain(next + nth)).join('\n'))
    const isSignature =
      next < lines.length && /^-- \r?$/.test(plain(next)) && !/^(?:[-+ \\]|\r?$)/.test(lines[next + 1] ?? '')
    if (opensFile || isSignature || (next < lines.length && AFTER_A_HUNK.test(plain(next)))) return true
    const runsOn = next < lines.length && /^[-+ \\]/.test(plain(next))
    return !mayBeCut && !runsOn && !STATUS_ROW.test(plain(to - 1))
  }
  return new Set(
    wholeHunks(lines)
      .filter(isSure)
      .flatMap(hunk => hunk.unchanged),
  )
}
