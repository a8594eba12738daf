import { BELOW, ELIDED, SAME_AS } from './table-syntax.js'

/** Characters that a repeat must save to be worth the reader's look at another row. */
const LEAST_SAVING = 48
const LONGEST_NAME = 80

/** For each row its first cell, if that is a plain name which no other row has. */
export type RowNames = readonly (string | undefined)[]

export function rowNames(firstCells: readonly string[]): RowNames {
  const counts = new Map<string, number>()
  for (const cell of firstCells) counts.set(cell, (counts.get(cell) ?? 0) + 1)
  return firstCells.map(cell => (counts.get(cell) === 1 && isPlain(cell) ? cell : undefined))
}

function isPlain(cell: string): boolean {
  return cell !== '' && cell.length <= LONGEST_NAME && !`"[{${ELIDED}${BELOW}`.includes(cell.charAt(0))
}

/**
 * For one column, row by row: `same as NAME` for a long value that an earlier row shows in full. It never names a row
 * that is a repeat itself, so a reader looks once.
 */
export function repeatFinder(names: () => RowNames): (text: string, row: number) => string | undefined {
  let shown: Map<string, string> | undefined
  return (text, row) => {
    if (text.length < LEAST_SAVING) return undefined
    shown ??= new Map()
    const repeat = shown.get(text)
    const name = repeat === undefined ? names()[row] : undefined
    if (name !== undefined && text.length >= SAME_AS.length + name.length + LEAST_SAVING)
      shown.set(text, SAME_AS + name)
    return repeat
  }
}
