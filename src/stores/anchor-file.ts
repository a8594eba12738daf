import { isAscii, isUtf8 } from 'node:buffer'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { inputError, messageOf, unlessMissing } from '../core/base/errors.js'
import type { AnchorList, ListScope, Reading } from '../core/contract/anchor-list.js'
import { anchorOn, matching } from '../core/contract/anchor-list.js'
import { whileLocked } from '../files/lock.js'
import { dshHome, isInside } from '../files/paths.js'
import { replaceUsersFile } from '../files/private-files.js'
import { decodeWritten, encodingOf, readAsGbk, type SavedEncoding } from '../files/saved-text.js'

interface ListFile {
  /** With their line endings, and the first with its byte order mark. */
  readonly lines: readonly string[]
  readonly encoding: SavedEncoding
  readonly bytes: Buffer
}

const splitLines = (text: string): string[] => text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? []

function open(path: string): ListFile {
  let bytes: Buffer
  try {
    bytes = unlessMissing(() => readFileSync(path)) ?? Buffer.alloc(0)
  } catch (error) {
    throw inputError({
      en: `cannot read the anchor list ${path}: ${messageOf(error)}`,
      zh: `无法读取锚点清单 ${path}：${messageOf(error)}`,
    })
  }
  return { lines: splitLines(decodeWritten(bytes, path)), encoding: encodingOf(bytes), bytes }
}

/** Even UTF-8 is an assumption: a few words of GBK can be valid UTF-8. */
function readingsOf(path: string): Reading[] {
  const { lines, encoding, bytes } = open(path)
  if (encoding === 'gb18030') return [{ text: readAsGbk(path), isGuess: true }]
  if (isAscii(bytes) || lines[0]?.startsWith('\ufeff')) return []
  return [{ text: { en: `${path} was read as UTF-8.`, zh: `${path} 已按 UTF-8 读取。` }, isGuess: false }]
}

/**
 * Each of `lines` that stands where it stood keeps its bytes, since GBK may be the wrong reading and does not give
 * all bytes back. @throws InputError if what is left of a list in GBK would be read as other text.
 */
function bytesAfter(
  path: string,
  before: ListFile,
  lines: readonly string[],
  encode: (text: string) => Buffer,
): Buffer {
  if (before.encoding !== 'gb18030') return encode(lines.join(''))
  const saved = splitLines(before.bytes.toString('latin1'))
  const bytes = Buffer.concat(
    lines.map((line, nth) => (line === before.lines[nth] ? Buffer.from(saved[nth] as string, 'latin1') : encode(line))),
  )
  if (isAscii(bytes) || !isUtf8(bytes)) return bytes
  throw inputError({
    en: `${path} is left as it was: it was read as GBK, and what would remain of it would be read as UTF-8. Save it as UTF-8 first.`,
    zh: `${path} 未作改动：它是按 GBK 读取的，而删改后剩下的内容会被当作 UTF-8。请先另存为 UTF-8。`,
  })
}

/** A list that does not exist is empty. @throws InputError if it cannot be read. */
export function readAnchors(path: string): string[] {
  return [...new Set(open(path).lines.flatMap(line => anchorOn(line) ?? []))]
}

let edits: Promise<unknown> = Promise.resolve()

/** Edits run in the order in which they were asked for, and under a lock, so that each sees the one before. */
function edit<T>(
  path: string,
  change: (lines: readonly string[]) => [lines: readonly string[] | undefined, reply: T],
): Promise<T> {
  const result = edits.then(async () => {
    const { default: iconv } = await import('iconv-lite')
    return whileLocked(path, () => {
      const before = open(path)
      const [changed, reply] = change(before.lines)
      const encode = (text: string): Buffer => iconv.encode(text, before.encoding)
      if (changed) replaceUsersFile(path, bytesAfter(path, before, changed, encode))
      return reply
    })
  })
  edits = result.catch(() => undefined)
  return result
}

function addAnchor(path: string, anchor: string): Promise<boolean> {
  return edit(path, lines => {
    if (lines.some(line => anchorOn(line) === anchor)) return [undefined, false]
    const ending = /\r\n?|\n/.exec(lines[0] ?? '')?.[0] ?? '\n'
    const unfinished = /[^\r\n\ufeff]$/.test(lines.at(-1) ?? '')
    return [[...lines, `${unfinished ? ending : ''}- ${anchor}${ending}`], true]
  })
}

async function removeAnchors(path: string, text: string): Promise<string[]> {
  // Taking the lock would make the list's folder.
  await edits
  if (!existsSync(path)) return []
  return edit(path, lines => {
    const going = matching(
      lines.flatMap(line => anchorOn(line) ?? []),
      text,
    )
    const gone = new Set(going)
    const staying = lines.map(line => (gone.has(anchorOn(line) ?? '') ? (/^\ufeff/.exec(line)?.[0] ?? '') : line))
    return [going.length > 0 ? staying : undefined, going]
  })
}

export function fileList(path: string): AnchorList {
  return {
    path,
    read: () => edits.then(() => readAnchors(path)),
    readings: () => edits.then(() => readingsOf(path)),
    add: anchor => addAnchor(path, anchor),
    remove: text => removeAnchors(path, text),
  }
}

/** @throws InputError if the workspace's list is a link that leads out of the workspace. */
export function listPath(scope: ListScope, anchorsFile: string, workspace: string): string {
  if (anchorsFile) return anchorsFile
  if (scope === 'default') return join(dshHome(), 'anchors.md')
  const path = join(workspace, '.dsh-meow', 'anchors.md')
  if (!isInside(path, workspace))
    throw inputError({
      en: `${path} leads out of the workspace; name such a list in "anchorsFile"`,
      zh: `${path} 链接到了工作区之外；这样的清单请用 "anchorsFile" 指定`,
    })
  return path
}
