import { LRUCache } from 'lru-cache'
import type { Records } from '../core/contract/engine.js'
import type { SessionEvent } from '../core/contract/events/session.js'

const MOST_LOGS = 16

/** One state of a session's log. */
export class Log {
  /** Empty if there is no such session. */
  readonly stamp: string
  readonly events: readonly SessionEvent[]
  readonly #made = new Map<string, unknown>()

  constructor(stamp: string, events: readonly SessionEvent[]) {
    this.stamp = stamp
    this.events = events
  }

  /** Makes a view once for this state. A name must always stand for the same type. */
  async once<View>(name: string, make: () => View | Promise<View>): Promise<View> {
    if (!this.#made.has(name)) this.#made.set(name, await make())
    return this.#made.get(name) as View
  }
}

/** The logs that were looked at last. One that has changed is read whole, since it may have been forgotten and begun again. */
export class OpenLogs {
  readonly #logs = new LRUCache<string, Log>({ max: MOST_LOGS })

  async get(records: Records, session: string): Promise<Log> {
    const stamp = (await records.stamps(session)).get(session) ?? ''
    const known = this.#logs.get(session)
    if (known?.stamp === stamp) return known
    const log = new Log(stamp, stamp === '' ? [] : (await records.read(session, 0)).events)
    this.#logs.set(session, log)
    return log
  }
}
