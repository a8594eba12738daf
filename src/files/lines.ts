import type { Readable } from 'node:stream'
import { notUtf8 } from './saved-text.js'

/** Splits at line feeds alone. Newer Nodes' `readline` also splits at U+2028, which JSON leaves as it is in a string. */
export function linesOf(stream: Readable): AsyncGenerator<string> {
  return split(stream.setEncoding('utf8'))
}

/** The same for a user's file. @throws InputError once it meets bytes that are not UTF-8. */
export function utf8LinesOf(stream: Readable, name: string): AsyncGenerator<string> {
  return split(strictly(stream, name))
}

async function* strictly(chunks: AsyncIterable<Buffer>, name: string): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true })
  const decode = (chunk: Buffer): string => {
    try {
      return decoder.decode(chunk, { stream: true })
    } catch {
      throw notUtf8(name)
    }
  }
  for await (const chunk of chunks) {
    // UTF-16 without a byte order mark can pass for UTF-8.
    if (chunk.includes(0)) throw notUtf8(name)
    yield decode(chunk)
  }
}

async function* split(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let open = ''
  for await (const piece of pieces) {
    const [first, ...others] = piece.split('\n')
    open += first
    for (const next of others) {
      yield open
      open = next
    }
  }
  if (open !== '') yield open
}
