import type { Readable } from 'node:stream'

/** Splits at line feeds alone. Newer Nodes' `readline` also splits at U+2028, which JSON leaves as it is in a string. */
export async function* linesOf(stream: Readable): AsyncGenerator<string> {
  let open = ''
  for await (const chunk of stream.setEncoding('utf8')) {
    const [first, ...others] = (chunk as string).split('\n')
    open += first
    for (const next of others) {
      yield open
      open = next
    }
  }
  if (open !== '') yield open
}
