import { withoutColours } from './cleanups.js'
import { firstWholeHunk } from './diff-hunks.js'

/** Lines from `from` up to but not including `to`. */
export interface Lines {
  /** The index of the first. */
  readonly from: number
  /** The index after the last. */
  readonly to: number
}

/** Lines whose start and end the text itself proves. A `seam` is what a host or an `echo` puts between two outputs. */
export interface Framed extends Lines {
  readonly frame: 'diff' | 'json' | 'tests' | 'seam'
}

const LEAST_JSON_CHARS = 400
/** More JSON values than this are the records of one output. */
const MOST_VALUES = 8
const DIFF_OPENING = /^(?:diff -|commit \w{7}|From \w{40}|Index: |--- \S|@@ -\d)/

/** The framed parts of an output, in order. Where two overlap, the one that starts first holds. */
export function framedParts(lines: readonly string[], seams: readonly Lines[]): Framed[] {
  const parts: Framed[] = []
  let from = 0
  for (const seam of [...seams, { from: lines.length, to: lines.length }]) {
    const between = lines.slice(from, Math.max(from, seam.from))
    const found = [...diffIn(between), ...testRunsIn(between), ...jsonIn(between)].sort((a, b) => a.from - b.from)
    for (const part of found)
      if (from + part.from >= (parts.at(-1)?.to ?? 0))
        parts.push({ ...part, from: from + part.from, to: from + part.to })
    if (seam.from >= from && seam.to > seam.from) parts.push({ ...seam, frame: 'seam' })
    from = Math.max(from, seam.to)
  }
  return parts
}

/** From the first header to the last line that may belong to a hunk. What stands between files stays part of it. */
function diffIn(lines: readonly string[]): Framed[] {
  const first = firstWholeHunk(lines)
  if (first === -1) return []
  const plain = lines.map(withoutColours)
  // A test's failure message may hold a diff, which has no header from a version control system.
  const from = plain.findIndex(line => DIFF_OPENING.test(line) && !/^--- (?:FAIL|PASS|SKIP)/.test(line))
  if (!plain.slice(from, first).some(line => /^(?:diff -|Index: |--- (?:a\/|\S+\t))/.test(line))) return []
  let to = plain.findLastIndex(line => /^(?:@@ -\d|diff -)/.test(line)) + 1
  while (
    to < plain.length &&
    /^(?:[-+ \\]|\r?$|index |(?:new|old|deleted) .*mode |rename |similarity |Binary )/.test(plain[to] as string)
  )
    to++
  return [{ from, to, frame: 'diff' }]
}

function testRunsIn(lines: readonly string[]): Framed[] {
  const runs: Framed[] = []
  let from: number | undefined
  for (const [index, coloured] of lines.entries()) {
    if (!coloured.includes('==')) continue
    const line = withoutColours(coloured)
    if (/^=+ test session starts =/.test(line)) from ??= index
    if (from === undefined || !/^=+ [^=]{1,300} in [\d.]+s/.test(line)) continue
    runs.push({ from, to: index + 1, frame: 'tests' })
    from = undefined
  }
  return runs
}

/** Values that start and end in the first column. */
function jsonIn(lines: readonly string[]): Framed[] {
  const values: Framed[] = []
  let from: number | undefined
  for (const [index, line] of lines.entries()) {
    if (/^[{[]\r?$/.test(line) || /^(?:\{"|\[[{["])/.test(line)) from = index
    if (from === undefined || !(from === index ? /[}\]]\r?$/ : /^[}\]]\r?$/).test(line)) continue
    values.push({ from, to: index + 1, frame: 'json' })
    from = undefined
  }
  const isWhole = ({ from: start, to }: Lines): boolean => {
    const text = lines.slice(start, to).join('\n')
    try {
      return text.length >= LEAST_JSON_CHARS && JSON.parse(text) !== null
    } catch {
      return false
    }
  }
  return values.length > MOST_VALUES ? [] : values.filter(isWhole)
}
