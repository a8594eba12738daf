/** Stands for the lines from `from` up to but not including `to`, of a text whose first line has that number. */
export function gapText(firstLine: number, from: number, to: number): string {
  return to - from === 1 ? `[… ${firstLine + from}]` : `[… ${firstLine + from}-${firstLine + to - 1}]`
}

/** A line of a tool's output that reads like a gap, a count, a pointer or a heading of ours. */
export function looksLikeOurs(line: string): boolean {
  return (
    line.includes('[') &&
    (/^\[(?:… \d|\d+\]\r?$|统计\]|= |excerpt: |节选：|identical to |[a-z-]+\/\d+[,:] )/.test(line) ||
      /\[×\d[^\]]{0,80}\]$/.test(line.slice(-100)))
  )
}
