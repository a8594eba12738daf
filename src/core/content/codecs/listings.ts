/** A match or a context line under its file's heading. */
const NUMBERED_ROW = /^\d+([:-])/

/** `grep/1`: a line that is followed by a numbered row is the path of the rows under it. */
export function ungroupMatches(text: string): string {
  const lines = text.split('\n')
  const restored: string[] = []
  let path: string | undefined
  lines.forEach((line, index) => {
    const separator = NUMBERED_ROW.exec(line)?.[1]
    if (separator && path !== undefined) restored.push(path + separator + line)
    else if (!isGroupBreak(line) && NUMBERED_ROW.test(lines[index + 1] ?? '')) path = line
    else restored.push(line)
  })
  return restored.join('\n')
}

/** What grep prints between runs of context. */
export function isGroupBreak(line: string): boolean {
  return line === '--' || line === '--\r'
}

/** `paths/1`: a line that is followed by an indented one is the folder of the indented lines under it. */
export function ungroupPaths(text: string): string {
  const lines = text.split('\n')
  const restored: string[] = []
  let folder = ''
  lines.forEach((line, index) => {
    if (line.startsWith(' ')) restored.push(folder + line.slice(1))
    else if (lines[index + 1]?.startsWith(' ')) folder = line
    else restored.push(line)
  })
  return restored.join('\n')
}
