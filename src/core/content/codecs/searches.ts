import { restoreFolder } from './shared-folder.js'

/** How some hosts start a match under its file's name. */
export const LINE_LABEL = /^ {0,8}Line (?=\d+: )/

/** `matches/1`: a row that starts with `12: ` has lost the label of the last row that has one. */
export function restoreLabels(text: string): string {
  let label = ''
  const restored = restoreFolder(text)
    .split('\n')
    .map(line => {
      label = LINE_LABEL.exec(line)?.[0] ?? label
      return /^\d+: /.test(line) ? label + line : line
    })
  return restored.join('\n')
}

/** `grep-plain/1`: a line that is followed by rows that start with a colon is their path. */
export function ungroupPlainMatches(text: string): string {
  const lines = restoreFolder(text).split('\n')
  const restored: string[] = []
  let path = ''
  lines.forEach((line, index) => {
    if (line.startsWith(':')) restored.push(path + line)
    else if (lines[index + 1]?.startsWith(':')) path = line
    else restored.push(line)
  })
  return restored.join('\n')
}
