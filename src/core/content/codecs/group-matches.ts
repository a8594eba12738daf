import { GREP_MATCH } from '../classify.js'
import { isGroupBreak } from './listings.js'

/** `grep -n` output with each path once, above its lines. */
export function groupMatches(lines: readonly string[]): string[] {
  const paths = new Set(lines.flatMap(line => GREP_MATCH.exec(line)?.[1] ?? []))
  const grouped: string[] = []
  let current: string | undefined
  for (const line of lines) {
    const path = pathOf(line, paths)
    if (path !== undefined && path !== current) grouped.push(path)
    grouped.push(path === undefined ? line : line.slice(path.length + 1))
    if (!isGroupBreak(line)) current = path
  }
  return grouped
}

/** A path may hold `-12-` itself, so a context line is known by a path that some match names. */
function pathOf(line: string, paths: ReadonlySet<string>): string | undefined {
  for (const { index } of line.slice(0, 500).matchAll(/-(?=\d+-)|:(?=\d+:)/g)) {
    if (paths.has(line.slice(0, index))) return line.slice(0, index)
  }
  return undefined
}
