/** How ESLint starts a row under a file's name: the place and the severity. */
export const LINT_ROW = /^ {2,8}\d+:\d+ {2,8}(?:error|warning) {2,4}(?=\S)/

const GAP = '  '

interface Row {
  /** All up to the end of the message. */
  readonly start: string
  readonly rule: string | undefined
}

/** ESLint aligns rule names after a file's longest message, so one message is padded differently in each file. */
export function unalignRules(lines: readonly string[]): string[] {
  return mapBlocks(lines, block => {
    const narrow = unaligned(block)
    return isSame(aligned(narrow), block) ? narrow : block
  })
}

/** The reverse. A block that has padding was left as it came. */
export function alignRules(lines: readonly string[]): string[] {
  return mapBlocks(lines, block => (isSame(unaligned(block), block) ? aligned(block) : block))
}

function unaligned(block: readonly string[]): string[] {
  return block.map(rowOf).map(({ start, rule }) => (rule === undefined ? start : start + GAP + rule))
}

/** No real message is longer, and a longer one would pad every row of its block. */
const WIDEST = 1000

function aligned(block: readonly string[]): string[] {
  const rows = block.map(rowOf)
  const width = rows.reduce((most, { start }) => (start.length > WIDEST ? most : Math.max(most, start.length)), 0)
  return rows.map(({ start, rule }) => (rule === undefined ? start : start.padEnd(width) + GAP + rule))
}

function rowOf(line: string): Row {
  const gap = line.lastIndexOf(GAP)
  const rule = line.slice(gap + GAP.length)
  const hasRule = gap > (LINT_ROW.exec(line)?.[0].length ?? 0) && rule !== '' && !rule.includes(' ')
  return hasRule ? { start: line.slice(0, gap).trimEnd(), rule } : { start: line, rule: undefined }
}

function mapBlocks(lines: readonly string[], change: (block: readonly string[]) => readonly string[]): string[] {
  const blocks: (readonly string[])[] = []
  for (let from = 0; from < lines.length; ) {
    let to = from
    while (LINT_ROW.test(lines[to] ?? '')) to++
    blocks.push(to > from ? change(lines.slice(from, to)) : lines.slice(from, from + 1))
    from = Math.max(to, from + 1)
  }
  return blocks.flat()
}

function isSame(a: readonly string[], b: readonly string[]): boolean {
  return a.every((line, index) => line === b[index])
}
