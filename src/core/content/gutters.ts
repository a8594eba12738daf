import { splitLines } from '../base/text.js'

/** An arrow, or a padded number and a tab as `cat -n` prints, is a gutter wherever it comes from. */
const SURE_GUTTER = /^(?: *(\d+)(→)| +(\d+)(\t))/
const READ_GUTTER = /^ *(\d+)(: |:|\t| {2}| ?\| ?)/

/** Takes the numbers off a text whose every line is numbered in sequence. */
export function stripGutters(text: string, isRead: boolean): { text: string; firstLine: number } | undefined {
  const first = SURE_GUTTER.exec(text) ?? (isRead ? READ_GUTTER.exec(text) : null)
  if (!first) return undefined
  const firstLine = Number(first[1] ?? first[3])
  const separator = (first[2] ?? first[4]) as string
  const bare: string[] = []
  for (const line of splitLines(text)) {
    const numbered = line.trimStart()
    const gutter = `${firstLine + bare.length}${separator}`
    if (!numbered.startsWith(gutter) && numbered !== gutter.trimEnd()) return undefined
    bare.push(numbered.slice(gutter.length))
  }
  return { text: bare.join('\n'), firstLine }
}

/** A line number as a host spells it before a line. */
export interface Gutter {
  readonly number: number
  /** The number is padded with spaces to so many characters. */
  readonly width: number
  readonly separator: string
  /** Of all of it, in characters. */
  readonly length: number
  /** The line before has the number before, spelt alike. */
  readonly follows: boolean
}

/** The released form `lines/1` is read by this, so it must not change. */
const GUTTER = /^( {0,12})([1-9]\d{0,8})(→|\t|: | {2}| ?\| ?)/

export function gutterOf(line: string): Gutter | undefined {
  const [all, padding = '', digits = '', separator = ''] = GUTTER.exec(line) ?? []
  if (all === undefined) return undefined
  const width = padding === '' ? 0 : padding.length + digits.length
  return { number: Number(digits), width, separator, length: all.length, follows: false }
}

export function spell(number: number, { width, separator }: Gutter): string {
  return String(number).padStart(width) + separator
}

/** The gutter of each line that stands in a numbered stretch. Outside a file's view, only sure gutters count. */
export function guttersOf(lines: readonly string[], isView: boolean): (Gutter | undefined)[] {
  let last: Gutter | undefined
  const gutters = lines.map(line => {
    const expected = last && spell(last.number + 1, last)
    if (last && expected && line.startsWith(expected))
      last = { ...last, number: last.number + 1, length: expected.length, follows: true }
    else last = isView || SURE_GUTTER.test(line) ? gutterOf(line) : undefined
    return last
  })
  return gutters.map((gutter, index) => (gutter?.follows || gutters[index + 1]?.follows ? gutter : undefined))
}

/** Whether `guttersOf` finds any. */
export function hasGutters(lines: readonly string[], isView: boolean): boolean {
  return lines.some((line, index) => {
    const gutter = isView || SURE_GUTTER.test(line) ? gutterOf(line) : undefined
    return gutter !== undefined && lines[index + 1]?.startsWith(spell(gutter.number + 1, gutter)) === true
  })
}
