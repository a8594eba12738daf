import type { Patch } from '../patch.js'
import { isTextPart } from '../wire.js'

// What a script of Codex prints is a list: its status, and a part for each `text()`. One part may hold the records of
// several commands. Each record, and each other text, is a result of its own, since each is content of its own kind.

/** Where a result stands in the output. */
export interface Piece {
  readonly part: number
  readonly from: number
  readonly text: string
}

const STATUS = /^Script [^\n]+\nWall time [^\n]+\nOutput:\n$/
const FIELD = String.raw`"\w+":(?:"[^"\\\n]{0,200}"|[\w.+-]+)`
const RECORD = new RegExp(
  String.raw`\{(?:${FIELD},){0,9}"wall_time_seconds":[\d.e+-]+,(?:${FIELD},){0,9}"output":"[^"\\]*(?:\\.[^"\\]*)*"(?:,${FIELD}){0,9}\}`,
  'g',
)
/** A shorter text is a label, or the punctuation between two records. */
const LEAST_CHARS = 120

/** None if this is not the output of a script, or if it printed no text. */
export function piecesOf(output: unknown): Piece[] {
  if (!STATUS.test(statusOf(output))) return []
  const all = (output as unknown[]).flatMap((given, part) =>
    part > 0 && isTextPart(given) ? piecesOfPart(given.text, part) : [],
  )
  const long = all.filter(({ text }) => text.length >= LEAST_CHARS)
  return long.length > 0 ? long : all
}

export const hasFailed = (output: unknown): boolean => statusOf(output).startsWith('Script failed')

function statusOf(output: unknown): string {
  return Array.isArray(output) && isTextPart(output[0]) ? output[0].text : ''
}

function piecesOfPart(text: string, part: number): Piece[] {
  const records = text.includes('"wall_time_seconds":') ? [...text.matchAll(RECORD)] : []
  const borders = [0, ...records.flatMap(({ index, 0: record }) => [index, index + record.length]), text.length]
  return borders
    .slice(0, -1)
    .map((from, nth) => ({ part, from, text: text.slice(from, borders[nth + 1]) }))
    .filter(piece => piece.text !== '')
}

/** Gives the pieces that have one their new text. The status, the parts and all between the pieces stay. */
export function piecesPatch(
  output: readonly unknown[],
  pieces: readonly Piece[],
  texts: readonly (string | undefined)[],
): Patch {
  const changed = new Map<number, string>()
  for (const [nth, { part, from, text }] of [...pieces.entries()].reverse()) {
    if (texts[nth] === undefined) continue
    const whole = changed.get(part) ?? (output[part] as { text: string }).text
    changed.set(part, whole.slice(0, from) + texts[nth] + whole.slice(from + text.length))
  }
  return {
    elements: output.map((_, index) =>
      changed.has(index) ? { index, patch: { fields: { text: { value: changed.get(index) } } } } : { index },
    ),
  }
}
