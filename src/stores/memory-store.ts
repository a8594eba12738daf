import type { SessionEvent } from '../core/contract/events/session.js'
import type { EventStore, LogSlice } from '../core/contract/services.js'

/** Keeps events for the life of the process. */
export class MemoryStore implements EventStore {
  readonly #commits = new Map<string, (readonly SessionEvent[])[]>()

  async read(session: string, after: number): Promise<LogSlice> {
    const commits = this.#commits.get(session) ?? []
    return { events: commits.slice(after).flat(), version: commits.length, damaged: 0 }
  }

  async append(session: string, expected: number, events: readonly SessionEvent[]): Promise<number | 'conflict'> {
    const commits = this.#commits.get(session) ?? []
    if (commits.length !== expected) return 'conflict'
    this.#commits.delete(session)
    this.#commits.set(session, commits)
    return commits.push([...events])
  }

  async sessions(): Promise<string[]> {
    return [...this.#commits.keys()].reverse()
  }
}
