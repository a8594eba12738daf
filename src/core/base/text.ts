import { createHash } from 'node:crypto'

/** SHA-256 of the UTF-8 bytes, in hex. */
export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex')
}

/** Splits at line feeds. A carriage return stays on its line, and a final line feed opens no further line. */
export function splitLines(text: string): string[] {
  const lines = text.split('\n')
  if (lines.at(-1) === '') lines.pop()
  return lines
}

export function countLineFeeds(text: string, from = 0, to: number = text.length): number {
  let count = 0
  for (let at = text.indexOf('\n', from); at !== -1 && at < to; at = text.indexOf('\n', at + 1)) count++
  return count
}

/** The nearest offset at or before `offset` that does not fall inside a surrogate pair. */
export function characterBoundary(text: string, offset: number): number {
  const code = text.charCodeAt(offset)
  return offset > 0 && code >= 0xdc00 && code <= 0xdfff ? offset - 1 : offset
}

/** At most `limit` characters, ending in an ellipsis if any were cut. */
export function shorten(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, characterBoundary(text, limit - 1))}…`
}

export function withoutBom(text: string): string {
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text
}

/** Text that would not survive the archive's UTF-8, or that is no text at all. */
export function isBinary(text: string): boolean {
  return text.includes('\0') || !text.isWellFormed()
}

/** Names and paths are the users' text, and must not drive a terminal. */
export function printable(text: string): string {
  return text.replace(/[\x00-\x1f\x7f-\x9f]/g, '?')
}
