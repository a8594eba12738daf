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
