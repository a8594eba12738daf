import { isUtf8 } from 'node:buffer'
import { InputError } from '../core/base/errors.js'

export type SavedEncoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'gb18030'

/** UTF-16 is known by its byte order mark. What is not UTF-8 is taken for GBK, as Chinese Windows saves it. */
export function encodingOf(bytes: Uint8Array): SavedEncoding {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0)
  if (mark === 0xfffe || mark === 0xfeff) return mark === 0xfffe ? 'utf-16le' : 'utf-16be'
  return isUtf8(bytes) ? 'utf-8' : 'gb18030'
}

/** The text of a file that a person wrote, with its byte order mark. @throws InputError if it is no text. */
export function decodeWritten(bytes: Uint8Array, name: string): string {
  try {
    const text = new TextDecoder(encodingOf(bytes), { fatal: true, ignoreBOM: true }).decode(bytes)
    if (!text.includes('\0')) return text
  } catch {
    // Refused below.
  }
  throw new InputError(`${name} is not text in UTF-8, GBK, or UTF-16 with a byte order mark`)
}

/** The text of a file that a program wrote, and may have left torn in the middle of a character. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = encodingOf(bytes)
  return new TextDecoder(encoding === 'gb18030' ? 'utf-8' : encoding).decode(bytes)
}
