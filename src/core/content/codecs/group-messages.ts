import { type Diagnostic, type Piece, readDiagnostics } from './diagnostics.js'
import { labelMessages } from './label-messages.js'
import { PLACE_ROW } from './messages.js'
import { LINT_ROW, unalignRules } from './rule-column.js'
import { shortenFolderIfWorthIt } from './shorten-folder.js'

interface Row {
  readonly text: string
  /** The compiler's own words, and not source that it quotes. */
  readonly isSaid: boolean
}

/** Compiler or linter output in its order, with each repeated message defined at the top and a label in its places. */
export function groupMessages(lines: readonly string[]): readonly string[] {
  const pieces = readDiagnostics(unalignRules(lines))
  const { definitions, references } = labelMessages(pieces.filter(isDiagnostic).map(({ message }) => message))
  const rows = [
    ...[...definitions, ...(definitions.length > 0 ? [''] : [])].map(text => ({ text, isSaid: true })),
    ...underFiles(pieces, ({ lead, message }) => lead + (references.get(message) ?? message)),
  ]
  const texts = rows.map(({ text }) => text)
  // Quoted source keeps its paths. The line above ESLint's rows is their file.
  return shortenFolderIfWorthIt(texts, (_, index) => rows[index]?.isSaid || LINT_ROW.test(texts[index + 1] ?? ''))
}

function isDiagnostic(piece: Piece): piece is Diagnostic {
  return typeof piece !== 'string'
}

/** A file gets a heading when two or more of its diagnostics have only indented lines between them. */
function underFiles(pieces: readonly Piece[], write: (diagnostic: Diagnostic) => string): Row[] {
  const rows: Row[] = []
  let open: string | undefined
  pieces.forEach((piece, index) => {
    if (!isDiagnostic(piece)) {
      if (!isIndented(piece)) open = undefined
      rows.push({ text: piece, isSaid: false })
      return
    }
    const [file, row] = [fileOf(piece), write(piece)]
    if (file !== open) {
      open = file !== undefined && file === nextFile(pieces, index) ? file : undefined
      if (open !== undefined) rows.push({ text: open, isSaid: true })
    }
    rows.push({ text: open === undefined ? row : ` ${row.slice(open.length)}`, isSaid: true })
  })
  return rows
}

function fileOf({ file, lead }: Diagnostic): string | undefined {
  return /^\S/.test(file) && PLACE_ROW.test(` ${lead.slice(file.length)}`) ? file : undefined
}

function nextFile(pieces: readonly Piece[], after: number): string | undefined {
  for (let index = after + 1; index < pieces.length; index++) {
    const piece = pieces[index] as Piece
    if (isDiagnostic(piece)) return fileOf(piece)
    if (!isIndented(piece)) break
  }
  return undefined
}

function isIndented(line: string): boolean {
  return /^[ \t]/.test(line)
}
