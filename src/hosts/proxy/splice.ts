import { isWire, originOf } from '../../formats/messages/wire.js'

interface Span {
  readonly from: number
  readonly to: number
}

const [QUOTE, BACKSLASH, COMMA, COLON] = ['"', '\\', ',', ':'].map(sign => sign.charCodeAt(0))
const isOpening = (code: number): boolean => code === 0x7b || code === 0x5b
const isClosing = (code: number): boolean => code === 0x7d || code === 0x5d

/**
 * The JSON of `after`, in which all that it shares with `before` keeps the bytes that it has in `source`: numbers as
 * spelt, escapes, the order of keys. `before` must be `source` parsed, and `after` made from it without changing it.
 */
export function splice(source: Buffer, before: unknown, after: unknown): Buffer {
  // In Latin-1 an offset in the text is one in the bytes, and no byte of a longer character looks like punctuation.
  const text = source.toString('latin1')
  const out: (Span | string)[] = []
  const copy = (span: Span): void => {
    const last = out.at(-1)
    if (typeof last === 'object' && last.to === span.from) out[out.length - 1] = { from: last.from, to: span.to }
    else out.push(span)
  }

  const writeObject = (
    span: Span,
    old: Readonly<Record<string, unknown>>,
    now: Readonly<Record<string, unknown>>,
  ): void => {
    const parts = childrenOf(text, span)
    const places = new Map<string, Span>()
    for (let nth = 0; nth < parts.length; nth += 2) {
      const { from, to } = parts[nth] as Span
      places.set(JSON.parse(source.toString('utf8', from, to)), parts[nth + 1] as Span)
    }
    let { from } = span
    for (const [key, place] of [...places].sort(([, a], [, b]) => a.from - b.from)) {
      if (now[key] === old[key]) continue
      copy({ from, to: place.from })
      write(place, old[key], now[key])
      from = place.to
    }
    copy({ from, to: span.to - 1 })
    const added = Object.keys(now).filter(key => !places.has(key))
    out.push(
      `${added.map((key, nth) => `${places.size + nth > 0 ? ',' : ''}${JSON.stringify(key)}:${JSON.stringify(now[key])}`).join('')}}`,
    )
  }

  const writeArray = (span: Span, old: readonly unknown[], now: readonly unknown[]): void => {
    const parts = childrenOf(text, span)
    const indexes = new Map(old.map((element, index) => [element, index]))
    let next = 0
    out.push('[')
    for (const [nth, element] of now.entries()) {
      const index = old[next] === element ? next : (indexes.get(element) ?? indexes.get(originOf(element)))
      if (nth > 0 && index === next && text[(parts[next] as Span).from - 1] === ',')
        copy({ from: (parts[next] as Span).from - 1, to: (parts[next] as Span).from })
      else if (nth > 0) out.push(',')
      if (index === undefined) out.push(JSON.stringify(element))
      else write(parts[index] as Span, old[index], element)
      next = (index ?? next - 1) + 1
    }
    out.push(']')
  }

  const write = (span: Span, old: unknown, now: unknown): void => {
    if (old === now) copy(span)
    else if (Array.isArray(old) && Array.isArray(now)) writeArray(span, old, now)
    else if (isWire(old) && isWire(now) && Object.keys(old).every(key => key in now)) writeObject(span, old, now)
    else out.push(JSON.stringify(now))
  }

  write(trimmed(text, 0, text.length), before, after)
  return Buffer.concat(
    out.map(part => (typeof part === 'string' ? Buffer.from(part) : source.subarray(part.from, part.to))),
  )
}

function trimmed(text: string, start: number, end: number): Span {
  let [from, to] = [start, end]
  while (from < to && text.charCodeAt(from) <= 0x20) from++
  while (to > from && text.charCodeAt(to - 1) <= 0x20) to--
  return { from, to }
}

/** The elements of an array, or the keys and values of an object in turn. The text is known to be valid JSON. */
function childrenOf(text: string, { from, to }: Span): Span[] {
  const children: Span[] = []
  let [start, depth] = [from + 1, 0]
  for (let at = start; at < to - 1; at++) {
    const code = text.charCodeAt(at)
    if (code === QUOTE) at = endOfString(text, at)
    else if (isOpening(code)) depth++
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
