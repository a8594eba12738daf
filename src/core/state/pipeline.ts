import { LRUCache } from 'lru-cache'
import { concatMap, filter, groupBy, lastValueFrom, merge, mergeMap, type Observable, Subject } from 'rxjs'
import { withDeadline } from '../base/deadline.js'
import { wordsOf } from '../base/errors.js'
import { unparsed, unquoted } from '../base/unquoted.js'
import type { SessionEvent } from '../contract/events/session.js'
import type { Clock, EventStore, Model } from '../contract/services.js'
import type { BoundSink } from '../contract/sink.js'
import { StorageError } from '../contract/storage.js'
import type { HostEvent, Outcome } from './host-event.js'
import { impatient } from './impatient.js'
import type { Notifier } from './notifier.js'
import type { Runtime } from './runtime.js'
import { SessionLog } from './session-log.js'
import type { SessionState } from './session-state.js'

export interface PipelineParts {
  readonly store: EventStore
  readonly clock: Clock
  readonly sinks: readonly BoundSink[]
  readonly notifier: Notifier
  readonly deadlineMs: number
  /** Lets go of what the store holds open. */
  release(): Promise<void>
  /** Takes in an edited policy before a decision. Returns what the user should be told. */
  refresh(): Promise<readonly Error[]>
  /** As the policy in force now has it. */
  runtime(): Runtime
}

interface Job {
  readonly session: string
  run(): Promise<void>
}

interface Stored {
  readonly session: string
  readonly events: readonly SessionEvent[]
  /** Settles once the reply has had its turn. It starts when the events are stored, or a busy host would outrun its sinks. */
  readonly replied: Promise<unknown>
}

const OPEN_SESSIONS = 512
const CONFLICT_RETRIES = 20

/** Takes host events to the store and on to the sinks: in order within a session, sessions side by side. */
export class Pipeline {
  readonly #parts: PipelineParts
  readonly #jobs = new Subject<Job>()
  readonly #stored = new Subject<Stored>()
  readonly #idle = new Subject<string>()
  readonly #waiting = new Map<string, number>()
  readonly #logs = new LRUCache<string, SessionLog>({ max: OPEN_SESSIONS })
  readonly #jobsDone: Promise<unknown>
  readonly #sinksDone: Promise<unknown>
  #closing: Promise<void> | undefined

