/** The cheapest way found to write the lines so far, ending under `folder`. */
interface Grouping {
  readonly folder: string
  readonly opensFolder: boolean
  readonly chars: number
  readonly before: Grouping | undefined
}

const HEADING_CHARS = 6
const INDENT_CHARS = 2
const MOST_FOLDERS = 32

/**
 * Paths under folder headings, in their order. There is one level only, so that a full path is its heading plus its
 * line. The headings are chosen for the fewest characters in all.
 */
export function groupPaths(lines: readonly string[]): string[] {
  let open = new Map<string, Grouping>()
  let best: Grouping | undefined
  for (const line of lines) {
    const next = new Map<string, Grouping>()
    for (const folder of foldersOf(line)) {
      const own = line.length - folder.length + (folder ? INDENT_CHARS : 0)
      const opened = (best?.chars ?? 0) + (folder ? folder.length + HEADING_CHARS : 0)
      const running = open.get(folder)
      const continues = running !== undefined && running.chars <= opened
      const chars = own + (continues ? running.chars : opened)
      next.set(folder, { folder, opensFolder: !continues, chars, before: continues ? running : best })
    }
    open = next
    best = [...next.values()].reduce((a, b) => (b.chars < a.chars ? b : a))
  }
  const reversed: string[] = []
  for (let index = lines.length - 1; best; best = best.before, index--) {
    const line = lines[index] as string
    reversed.push(best.folder ? ` ${line.slice(best.folder.length)}` : line)
    if (best.folder && best.opensFolder) reversed.push(best.folder)
  }
  return reversed.reverse()
}

function foldersOf(line: string): string[] {
  const ends = Array.from(line.matchAll(/[/\\](?=[^\r])/g), ({ index }) => index + 1)
  return ['', ...ends.slice(-MOST_FOLDERS).map(end => line.slice(0, end))]
}
