import { readFileSync } from 'node:fs'
import { InputError, messageOf, unlessMissing } from '../../core/base/errors.js'
import { decodeText } from '../../files/saved-text.js'
import { fieldsOf, type Wire } from '../../formats/wire.js'

/** A client's settings, which are empty if there is no such file. @throws InputError if they cannot be read. */
export function readSettings(path: string, parse: (text: string) => unknown): Wire {
  try {
    const text = unlessMissing(() => decodeText(readFileSync(path), 'it')) ?? ''
    return text.trim() === '' ? {} : fieldsOf(parse(text))
  } catch (error) {
    // The parser's message may quote the file, which may hold a key.
    const { code, lineNumber } = error as { code?: string; lineNumber?: number }
    const cause =
      code || error instanceof InputError
        ? messageOf(error)
        : `it is malformed${lineNumber ? ` at line ${lineNumber}` : ''}`
    throw new InputError(`cannot tell the provider from ${path}: ${cause}`)
  }
}
