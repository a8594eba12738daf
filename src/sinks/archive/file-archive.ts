import { existsSync, linkSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { unlessMissing } from '../../core/errors.js'
import { candidateIds } from '../../core/marker.js'
import type { Archive, Archived } from '../../core/services.js'
import { writePrivately } from '../../core/store/private-files.js'
import { digestOf } from '../../core/text.js'

/** Plain UTF-8 files named by their digest, so each text is kept once and damage shows when it is read. */
export class FileArchive implements Archive {
  readonly #folder: string

  constructor(folder: string) {
    this.#folder = folder
  }

  async put(text: string, wanted?: string): Promise<string> {
    for (const id of candidateIds(digestOf(text), wanted)) {
      const path = this.#pathOf(id)
      if (!existsSync(path) && claim(path, text)) return id
      const held = await this.get(id)
      if (held.status === 'found' && held.text !== text) continue
      if (held.status !== 'found') writePrivately(path, text)
      return id
    }
    throw new Error('another text with the same SHA-256 is in the archive')
  }

  async get(id: string): Promise<Archived> {
    const text = /^[0-9a-f]+$/.test(id) ? unlessMissing(() => readFileSync(this.#pathOf(id), 'utf8')) : undefined
    if (text === undefined) return { status: 'missing' }
    return digestOf(text).startsWith(id) ? { status: 'found', text } : { status: 'damaged' }
  }

  #pathOf(id: string): string {
    return join(this.#folder, 'v1', id.slice(0, 2), `${id}.txt`)
  }
}

/** A hard link never replaces a file, so of two processes that race for one id only one gets it. */
function claim(path: string, text: string): boolean {
  let claimed = true
  writePrivately(path, text, draft => {
    try {
      linkSync(draft, path)
    } catch {
      // Either a rival won, or the file system has no hard links.
      claimed = !existsSync(path)
      if (claimed) renameSync(draft, path)
    }
  })
  return claimed
}
