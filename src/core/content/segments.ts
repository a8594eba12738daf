import type { ContentKind } from './classify.js'
import { classify } from './classify.js'
import { isEditable } from './editable.js'
import type { Step } from './shell.js'
import type { Framed, Lines } from './split.js'
import { framedParts } from './split.js'

/** A run of a document's lines that is one kind of content. */
export interface Segment extends Lines {
  readonly content: ContentKind
  /** It may show a file that people edit or apply. */
  readonly editable: boolean
  /** The command may have cut it short and printed something else after it. */
  readonly mayRunOn: boolean
}

/** A command's output, and what is known of the command. */
export interface Output {
  readonly lines: readonly string[]
  /** What it is when taken as one. */
  readonly content: ContentKind
  readonly steps: readonly Step[]
  readonly seams: readonly Lines[]
}

type Part = Lines & { readonly frame?: Framed['frame'] }

const KIND_OF = { diff: 'diff', json: 'json', tests: 'log', seam: 'prose' } as const
const PRODUCER = { diff: /\b(?:diff|show|log)\b/, tests: /test|tox|nox|make/, json: /./, seam: /^$/ }
const SOURCE_FILE = /\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|swift|rb|php|c|cc|cpp|h|cs|sh|toml|css|html)$|file$/i
/** So little text around a log or a diff is no output of its own. */
const LEAST_REST_CHARS = 300

/** Cuts an output where its text proves a border. The command is only a hint, and in doubt a part counts as editable. */
export function segmentsOf(output: Output): Segment[] {
  const { lines, steps } = output
  const parts = partsOf(output)
  const files = steps.flatMap(step => step.files)
  const mayRunOn = steps.slice(0, -1).some(step => step.cuts)
  const picks = steps.some(step => step.picks)
  return parts.map(part => {
    const own = lines.slice(part.from, part.to)
    const text = own.join('\n')
    const content = part.frame ? KIND_OF[part.frame] : parts.length === 1 ? output.content : classify(text, own)
    // Beside other output, a file's own content is not known.
    const isFile = (file: string): boolean =>
      isEditable(file, content, text) || (steps.length > 1 && !/\.|log/i.test(file))
    const editable = files.some(isFile) && !isBesideFiles(part, output)
    const isPicked = picks && content === 'log' && part.frame !== 'tests'
    return { from: part.from, to: part.to, content: isPicked ? 'listing' : content, editable, mayRunOn }
  })
}

function partsOf({ lines, content, steps, seams }: Output): Part[] {
  const whole = [{ from: 0, to: lines.length }]
  if (content === 'json' && seams.length === 0 && steps.every(step => step.files.length === 0) && isOneValue(lines))
    return whole
  const echoed = new Set(steps.length > 1 ? steps.flatMap(step => step.echoes) : [])
  const echoes =
    echoed.size === 0 ? [] : lines.flatMap((line, from) => (echoed.has(line) ? { from, to: from + 1 } : []))
  // A document quotes what it holds.
  if (seams.length === 0 && lines.some(line => line.startsWith('```'))) return whole
  const atAnEnd = ({ from, to }: Lines): boolean => from === 0 || to >= lines.length - 1
  const framed = framedParts(
    lines,
    [...seams, ...(echoes.length <= 4 * echoed.size ? echoes : [])].sort((a, b) => a.from - b.from),
  )
    // A value amid a log is one of its records.
    .filter(part => part.frame !== 'json' || content !== 'log' || atAnEnd(part))
  const parts: Part[] = []
  let next = 0
  for (const part of framed) {
    if (part.from > next) parts.push({ from: next, to: part.from })
    parts.push(part)
    next = part.to
  }
  if (next < lines.length) parts.push({ from: next, to: lines.length })
  const [only, second] = framed
  const charsOf = ({ from, to }: Lines): number => lines.slice(from, to).join('').trim().length
  const isJsonLines =
    content === 'json' &&
    framed.every(({ from, to }) => to - from === 1) &&
    lines.every(line => /^(?:[{["\d]|\s*$)/.test(line))
  if (!only || isJsonLines) return whole
  const rest = parts.reduce((sum, part) => sum + (part.frame ? 0 : charsOf(part)), 0)
  const isAll = !second && KIND_OF[only.frame] === content && rest < (content === 'json' ? 1 : LEAST_REST_CHARS)
  return isAll && steps.every(step => step.files.length === 0) ? whole : parts
}

/** Such a text has no border in it, whether or not it parses. */
function isOneValue(lines: readonly string[]): boolean {
  const last = lines.length - 1
  return (
    last === 0 || lines.every((line, nth) => (nth === 0 || nth === last ? /^[[\]{}]\r?$/.test(line) : line[0] === ' '))
  )
}

/** The part is framed, a step of the command makes such output, and it lies at the end that no file is printed at. */
function isBesideFiles({ from, to, frame }: Part, { lines, steps }: Output): boolean {
  if (!frame) return false
  const files = steps.flatMap(step => step.files)
  if (!files.every(file => SOURCE_FILE.test(file) || (frame !== 'json' && /\.(?:json|ya?ml)$/.test(file)))) return false
  const makesIt = (step: Step | undefined): boolean => step?.files.length === 0 && PRODUCER[frame].test(step.text)
  const spoken = steps.filter(step => step.echoes.length === 0)
  const isOwn = (line: string): boolean => line.trim() === '' || steps.some(step => step.echoes.includes(line))
  return (
    (makesIt(spoken[0]) && lines.slice(0, from).every(isOwn)) ||
    (makesIt(spoken.at(-1)) && lines.slice(to).every(isOwn))
  )
}
