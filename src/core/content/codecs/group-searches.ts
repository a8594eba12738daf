import { LINE_LABEL } from './searches.js'

/** A file's name, which has a folder or an extension, before what `grep` without `-n` found in it. */
const PLAIN_MATCH = /^(?:[A-Za-z]:)?[\p{L}\p{N}_.@~+/\\()[\]-]{1,400}(?=:(?!\d+:|\/\/|:|\r?$))/u
const FILE_NAME = /[/\\]|\.[A-Za-z]\w{0,11}$/

export function plainPathOf(line: string): string | undefined {
  const path = PLAIN_MATCH.exec(line)?.[0]
  return path !== undefined && FILE_NAME.test(path) && !/^\[?\d/.test(path) ? path : undefined
}

/** Matches without line numbers, under their file. A row keeps its colon, so that its indentation cannot be mistaken. */
export function groupPlainMatches(lines: readonly string[]): string[] {
  const paths = lines.map(plainPathOf)
  return lines.flatMap((line, index) => {
    const path = paths[index]
    if (path === undefined) return line
    return path === paths[index - 1] ? line.slice(path.length) : [path, line.slice(path.length)]
  })
}

/** Matches that a host has put under their files, with the word `Line` on the first only. */
export function dropLabels(lines: readonly string[]): string[] {
  let last: string | undefined
  return lines.map(line => {
    const label = LINE_LABEL.exec(line)?.[0]
    if (label !== undefined && label === last) return line.slice(label.length)
    last = label ?? last
    return line
  })
}