  constructor(parts: PipelineParts) {
    this.#parts = parts
    const finished = (work: Observable<unknown>): Promise<unknown> => lastValueFrom(work, { defaultValue: undefined })
    this.#jobsDone = finished(
      this.#jobs.pipe(
        groupBy(job => job.session, { duration: ({ key }) => this.#idle.pipe(filter(session => session === key)) }),
        mergeMap(jobsOfSession => jobsOfSession.pipe(concatMap(job => job.run()))),
      ),
    )
    this.#sinksDone = finished(
      merge(...parts.sinks.map(sink => this.#stored.pipe(concatMap(stored => this.#feed(sink, stored))))),
    )
  }

  /**
   * Resolves with the reply once its events are stored, or with the fallback if they cannot be.
   * `model` stands in while the policy names none.
   */
  async submit<Reply>(session: string, event: HostEvent<Reply>, model?: Model): Promise<Reply> {
    if (this.#closing) return (await event.fallBack(this.lastKnown(session), this.#parts.runtime(), 'storage')).reply
    this.#waiting.set(session, (this.#waiting.get(session) ?? 0) + 1)
    return new Promise((resolve, reject) => {
      const run = async (): Promise<void> => {
        await this.#answer(session, event, model).then(resolve, reject)
        this.#release(session)
      }
      this.#jobs.next({ session, run })
    })
  }

  /** A session's state as this process last saw it. It is empty for one that the process has not met. */
  lastKnown(session: string): SessionState {
    return this.#logOf(session).state
  }

  /** The markers that this process saw a session lose with its log. */
  formerMarkers(session: string): ReadonlySet<string> {
    return this.#logOf(session).former
  }

  /** Records and announces a failure that the host is shielded from. The record is in English. */
  report(session: string, part: string, error: unknown): void {
    const failure = { part, message: unparsed(error) }
    try {
      this.#logOf(session).hold([{ type: 'failed', part, message: wordsOf(error).en }])
    } catch {
      // Without a working clock no event can be made, but the failure is still announced.
    }
    this.#parts.notifier.emit('failure', failure, session)
  }

  /** The last failure of each session that the store has not taken yet. */
  unsavedFailures(): string[] {
    return [...this.#logs.values()].reverse().flatMap(log => log.unsavedFailure ?? [])
  }

  /** Finishes the work in hand and lets the sinks catch up. Later host events get their fallback. */
  close(): Promise<void> {
    this.#closing ??= this.#drain()
    return this.#closing
  }

  async #drain(): Promise<void> {
    this.#jobs.complete()
    await this.#jobsDone
    await this.#saveHeldEvents()
    this.#stored.complete()
    await this.#sinksDone
    await this.#saveHeldEvents()
    await this.#parts.release()
  }

  async #saveHeldEvents(): Promise<void> {
    const saves = [...this.#logs.entries()].filter(([, log]) => log.hasUnsaved)
    // A store that fails here has been reported already, when it made these events wait.
    await Promise.allSettled(
      saves.map(([session, log]) => this.#commit(session, log, () => ({ events: [], reply: 0 }))),
    )
  }

  async #answer<Reply>(session: string, event: HostEvent<Reply>, model: Model | undefined): Promise<Reply> {
    for (const problem of await this.#parts.refresh()) this.report(session, 'policy', problem)
    const [log, own] = [this.#logOf(session), this.#parts.runtime()]
    const runtime = own.model || !model ? own : { ...own, model }
    try {
      return await this.#commit(session, log, state => event.decide(state, runtime))
    } catch (error) {
      const failure = error instanceof StorageError ? 'storage' : 'core'
      this.report(session, failure, failure === 'core' && event.texts ? unquoted(error, event.texts()) : error)
      const { events, reply } = await event.fallBack(
        log.state,
        { ...runtime, archive: impatient(runtime.archive) },
        failure,
      )
      log.hold(events)
      return reply
    }
  }

  async #commit<Reply>(
    session: string,
    log: SessionLog,
    decide: (state: SessionState) => Outcome<Reply> | Promise<Outcome<Reply>>,
  ): Promise<Reply> {
    for (let tries = 0; tries < CONFLICT_RETRIES; tries++) {
      const damaged = await log.catchUp()
      if (damaged > 0) this.#parts.notifier.emit('failure', damageNotice(damaged), session)
      const outcome = await decide(log.state)
      const stored = await log.commit(outcome.events)
      if (!stored) continue
      outcome.stored?.(log.state)
      for (const event of stored) this.#parts.notifier.announce(session, event, log.state.faults)
      if (stored.length > 0) this.#stored.next({ session, events: stored, replied: new Promise(setImmediate) })
      return outcome.reply
    }
    throw new StorageError(`other processes changed the session ${CONFLICT_RETRIES} times in a row`)
  }

  async #feed(sink: BoundSink, { session, events, replied }: Stored): Promise<void> {
    await replied
    try {
      await withDeadline(sink.write(session, events), this.#parts.deadlineMs, 'the write')
    } catch (error) {
      this.report(session, `sink ${sink.name}`, error)
    }
  }

  #release(session: string): void {
    const waiting = (this.#waiting.get(session) ?? 1) - 1
    if (waiting > 0) {
      this.#waiting.set(session, waiting)
      return
    }
    this.#waiting.delete(session)
    this.#idle.next(session)
  }

  #logOf(session: string): SessionLog {
    const log = this.#logs.get(session) ?? new SessionLog(session, this.#parts.store, this.#parts.clock)
    this.#logs.set(session, log)
    return log
  }
}

function damageNotice(damaged: number): { part: string; message: string } {
  return { part: 'storage', message: `passed over ${damaged} damaged record(s) in the session's log` }
}
