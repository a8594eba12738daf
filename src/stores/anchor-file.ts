import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { InputError, messageOf, unlessMissing } from '../core/base/errors.js'
import type { AnchorList, ListScope } from '../core/contract/anchor-list.js'
import { anchorOn, matching } from '../core/contract/anchor-list.js'
import { whileLocked } from '../files/lock.js'
import { dshHome, isInside } from '../files/paths.js'
import { replaceUsersFile } from '../files/private-files.js'
import { decodeWritten, encodingOf, type SavedEncoding } from '../files/saved-text.js'

interface ListFile {
  /** With their line endings, and the first with its byte order mark. */
  readonly lines: readonly string[]
  readonly encoding: SavedEncoding
}

function open(path: string): ListFile {
  let bytes: Buffer
  try {
    bytes = unlessMissing(() => readFileSync(path)) ?? Buffer.alloc(0)
  } catch (error) {
    throw new InputError(`cannot read the anchor list ${path}: ${messageOf(error)}`)
  }
  return {
    lines: decodeWritten(bytes, path).match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [],
    encoding: encodingOf(bytes),
  }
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
      const { lines, encoding } = open(path)
      const [changed, reply] = change(lines)
      if (changed) replaceUsersFile(path, iconv.encode(changed.join(''), encoding))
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
    throw new InputError(`${path} leads out of the workspace; name such a list in "anchorsFile"`)
  return path
}
