import { InputError } from '../../core/base/errors.js'
import type { Item } from '../../core/contract/item.js'
import type { MessageFormat } from '../../formats/messages/format.js'
import { checkMessages } from '../../formats/messages/prepare.js'
import type { Element } from '../../formats/patch.js'
import { elementOf } from '../../formats/patch.js'
import type { Wire } from '../../formats/wire.js'
import { Refusal } from './channel.js'

/** One message of a request: one of the host's as it is, one of the host's changed, or one of ours. */
export type Entry = { readonly index?: number; readonly message?: Wire }

/** What the bridge holds of one session, so that both sides send only what has changed. */
export class History {
  messages: readonly Wire[] = []
  itemsByMessage: readonly (readonly Item[])[] = []
  format: MessageFormat | undefined
  #replied: readonly string[] = []

  /** Keeps the first `keep` messages, and puts `fresh` after them. Returns whether the history only grew. */
  update(keep: unknown, fresh: unknown, newFormat: () => MessageFormat, formatName: string): boolean {
    if (typeof keep !== 'number' || !Number.isInteger(keep) || keep < 0)
      throw new InputError('"keep" must be a whole number, 0 or more')
    if (keep > this.messages.length)
      throw new Refusal('out-of-step', `the bridge holds ${this.messages.length} messages; send all, with "keep": 0`)
    const grew = keep > 0 && keep === this.messages.length
    const format = grew && this.format ? this.format : newFormat()
    const messages = [...this.messages.slice(0, keep), ...checkMessages(fresh, format, formatName)]
    const read = grew ? this.itemsByMessage : []
    this.itemsByMessage = [...read, ...messages.slice(read.length).map(message => format.read(message))]
    this.messages = messages
    this.format = format
    if (keep === 0) this.#replied = []
    return grew
  }

  /** How many entries of the last reply still hold, and those that follow them. */
  changes(sent: readonly Element[]): { keep: number; entries: Entry[] } {
    const entries = sent.map((element): Entry => {
      if ('value' in element) return { message: element.value as Wire }
      return element.patch ? { index: element.index, message: elementOf(this.messages, element) as Wire } : element
    })
    const replied = entries.map(entry => JSON.stringify(entry))
    const differs = replied.findIndex((line, place) => line !== this.#replied[place])
    const keep = differs === -1 ? replied.length : differs
    this.#replied = replied
    return { keep, entries: entries.slice(keep) }
  }
}
