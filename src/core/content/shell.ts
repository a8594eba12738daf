/** The words of each program of a pipeline, without their quotes. */
type Pipeline = readonly (readonly string[])[]

const TOKEN = /#[^\n]*|(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[<>]&|[^\s"'\\;&|()])+|&&|\|\||\|&?\s*|[;&()\n]/gs
const HERE_DOCUMENT = /(?<!<)<<-?\s*["']?([A-Za-z_][\w-]*)/
const MOST_CHARS = 50_000
const MOST_NESTING = 3
const MOST_RUNNER_WORDS = 40

/** Words that only lead up to the program. */
const LEAD_IN = /^(?:do|then|else|if|time|command|exec|[{!]|\w+=.*)$/s
/** Programs that run the rest of their line, or a quoted script, somewhere else. */
const RUNNER =
  /^(?:(?:ba|z|da)?sh|pwsh|powershell|cmd|ssh|docker|podman|kubectl|xargs|find|timeout|sudo|env|uv|npx|wsl|adb)$/
const PRINTER = /^(?:cat|bat|batcat|nl|head|tail|less|more|type|gc|get-content|sed|tee|expand)$/
const PICKER = /^(?:[ezf]?grep|rg|ag|ack|findstr|select-string|psql|mysql|sqlite3|duckdb)$/

function withoutHereDocuments(command: string): string {
  let closing: string | undefined
  const isCommand = (line: string): boolean => {
    const isInside = closing !== undefined
    if (!isInside) closing = HERE_DOCUMENT.exec(line)?.[1]
    else if (line.trim() === closing) closing = undefined
    return !isInside
  }
  const kept = command.split('\n').filter(isCommand).join('\n')
  return closing === undefined ? kept : command
}

function pipelinesOf(command: string): Pipeline[] {
  const pipelines: string[][][] = [[[]]]
  for (const [token] of withoutHereDocuments(command).slice(0, MOST_CHARS).replaceAll('\\\n', ' ').matchAll(TOKEN)) {
    const stages = pipelines.at(-1) as string[][]
    const words = stages.at(-1) as string[]
    if (token.startsWith('#')) continue
    if (/^\|(?!\|)/.test(token)) stages.push([])
    else if (/^(?:&&|\|\||[;&()\n])$/.test(token)) pipelines.push([[]])
    else if (words.length > 0 || !LEAD_IN.test(token))
      words.push(token.replace(/"((?:[^"\\]|\\.)*)"|'([^']*)'/gs, '$1$2'))
  }
  return pipelines.filter(([first]) => first?.length)
}

function programOf([first = '']: readonly string[]): string {
  return (first.split(/[/\\]/).at(-1) as string).toLowerCase().replace(/\.exe$/, '')
}

/** The files that one program prints as they are: none if it copies its input, and nothing if it is no printer. */
function printedBy(words: readonly string[], depth: number): string[] | undefined {
  const [program, rest] = [programOf(words), words.slice(1)]
  if (rest.some(word => /^1?>(?!&)|^<</.test(word))) return undefined
  const operands = rest
    .filter((word, nth) => !/^(?:-|\d?>|<$|\+?\d+$)/.test(word) && rest[nth - 1] !== '2>')
    .map(word => word.replace(/^</, ''))
  if (
    /^(?:tee|tr|cut|fold|select-object|out-string)$/.test(program) ||
    (/grep$/.test(program) && rest[0] === '-v' && operands.length === 1)
  )
    return []
  if (program === 'echo')
    return depth < MOST_NESTING && rest.some(word => word.includes('$('))
      ? nonEmpty(filesPrintedBy(rest.join(' '), depth + 1))
      : undefined
  if (program === 'sed') return rest.includes('-i') ? undefined : operands.slice(1)
  if (PRINTER.test(program)) return operands
  if (program === 'jq')
    return operands[0] === '.' ? operands.slice(1) : operands.length === 0 || rest[0] === '<' ? operands : undefined
  if (/^g?awk$/.test(program))
    return /^(?:NR[^{]*|1|(?:NR[^{]*)?\{ ?print(?: \$0)? ?\})$/.test(operands[0] ?? '') ? operands.slice(1) : undefined
  if (/grep$|^rg$/.test(program)) return /^[\^.]?$/.test(operands[0] ?? 'none') ? operands.slice(1) : undefined
  if (operands[0] === 'json.tool') return operands.slice(1)
  if (program === 'git') {
    const at = operands.findIndex(word => word === 'show' || word === 'cat-file')
    const blobs =
      at === -1 ? [] : operands.slice(at + 1).filter(word => word.includes(':') || operands[at] === 'cat-file')
    return blobs.length > 0 ? blobs.map(blob => blob.slice(blob.indexOf(':') + 1)) : undefined
  }
  if (!RUNNER.test(program) || depth >= MOST_NESTING) return undefined
  for (const start of rest.slice(0, MOST_RUNNER_WORDS).keys()) {
    const files = printedBy(rest.slice(start), MOST_NESTING)
    if (files) return files.length === 0 && program === 'xargs' ? ['{}'] : files
  }
  return nonEmpty(rest.filter(word => word.includes(' ')).flatMap(script => filesPrintedBy(script, depth + 1)))
}

function nonEmpty(files: string[]): string[] | undefined {
  return files.length > 0 ? files : undefined
}

/** What the last programs of a pipeline print, if they only copy. */
function filesOf(stages: Pipeline, depth: number): string[] {
  for (const words of stages.toReversed()) {
    const files = printedBy(words, depth)
    if (files?.length !== 0) return files ?? []
  }
  return []
}

/** The files that a shell command prints as they are, in whole or in part. A name may be a variable or a pattern. */
export function filesPrintedBy(command: string, depth = 0): string[] {
  return pipelinesOf(command).flatMap(stages => filesOf(stages, depth))
}

/** What one pipeline of a command adds to the output. It is a hint: the shell may have run something else. */
export interface Step {
  /** Its words, joined by spaces. */
  readonly text: string
  readonly files: readonly string[]
  /** The lines that it prints literally, as `echo` does. */
  readonly echoes: readonly string[]
  /** The agent asked for just these rows, by a pattern or a query. */
  readonly picks: boolean
  /** It shows only the start or the end of what its program wrote. */
  readonly cuts: boolean
}

/** The pipelines of a command that may print something, in order. */
export function stepsOf(command: string): Step[] {
  const picks = (words: readonly string[]): boolean =>
    (PICKER.test(programOf(words)) && !words.some(word => /^-[a-zA-Z]*v/.test(word))) ||
    (programOf(words) === 'git' && words.some(word => /^(?:log|reflog|grep|blame)$/.test(word)))
  return pipelinesOf(command)
    .filter(([first = []]) => !/^(?:cd|export|set|source|for|done|fi|\})$/.test(programOf(first)))
    .map(stages => {
      const [first = [], ...later] = stages
      const said = programOf(first) === 'echo' ? first.slice(1).filter(word => !/^-[en]$/.test(word)) : []
      return {
        text: stages.flat().join(' '),
        files: filesOf(stages, 0),
        echoes: said
          .join(' ')
          .split(/\\n|\n/)
          .filter(Boolean),
        picks: stages.some(picks),
        cuts: later.some(words => /^(?:head|tail|sed)$/.test(programOf(words))),
      }
    })
}
