import { withoutColours } from '../content/cleanups.js'
import { demand } from './rejection.js'

/**
 * Demands that every hidden line is context in a hunk of a unified diff. It counts each hunk up to its end and then
 * compares with the header, the other way round from the strategy's reader, so that the two share no mistake.
 */
export function checkContext(source: readonly string[], hidden: readonly number[]): void {
  const lines = source.map(line => withoutColours(line).replace(/\r$/, ''))
  let [header, end] = [-1, 0]
  for (const index of hidden) {
    if (index >= end) {
      for (header = index; header >= end && !lines[header]?.startsWith('@@'); ) header--
      demand(header >= end, 'a counted gap lies outside the hunks of a unified diff')
      end = endOfHunk(lines, header)
    }
    const line = lines[index] as string
    demand(index > header && index < end && /^(?: |$)/.test(line), 'a counted gap hides more than context')
  }
}

function endOfHunk(lines: readonly string[], header: number): number {
  const [, old = '1', fresh = '1'] = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(lines[header] as string) ?? [
    '',
    '',
    '',
  ]
  const isInHunk = (index: number): boolean =>
    index < lines.length &&
    /^(?:[-+ \\]|$)/.test(lines[index] as string) &&
    !(lines[index]?.startsWith('--- ') && lines[index + 1]?.startsWith('+++ ') && lines[index + 2]?.startsWith('@@'))
  let end = header + 1
  while (isInHunk(end)) end++
  const body = lines.slice(header + 1, end)
  const count = (sign: string): number => body.filter(line => (line[0] ?? ' ') === sign).length
  // The line that opens a mail's signature, and empty lines, may follow the hunk.
  const isSigned = body.at(-1) === '-- ' && count('-') - count('+') === Number(old) - Number(fresh) + 1
  if (isSigned) body.pop()
  const surplus = count(' ') + count('-') - Number(old)
  const fits =
    surplus === count(' ') + count('+') - Number(fresh) &&
    (surplus === -1
      ? end === lines.length
      : surplus >= 0 && body.slice(body.length - surplus).every(line => line.trim() === ''))
  demand(fits && count('-') + count('+') > 0, 'a counted gap lies in a hunk that does not add up')
  return end
}
