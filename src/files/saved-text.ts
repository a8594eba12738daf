import { isUtf8 } from 'node:buffer'
import { type InputError, inputError } from '../core/base/errors.js'
import type { Words } from '../core/base/locale.js'

export type SavedEncoding = 'utf-8' | 'utf-16le' | 'utf-16be' | 'gb18030'

const LINE_FEED = 0x0a

function markedEncoding(bytes: Uint8Array): SavedEncoding | undefined {
  const mark = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0)
  return mark === 0xfffe ? 'utf-16le' : mark === 0xfeff ? 'utf-16be' : undefined
}

/** For a file that a person wrote. What is not UTF-8 is taken for GBK, as Chinese Windows saves it. */
export function encodingOf(bytes: Uint8Array): SavedEncoding {
  return markedEncoding(bytes) ?? (isUtf8(bytes) ? 'utf-8' : 'gb18030')
}

export function notUtf8(name: string, line?: number): InputError {
  const place = line === undefined ? name : `${name}:${line}`
  return inputError({
    en: `${place} is not UTF-8 text. Save it as UTF-8, or convert it, as with \`iconv -f GBK -t UTF-8\`.`,
    zh: `${place} 不是 UTF-8 文本。请另存为 UTF-8，或用 \`iconv -f GBK -t UTF-8\` 之类的命令转换。`,
  })
}

/** Nothing tells GBK from Big5 or Windows-1252, so whoever reads a file as GBK must pass this on. */
export function readAsGbk(name: string): Words {
  return {
    en: `${name} is not UTF-8, so it was read as GBK. In any other encoding its text is garbled. Save it as UTF-8.`,
    zh: `${name} 不是 UTF-8，已按 GBK 读取；若实为其他编码，内容会是乱码。请另存为 UTF-8。`,
  }
}

/** Nothing for bytes that do not fit the encoding. With `stream`, they may end in the middle of a character. */
function decoded(bytes: Uint8Array, encoding: SavedEncoding, ignoreBOM: boolean, stream = false): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM }).decode(bytes, { stream })
  } catch {
    return undefined
  }
}

/** The text of a file that a person wrote, in its `encodingOf`, with its byte order mark. @throws InputError if it is no text. */
export function decodeWritten(bytes: Uint8Array, name: string): string {
  const text = decoded(bytes, encodingOf(bytes), true)
  if (text !== undefined && !text.includes('\0')) return text
  throw inputError({
    en: `${name} is not text in UTF-8, GBK, or UTF-16 with a byte order mark. Save it as UTF-8.`,
    zh: `${name} 不是 UTF-8、GBK 或带字节顺序标记的 UTF-16 文本。请另存为 UTF-8。`,
  })
}

/** The text of a file that a program wrote: UTF-8, or UTF-16 with a byte order mark. @throws InputError if it is neither. */
export function decodeText(bytes: Uint8Array, name: string): string {
  const text = decoded(bytes, markedEncoding(bytes) ?? 'utf-8', false)
  if (text === undefined || text.includes('\0')) throw notUtf8(name)
  return text
}

/** The same for a log, in which a crash may have left zeros, or torn a line in the middle of a character. */
export function decodeLog(bytes: Uint8Array, name: string): string {
  const encoding = markedEncoding(bytes) ?? 'utf-8'
  const line = encoding === 'utf-8' && !isUtf8(bytes) ? firstForeignLine(bytes) : undefined
  if (line !== undefined) throw notUtf8(name, line)
  return new TextDecoder(encoding).decode(bytes)
}

function firstForeignLine(bytes: Uint8Array): number | undefined {
  for (let [start, number] = [0, 1]; start < bytes.length; number++) {
    const feed = bytes.indexOf(LINE_FEED, start)
    const line = bytes.subarray(start, feed === -1 ? undefined : feed)
    if (!isUtf8(line) && decoded(line, 'utf-8', false, true) === undefined) return number
    start += line.length + 1
  }
  return undefined
}
