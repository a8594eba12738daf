import { tally } from '../base/groups.js'

/** One string of a call's arguments. */
export interface Argument {
  /** Its name, or the way to it, as in `edits.0.text`. Arguments that are not JSON are one `command`. */
  readonly field: string
  readonly text: string
}

/** A shorter text is not much longer than its stub. */
const LEAST_CHARS = 400
const STRING_LITERAL = /"[^"\\]*(?:\\.[^"\\]*)*"/g

const stubbable = new WeakMap<object, readonly Argument[]>()

/** The strings that are long enough to stub. One that stands twice is left out, since it is replaced by its text. */
export function stubbableArguments(call: { readonly args: string }): readonly Argument[] {
  if (call.args.length < LEAST_CHARS) return []
  const known = stubbable.get(call)
  if (known) return known
  const all = stringsOf(call.args).filter(({ text }) => text.length >= LEAST_CHARS)
  const counts = tally(all.flatMap(({ field, text }) => [field, text]))
  const own = all.filter(({ field, text }) => counts.get(field) === 1 && counts.get(text) === 1 && text.isWellFormed())
  stubbable.set(call, own)
  return own
}

export function argumentOf(call: { readonly args: string }, field: string): string | undefined {
  return stubbableArguments(call).find(argument => argument.field === field)?.text
}

export function stringsOf(args: string): Argument[] {
  const parsed = parse(args)
  if (!parsed) return [{ field: 'command', text: args }]
  const found: Argument[] = []
  const open: [string, unknown][] = [['', parsed.value]]
  for (const [field, value] of open) {
    if (typeof value === 'string') found.push({ field, text: value })
    if (typeof value !== 'object' || value === null) continue
    for (const [key, inner] of Object.entries(value)) open.push([field ? `${field}.${key}` : key, inner])
  }
  return found
}

/** The arguments with `stub` for the string `text`. All else keeps its spelling. */
export function withArgument(args: string, text: string, stub: string): string {
  if (args === text) return stub
  return args.replace(STRING_LITERAL, literal =>
    literal.length > text.length && JSON.parse(literal) === text ? JSON.stringify(stub) : literal,
  )
}

function parse(args: string): { value: unknown } | undefined {
  try {
    return { value: JSON.parse(args) }
  } catch {
    return undefined
  }
}
