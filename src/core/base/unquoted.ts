import { DeadlineError } from './deadline.js'
import { messageOf } from './errors.js'
import { asPattern, shorten } from './text.js'

/** An error of ours whose message is known to quote no text of a conversation. */
export class PlainError extends Error {}

const MOST_CHARS = 200
/** So many bytes in common with a text are taken for a quotation of it. */
const LEAST_BYTES = 8
const GAP = '[…]'

/** V8 quotes the text around the fault. */
const JSON_FAULT = /(?:Unexpected token '.{1,2}', (?:\.\.\.)?)?".*"(?:\.\.\.)? is not valid JSON/s
/** What counts as a quotation however short it is: all between quotes, and a word with a digit. */
const SHORT = /(?<=")[^"]{2,}(?=")|(?<=')[^']{2,}(?=')|(?<=`)[^`]{2,}(?=`)|(?=\w{3})\w*\d\w*/g

/** An error's message, without what the JSON parser quotes. */
export const unparsed = (error: unknown): string => messageOf(error).replace(JSON_FAULT, 'a text is not valid JSON')

/**
 * An error's message, fit for a log: it has a gap wherever it repeats one of the `texts` that its thrower was given.
 * A text that the thrower encoded first is not recognised.
 */
export function unquoted(error: unknown, texts: Iterable<string>): string {
  const message = shorten(unparsed(error), MOST_CHARS)
  if (error instanceof PlainError || error instanceof DeadlineError) return message
  const suspects = suspectsIn(message)
  const found = occurring(new Set(suspects.map(({ text }) => text)), texts)
  const quotations = suspects.filter(({ text }) => found.has(text))
  const isQuoted = (from: number, to: number): boolean =>
    quotations.some(({ at, text }) => at < to && from < at + text.length)
  // Whole words go, since the ends of a quotation may be too short to tell.
  return message
    .replace(/\S+/g, (word, at: number) => (isQuoted(at, at + word.length) ? GAP : word))
    .replace(/\[…\](?:\s+\[…\])+/g, GAP)
}

interface Stretch {
  readonly at: number
  readonly text: string
}

function suspectsIn(message: string): Stretch[] {
  const runs = Array.from({ length: message.length }, (_, at) => {
    let end = at
    while (end < message.length && Buffer.byteLength(message.slice(at, end)) < LEAST_BYTES) end++
    return { at, text: message.slice(at, end) }
  })
  return [
    ...runs.filter(({ text }) => Buffer.byteLength(text) >= LEAST_BYTES),
    ...[...message.matchAll(SHORT)].map(({ index, 0: text }) => ({ at: index, text })),
  ]
}

/** Those of `wanted` that stand in a text, in any case. Each text is read once. */
function occurring(wanted: ReadonlySet<string>, texts: Iterable<string>): Set<string> {
  const left = new Map([...wanted].map(text => [text, asPattern(text)]))
  const anyLeft = (): RegExp => new RegExp([...left.values()].map(source => `(${source})`).join('|'), 'gi')
  let pattern = anyLeft()
  for (const text of texts) {
    for (let match = pattern.exec(text); match && left.size > 0; match = pattern.exec(text)) {
      left.delete([...left.keys()][match.slice(1).findIndex(Boolean)] as string)
      pattern = Object.assign(anyLeft(), { lastIndex: match.index })
    }
  }
  return new Set([...wanted].filter(text => !left.has(text)))
}
