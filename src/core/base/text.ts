import { createHash } from 'node:crypto'

/** SHA-256 of the UTF-8 bytes, in hex. */
export function digestOf(text: string): string {
  return createHash('sha256').update(text).digest('hex')
}

/** A quick hash of 30 bits (FNV-1a), which V8 stores without a box. Texts can be made to collide. */
export function hashOf(text: string, seed = 0): number {
  let hash = Math.imul(0x811c9dc5 ^ seed, 0x01000193)
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193)
  return (hash ^ (hash >>> 15)) & 0x3fffffff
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

/** From this size on, a pass over a text keeps other callers waiting. */
export const LARGE_CHARS = 128 * 1024

export const isLarge = (text: string): boolean => text.length > LARGE_CHARS

/** Of a large text its start and its end, in whole lines where it has them. */
export function abridged(text: string): string {
  if (!isLarge(text)) return text
  const [start, end] = [text.slice(0, LARGE_CHARS * 0.75), text.slice(1 - LARGE_CHARS * 0.25)]
  // Nothing is cut within a word, which would make another name or figure of it.
  const headEnd = start.lastIndexOf('\n') > 0 ? start.lastIndexOf('\n') : lastBreakIn(start)
  const tailStart = end.search(end.slice(0, -1).includes('\n') ? /\n/ : /[\s,"]|$/)
  return `${start.slice(0, headEnd)}\n${end.slice(tailStart + 1)}`
}

const lastBreakIn = (text: string): number => Math.max(0, ...[' ', ',', '"'].map(sign => text.lastIndexOf(sign)))

/** The source of a regular expression that matches just this text. */
export const asPattern = (literal: string): string => literal.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
