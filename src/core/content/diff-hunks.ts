import { withoutColours } from './cleanups.js'

const HUNK_HEADER = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/

/**
 * The indexes of a unified diff's unchanged lines. Hunks are read by their declared sizes, so an indented commit
 * message is never taken for context. Returns nothing if a hunk is cut short or does not add up.
 */
export function unchangedLines(lines: readonly string[]): Set<number> | undefined {
  const unchanged = new Set<number>()
  let [before, after] = [0, 0]
  for (const [index, coloured] of lines.entries()) {
    const line = withoutColours(coloured)
    if (before === 0 && after === 0) {
      const header = HUNK_HEADER.exec(line)
      if (header) [before, after] = [Number(header[1] ?? 1), Number(header[2] ?? 1)]
      continue
    }
    // Editors and mailers strip the space off an empty unchanged line.
    const isUnchanged = line.startsWith(' ') || line === '' || line === '\r'
    if (isUnchanged) unchanged.add(index)
    else if (!/^[-+\\]/.test(line)) return undefined
    if (isUnchanged || line.startsWith('-')) before--
    if (isUnchanged || line.startsWith('+')) after--
    if (before < 0 || after < 0) return undefined
  }
  // Hosts trim the end of a result, which takes a last empty unchanged line with it.
  return before === after && before <= 1 ? unchanged : undefined
}
