import type { Element, Patch } from '../../formats/patch.js'
import { patched } from '../../formats/patch.js'

interface Span {
  readonly from: number
  readonly to: number
}

const [QUOTE, BACKSLASH, COMMA, COLON] = ['"', '\\', ',', ':'].map(sign => sign.charCodeAt(0))
const LONG_STRING = 500
const isOpening = (code: number): boolean => code === 0x7b || code === 0x5b
const isClosing = (code: number): boolean => code === 0x7d || code === 0x5d

/**
 * The JSON in `source` with a patch applied. All that the patch does not name keeps its bytes: numbers as spelt, escapes,
 * the order of keys. The patch must have been made for `source` as it parses.
 */
export function splice(source: Buffer, patch: Patch): Buffer {
  // In Latin-1 an offset in the text is one in the bytes, and no byte of a longer character looks like punctuation.
  const text = source.toString('latin1')
  const longStrings = new Map<number, number>()
  const out: (Span | string)[] = []
  const copy = (span: Span): void => {
    const last = out.at(-1)
    if (typeof last === 'object' && last.to === span.from) out[out.length - 1] = { from: last.from, to: span.to }
    else out.push(span)
  }

  const writeObject = (span: Span, fields: Readonly<Record<string, Patch>>): void => {
    const parts = childrenOf(text, span, longStrings)
    const places = new Map<string, Span>()
    for (let nth = 0; nth < parts.length; nth += 2) {
      const { from, to } = parts[nth] as Span
      const spelt = text.slice(from + 1, to - 1)
      places.set(/^\w*$/.test(spelt) ? spelt : JSON.parse(source.toString('utf8', from, to)), parts[nth + 1] as Span)
    }
    const [named, added]: [[string, Span][], string[]] = [[], []]
    for (const key of Object.keys(fields)) {
      const place = places.get(key)
      if (place) named.push([key, place])
      else added.push(`${JSON.stringify(key)}:${JSON.stringify(patched(undefined, fields[key] as Patch))}`)
    }
    let { from } = span
    for (const [key, place] of named.sort(([, a], [, b]) => a.from - b.from)) {
      copy({ from, to: place.from })
      write(place, fields[key])
      from = place.to
    }
    copy({ from, to: span.to - 1 })
    if (added.length > 0) out.push(`${places.size > 0 ? ',' : ''}${added.join(',')}`)
    copy({ from: span.to - 1, to: span.to })
  }

  const writeArray = (span: Span, elements: readonly Element[]): void => {
    const parts = childrenOf(text, span, longStrings)
    out.push('[')
    for (const [nth, element] of elements.entries()) {
      const part = 'index' in element ? (parts[element.index] as Span) : undefined
      // The source's own comma lets neighbours be copied as one span.
      if (nth > 0 && part && text[part.from - 1] === ',') copy({ from: part.from - 1, to: part.from })
      else if (nth > 0) out.push(',')
      if ('value' in element) out.push(JSON.stringify(element.value))
      else write(part as Span, element.patch)
    }
    out.push(']')
  }

  const write = (span: Span, change: Patch | undefined): void => {
    if (!change) copy(span)
    else if ('elements' in change) writeArray(span, change.elements)
    else if ('fields' in change) writeObject(span, change.fields)
    else out.push(JSON.stringify(change.value))
  }

  write(trimmed(text, 0, text.length), patch)
  return joined(out, source)
}

function joined(parts: readonly (Span | string)[], source: Buffer): Buffer {
  const size = parts.reduce<number>(
    (sum, part) => sum + (typeof part === 'string' ? Buffer.byteLength(part) : part.to - part.from),
    0,
  )
  const bytes = Buffer.alloc(size)
  let at = 0
  for (const part of parts)
    at += typeof part === 'string' ? bytes.write(part, at) : source.copy(bytes, at, part.from, part.to)
  return bytes
}

function trimmed(text: string, start: number, end: number): Span {
  let [from, to] = [start, end]
  while (from < to && text.charCodeAt(from) <= 0x20) from++
  while (to > from && text.charCodeAt(to - 1) <= 0x20) to--
  return { from, to }
}

/**
 * The elements of an array, or the keys and values of an object in turn. The text is known to be valid JSON.
 * `longStrings` says where those end that were passed before, on the way down.
 */
function childrenOf(text: string, { from, to }: Span, longStrings: Map<number, number>): Span[] {
  const children: Span[] = []
  let [start, depth] = [from + 1, 0]
  for (let at = start; at < to - 1; at++) {
    const code = text.charCodeAt(at)
    if (code === QUOTE) {
      const end = longStrings.get(at) ?? endOfString(text, at)
      if (end - at > LONG_STRING) longStrings.set(at, end)
      at = end
    } else if (isOpening(code)) depth++
    else if (isClosing(code)) depth--
    else if (depth === 0 && (code === COMMA || code === COLON)) {
      children.push(trimmed(text, start, at))
      start = at + 1
    }
  }
  const last = trimmed(text, start, to - 1)
  if (last.from < last.to) children.push(last)
  return children
}

function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); ; at = text.indexOf('"', at + 1)) {
    let slashes = 0
    while (text.charCodeAt(at - slashes - 1) === BACKSLASH) slashes++
    if (slashes % 2 === 0) return at
  }
}
