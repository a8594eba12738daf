import { LRUCache } from 'lru-cache'
import type { Locale } from '../../core/base/locale.js'
import { printable } from '../../core/base/text.js'
import { onAndOff, statusLines } from '../../core/contract/limits.js'
import type { Origin } from '../../core/contract/status.js'

const REMEMBERED_SESSIONS = 10_000

/** Says what is on and off in each session: at its first request, and again whenever that changes. */
export class Announcer {
  readonly #said = new LRUCache<string, string>({ max: REMEMBERED_SESSIONS })

  /** Nothing if there is no news. */
  newsOf(session: string, { host, name, agent }: Origin, off: readonly string[], locale: Locale): string | undefined {
    if (this.#said.get(session) === off.join()) return undefined
    this.#said.set(session, off.join())
    const who = [host, name ?? session, agent ?? []].flat().join(' · ')
    return [printable(who), ...statusLines(onAndOff(off, locale), locale)].join('\n  ')
  }
}
