import type { EventBody, SessionEvent } from '../contract/events/session.js'
import type { Clock, EventStore } from '../contract/services.js'
import { demandReadable } from './event-check.js'
import { emptyState, evolve, type SessionState } from './session-state.js'

/** One process's view of one session: its state, kept in step with the store, and able to outlast the store's faults. */
export class SessionLog {
  state: SessionState = emptyState()
  /** The markers that the session had before its log was removed from the store. */
  readonly former = new Set<string>()
  #version = 0
  /** Events that are already part of `state` but not yet in the store. They go with the next append. */
  #unsaved: SessionEvent[] = []
  readonly #session: string
  readonly #store: EventStore
  readonly #clock: Clock

  constructor(session: string, store: EventStore, clock: Clock) {
    this.#session = session
    this.#store = store
    this.#clock = clock
  }

  get hasUnsaved(): boolean {
    return this.#unsaved.length > 0
  }

  get unsavedFailure(): string | undefined {
    const failure = this.#unsaved.findLast(event => event.type === 'failed')
    return failure && `${failure.part}: ${failure.message}`
  }

  /** Takes in what other processes appended. Returns how many damaged records it passed over. */
  async catchUp(): Promise<number> {
    const news = await this.#store.read(this.#session, this.#version)
    if (news.version === this.#version) return news.damaged
    if (news.version > this.#version && !this.hasUnsaved) {
      news.events.reduce(evolve, this.state)
      this.#version = news.version
      return news.damaged
    }
    if (news.version < this.#version) for (const id of this.state.markers.keys()) this.former.add(id)
    // Unsaved events will be stored after the news, so they have to be folded after it too.
    const all = await this.#store.read(this.#session, 0)
    this.state = [...all.events, ...this.#unsaved].reduce(evolve, emptyState())
    this.#version = all.version
    return news.damaged
  }

  /** Returns the events that were stored, or nothing if another process got there first. */
  async commit(bodies: readonly EventBody[]): Promise<SessionEvent[] | undefined> {
    const fresh = this.#stamp(bodies)
    const waiting = this.#unsaved.length
    const batch = [...this.#unsaved, ...fresh]
    if (batch.length === 0) return batch
    const version = await this.#store.append(this.#session, this.#version, batch)
    if (version === 'conflict') return undefined
    this.#version = version
    this.#unsaved = this.#unsaved.slice(waiting)
    fresh.reduce(evolve, this.state)
    return batch
  }

  /** Applies events that cannot be stored just now. */
  hold(bodies: readonly EventBody[]): void {
    for (const event of this.#stamp(bodies)) {
      evolve(this.state, event)
      this.#unsaved.push(event)
    }
  }

  #stamp(bodies: readonly EventBody[]): SessionEvent[] {
    const at = this.#clock.now()
    const events = bodies.map((body): SessionEvent => Object.freeze({ ...body, v: 1, at }))
    events.forEach(demandReadable)
    return events
  }
}

/** Another session's state, as the store has it. */
export async function storedState(store: EventStore, session: string): Promise<SessionState> {
  return (await store.read(session, 0)).events.reduce(evolve, emptyState())
}
