import { existsSync, linkSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs'
import { basename, join } from 'node:path'
import { isMissingFile, unlessMissing } from '../../core/base/errors.js'
import { candidateIds } from '../../core/base/marker.js'
import { digestOf, isLarge } from '../../core/base/text.js'
import type { Archived } from '../../core/contract/services.js'
import { ErasedError, type HeldText, type ManagedArchive } from '../../core/contract/storage.js'
import { appendPrivately, draftOf, writeInBackground, writePrivately } from '../../files/private-files.js'

const [TEXT, ERASED] = ['.txt', '.erased']
const isId = (id: string): boolean => /^[0-9a-f]{8,64}$/.test(id)

/** Plain UTF-8 files named by their digest, so each text is kept once and damage shows when it is read. */
export class FileArchive implements ManagedArchive {
  readonly #folder: string

  constructor(folder: string) {
    this.#folder = join(folder, 'v1')
  }

  async put(text: string, wanted?: string): Promise<string> {
    for (const id of candidateIds(digestOf(text), wanted)) {
      const path = this.#pathOf(id)
      if (existsSync(this.#pathOf(id, ERASED))) throw new ErasedError()
      if (!existsSync(path) && (await claim(path, text))) return id
      const held = await this.get(id)
      if (held.status === 'found' && held.text !== text) continue
      if (held.status !== 'found' || !touch(path)) writePrivately(path, text)
      return id
    }
    throw new Error('another text with the same SHA-256 is in the archive')
  }

  async get(id: string): Promise<Archived> {
    if (!isId(id)) return { status: 'missing' }
    if (existsSync(this.#pathOf(id, ERASED))) return { status: 'erased' }
    const text = unlessMissing(() => readFileSync(this.#pathOf(id), 'utf8'))
    if (text === undefined) return { status: 'missing', ...(this.#wasDropped(id) && { dropped: true }) }
    return digestOf(text).startsWith(id) ? { status: 'found', text } : { status: 'damaged' }
  }

  async peek(id: string): Promise<string> {
    return (isId(id) && unlessMissing(() => readFileSync(this.#pathOf(id), 'utf8'))) || ''
  }

  async list(): Promise<HeldText[]> {
    const names = unlessMissing(() => readdirSync(this.#folder, { recursive: true, encoding: 'utf8' })) ?? []
    return names.flatMap(name => {
      const id = basename(name, TEXT)
      const stats = name.endsWith(TEXT) && isId(id) ? statSync(this.#pathOf(id), { throwIfNoEntry: false }) : undefined
      return stats ? [{ id, bytes: stats.size, usedAt: stats.mtimeMs }] : []
    })
  }

  async erase(id: string): Promise<void> {
    // An empty file, which a full disk still takes.
    writePrivately(this.#pathOf(id, ERASED), '')
    rmSync(this.#pathOf(id), { force: true })
  }

  async drop({ id, usedAt }: HeldText): Promise<boolean> {
    const path = this.#pathOf(id)
    const isUnused = (file: string): boolean => statSync(file, { throwIfNoEntry: false })?.mtimeMs === usedAt
    if (!isUnused(path)) return false
    // Once it is moved aside no `put` can touch it, so the second look is final.
    const aside = draftOf(path)
    unlessMissing(() => renameSync(path, aside))
    if (!isUnused(aside)) {
      unlessMissing(() => renameSync(aside, path))
      return false
    }
    rmSync(aside, { force: true })
    // After the removal, which makes room for it on a full disk.
    if (!this.#wasDropped(id)) appendPrivately(this.#droppedList(id), `${id}\n`)
    return true
  }

  #wasDropped(id: string): boolean {
    return `\n${unlessMissing(() => readFileSync(this.#droppedList(id), 'utf8'))}`.includes(`\n${id}\n`)
  }

  #droppedList(id: string): string {
    return join(this.#folder, id.slice(0, 2), 'dropped')
  }

  #pathOf(id: string, ending: string = TEXT): string {
    return join(this.#folder, id.slice(0, 2), id + ending)
  }
}

/** Tells a sweep that the text is in use. Returns whether it was still there. */
function touch(path: string): boolean {
  try {
    utimesSync(path, new Date(), new Date())
    return true
  } catch (error) {
    // On a read-only disk the text is there all the same.
    return !isMissingFile(error)
  }
}

/** A hard link never replaces a file, so of two processes that race for one id only one gets it. */
async function claim(path: string, text: string): Promise<boolean> {
  let claimed = true
  const publish = (draft: string): void => {
    try {
      linkSync(draft, path)
    } catch {
      // Either a rival won, or the file system has no hard links.
      claimed = !existsSync(path)
      if (claimed) renameSync(draft, path)
    }
  }
  if (isLarge(text)) await writeInBackground(path, Buffer.from(text), publish)
  else writePrivately(path, text, publish)
  return claimed
}
