import { candidateIds } from '../../core/base/marker.js'
import { digestOf } from '../../core/base/text.js'
import type { Archive, Archived } from '../../core/contract/services.js'

/** Keeps texts for the life of the process. */
export class MemoryArchive implements Archive {
  readonly #texts = new Map<string, string>()

  async put(text: string, wanted?: string): Promise<string> {
    const digest = digestOf(text)
    const id = candidateIds(digest, wanted).find(candidate => (this.#texts.get(candidate) ?? text) === text) ?? digest
    this.#texts.set(id, text)
    return id
  }

  async get(id: string): Promise<Archived> {
    const text = this.#texts.get(id)
    return text === undefined ? { status: 'missing' } : { status: 'found', text }
  }
}
