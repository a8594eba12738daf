import { readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { unlessMissing } from '../core/base/errors.js'
import { rootsIn } from '../core/contract/events/cited.js'
import type { SessionEvent } from '../core/contract/events/session.js'
import { sessionFileName, writePrivately } from '../files/private-files.js'

/** Which sessions have which root: a folder for each root, and in it a file for each session that holds its id. */
export class RootIndex {
  readonly #folder: string

  constructor(folder: string) {
    this.#folder = folder
  }

  add(session: string, events: readonly SessionEvent[]): void {
    for (const root of rootsIn(events)) writePrivately(this.#pathOf(root, session), JSON.stringify(session))
  }

  sessions(root: string): string[] {
    const folder = join(this.#folder, root)
    return (unlessMissing(() => readdirSync(folder)) ?? [])
      .filter(name => name.endsWith('.json'))
      .flatMap(name => sessionIn(join(folder, name)) ?? [])
  }

  remove(session: string, events: readonly SessionEvent[]): void {
    for (const root of rootsIn(events)) {
      rmSync(this.#pathOf(root, session), { force: true })
      try {
        rmdirSync(join(this.#folder, root))
      } catch {
        // Another session has the root too.
      }
    }
  }

  #pathOf(root: string, session: string): string {
    return join(this.#folder, root, sessionFileName(session).replace(/l$/, ''))
  }
}

/** Nothing for a file that has just been removed, or is damaged. */
function sessionIn(path: string): string | undefined {
  try {
    return String(JSON.parse(readFileSync(path, 'utf8')))
  } catch {
    return undefined
  }
}
