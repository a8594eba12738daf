import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { ROOT } from './cli.js'
import { jsonLines } from './scratch.js'

/** What a scripted session sent and stored, compared with its file in test/golden. `vitest -u` records it anew. */
export class Golden {
  #lines = []
  #last = []

  note(record) {
    this.#lines.push(JSON.stringify(record))
  }

  /** Only what differs from the request before is written out, and a message that the host gave only as its index. */
  request(sent, given = [], more = {}) {
    const indexes = new Map(given.map((message, index) => [JSON.stringify(message), index]))
    const messages = sent.map(message => indexes.get(JSON.stringify(message)) ?? message)
    const differs = messages.findIndex((message, at) => JSON.stringify(message) !== JSON.stringify(this.#last[at]))
    const same = differs === -1 ? messages.length : differs
    this.note({ same, rest: messages.slice(same), ...more })
    this.#last = messages
  }

  /** Adds every commit in the home folder, without its time, nonce and working folder, and compares. */
  async match(name) {
    const folder = join(process.env.DENSITY_HOME, 'events')
    for (const file of readdirSync(folder).sort())
      for (const { session, version, events } of jsonLines(join(folder, file)))
        for (const { at: _, ...event } of events)
          this.note({
            session,
            version,
            event: { ...event, origin: event.origin && { ...event.origin, folder: undefined } },
          })
    await expect(`${this.#lines.join('\n')}\n`).toMatchFileSnapshot(`${ROOT}test/golden/${name}.jsonl`)
  }
}
