import { withoutColours } from '../cleanups.js'

const HEADER = /^([^\s\x1b][^\x1b]{0,499}?):(\d{1,7}):(\d{1,7}) - error (TS\d{1,7}: )/
const SOURCE_ROW = /^( {0,6}\d{1,7}) /
const UNDERLINE = /^ +~*\r?$/

/** `tsc-pretty/1`: gives headers, and source rows with their underlines, the colours that `tsc --pretty` gives them. */
export function paint(lines: readonly string[]): string[] {
  const painted: string[] = []
  while (painted.length < lines.length) painted.push(...paintedAt(lines, painted.length))
  return painted
}

/** Takes off only the colours that `paint` puts back. */
export function unpaint(lines: readonly string[]): string[] {
  const plain = lines.map(withoutColours)
  const result: string[] = []
  while (result.length < lines.length) {
    const at = result.length
    const painted = paintedAt(plain, at)
    const isKnown = painted.every((line, nth) => line === lines[at + nth])
    result.push(...(isKnown ? plain.slice(at, at + painted.length) : lines.slice(at, at + 1)))
  }
  return result
}

/** The line at `at` in colour, and with it the next if that is its underline. */
function paintedAt(lines: readonly string[], at: number): string[] {
  const [line, next] = [lines[at] as string, lines[at + 1] ?? '']
  const [header, file = '', row = '', column = '', code] = HEADER.exec(line) ?? []
  if (header) {
    const place = `${inColour(96, file)}:${inColour(93, row)}:${inColour(93, column)}`
    return [`${place} - ${inColour(91, 'error')}${inColour(90, ` ${code}`)}${line.slice(header.length)}`]
  }
  const gutter = SOURCE_ROW.exec(line)?.[1]
  if (gutter === undefined || !UNDERLINE.test(next)) return [line]
  const ending = next.endsWith('\r') ? '\r' : ''
  const marks = next.slice(gutter.length + 1, next.length - ending.length)
  return [
    inColour(7, gutter) + line.slice(gutter.length),
    `${inColour(7, ' '.repeat(gutter.length))} ${inColour(91, marks)}${ending}`,
  ]
}

function inColour(code: number, text: string): string {
  return `\x1b[${code}m${text}\x1b[0m`
}
