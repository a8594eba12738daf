type IsOpen = (line: string, index: number) => boolean

/** A word that is not in quotes: a quoted path is more likely source code, or a value. */
const WORD = /(?<=^|[\s[])[^\s"'`[\]]+/g
const SHORTEST_FOLDER = 16
const LONGEST_FOLDER = 300
const MOST_FOLDERS = 16
/** What a `…/` and its definition, legend included, cost in tokens, as characters of a path. */
const SIGN_CHARS = 6
const DEFINITION_CHARS = 60
/** A second step of look-up has to buy this share of the characters. */
const LEAST_SAVING = 0.05

/** Says once the folder that saves most. Only the lines that `isOpen` names are touched. */
export function shortenFolder(lines: readonly string[], isOpen: IsOpen): readonly string[] {
  const open = lines.map(isOpen)
  const folder = bestFolder(lines.filter((_, index) => open[index]))
  const sign = `…${folder?.at(-1)}`
  if (folder === undefined || lines.some(line => line.includes(sign))) return lines
  const shorten = (word: string): string => (word.startsWith(folder) ? sign + word.slice(folder.length) : word)
  return [`${sign} = ${folder}`, ...lines.map((line, index) => (open[index] ? line.replace(WORD, shorten) : line))]
}

/** The same, for lines that are in another form already. They come back as they are if it buys too little. */
export function shortenFolderIfWorthIt(lines: readonly string[], isOpen: IsOpen): readonly string[] {
  const short = shortenFolder(lines, isOpen)
  return short.join('\n').length <= lines.join('\n').length * (1 - LEAST_SAVING) ? short : lines
}

function bestFolder(lines: readonly string[]): string | undefined {
  const uses = new Map<string, number>()
  for (const line of lines)
    for (const [word] of line.matchAll(WORD))
      for (const folder of foldersOf(word)) uses.set(folder, (uses.get(folder) ?? 0) + 1)
  let best: string | undefined
  let most = 0
  for (const [folder, count] of uses) {
    const saved = count * (folder.length - SIGN_CHARS) - folder.length - DEFINITION_CHARS
    if (saved > most) [best, most] = [folder, saved]
  }
  return best
}

function foldersOf(word: string): string[] {
  // A web address is followed or quoted whole, and the scope of a package or a rule is no folder.
  const isName = word.startsWith('@') || (word.includes('://') && !word.startsWith('file:'))
  if (word.length < SHORTEST_FOLDER || isName) return []
  const ends = Array.from(word.slice(0, LONGEST_FOLDER).matchAll(/[/\\]/g), ({ index }) => index + 1)
  return ends
    .filter(end => end >= SHORTEST_FOLDER)
    .slice(0, MOST_FOLDERS)
    .map(end => word.slice(0, end))
}
