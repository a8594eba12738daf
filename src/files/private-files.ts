import { randomUUID } from 'node:crypto'
import {
  appendFileSync,
  chmodSync,
  closeSync,
  fdatasyncSync,
  mkdirSync,
  openSync,
  promises,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname } from 'node:path'
import { isMissingFile, unlessMissing } from '../core/base/errors.js'
import { digestOf } from '../core/base/text.js'

// These calls are synchronous on purpose: for small local files they cost a fraction of a trip through the thread pool.

const OWNER_ONLY_FILE = 0o600
const OWNER_ONLY_FOLDER = 0o700

function inFolder<T>(path: string, write: () => T): T {
  try {
    return write()
  } catch (error) {
    if (!isMissingFile(error)) throw error
    mkdirSync(dirname(path), { recursive: true, mode: OWNER_ONLY_FOLDER })
    return write()
  }
}

export function appendPrivately(path: string, text: string): void {
  inFolder(path, () => appendFileSync(path, text, { mode: OWNER_ONLY_FILE }))
}

/** A name beside `path` for its content on the way in or out. `gc` and `forget` know such names. */
export const draftOf = (path: string): string => `${path}.${randomUUID()}.tmp`

/** Writes and syncs a draft, then has `publish` give it its name. A crash leaves the whole file or none. */
export function writePrivately(
  path: string,
  content: string | Uint8Array,
  publish: (draft: string, path: string) => void = renameSync,
): void {
  const draft = draftOf(path)
  const file = inFolder(path, () => openSync(draft, 'wx', OWNER_ONLY_FILE))
  try {
    try {
      writeFileSync(file, content)
      fdatasyncSync(file)
    } finally {
      closeSync(file)
    }
    publish(draft, path)
  } finally {
    rmSync(draft, { force: true })
  }
}

/** The same for content so large that the thread must not wait for the disk. */
export async function writeInBackground(
  path: string,
  content: Uint8Array,
  publish: (draft: string) => void,
): Promise<void> {
  const draft = draftOf(path)
  try {
    inFolder(path, () => closeSync(openSync(draft, 'wx', OWNER_ONLY_FILE)))
    await promises.writeFile(draft, content, { mode: OWNER_ONLY_FILE, flush: true })
    publish(draft)
  } finally {
    rmSync(draft, { force: true })
  }
}

/** Replaces a file that the user keeps, in one step. A link stays a link, and the file keeps its permissions. */
export function replaceUsersFile(path: string, content: string | Uint8Array): void {
  const target = unlessMissing(() => realpathSync(path)) ?? path
  const mode = statSync(target, { throwIfNoEntry: false })?.mode
  writePrivately(target, content, draft => {
    if (mode !== undefined) chmodSync(draft, mode)
    renameSync(draft, target)
  })
}

/**
 * A file name for a session id that stays inside its folder and differs for different ids, also where names ignore
 * case or are reserved, as on Windows. Plain ids are their own names.
 */
export function sessionFileName(session: string): string {
  const plain = /^[a-z0-9][a-z0-9_-]{0,99}$/.test(session) && !/^(con|prn|aux|nul|com\d|lpt\d)$/.test(session)
  if (plain) return `${session}.jsonl`
  return `${session.replace(/[^\w-]/g, '_').slice(0, 60)}~${digestOf(JSON.stringify(session)).slice(0, 16)}.jsonl`
}
