import stringWidth from 'string-width'
import { printable } from '../core/base/text.js'

/** Aligned columns for a terminal. The first `textColumns` are set left and the rest, the figures, right. */
export function formatTable(rows: readonly (readonly string[])[], textColumns: number): string {
  const safe = rows.map(row => row.map(printable))
  const widths = (safe[0] ?? []).map((_, column) =>
    safe.reduce((most, row) => Math.max(most, stringWidth(row[column] ?? '')), 0),
  )
  const pad = (cell: string, column: number): string => {
    const space = ' '.repeat((widths[column] ?? 0) - stringWidth(cell))
    return column < textColumns ? cell + space : space + cell
  }
  return safe.map(row => `${row.map(pad).join('  ').trimEnd()}\n`).join('')
}

/** A share as a percentage with one decimal. Nothing of nothing has none, and only all is 100. */
export function percent(part: number, whole: number): number | null {
  if (whole === 0) return null
  const rounded = Math.round((1000 * part) / whole) / 10
  return part < whole ? Math.min(99.9, rounded) : rounded
}

export function formatPercent(value: number | null): string {
  return value === null ? '-' : `${value.toFixed(1)}%`
}
