import { hashOf } from '../base/text.js'

/** Which row of which text holds a line. It keeps numbers only, since a session has many thousands of lines. */
export class LinePlaces {
  /** By the hash of a line, its newest entry. */
  readonly #newest = new Map<number, number>()
  /** Three numbers an entry: the text, the row, and the entry before it with that hash. */
  #entries = new Int32Array(3 * 256)
  #end = 0

  /** Texts are noted in the order of their numbers. Only a text's first row with a line counts. */
  note(line: string, text: number, row: number): void {
    const hash = hashOf(line)
    const before = this.#newest.get(hash) ?? -1
    if (before !== -1 && this.#entries[before] === text) return
    if (this.#end === this.#entries.length) {
      const larger = new Int32Array(2 * this.#end)
      larger.set(this.#entries)
      this.#entries = larger
    }
    this.#newest.set(hash, this.#end)
    this.#entries[this.#end++] = text
    this.#entries[this.#end++] = row
    this.#entries[this.#end++] = before
  }

  /** The newest first. Now and then one holds another line with the same hash. */
  *of(line: string): Generator<readonly [text: number, row: number]> {
    const entries = this.#entries
    for (let at = this.#newest.get(hashOf(line)) ?? -1; at !== -1; at = entries[at + 2] as number)
      yield [entries[at] as number, entries[at + 1] as number]
  }
}
