import { EventEmitter } from 'eventemitter3'
import { describeFault, FAULTS_BEFORE_SWITCH_OFF, isFault } from '../contract/attempt.js'
import type { SessionEvent } from '../contract/events/session.js'
import { isInherited } from '../contract/events/session.js'
import type { Listener, Notifications } from '../contract/notifications.js'

export class Notifier {
  readonly #emitter = new EventEmitter<keyof Notifications>()

  /** Returns the function that unsubscribes. A listener that throws or rejects disturbs nothing else. */
  on<Name extends keyof Notifications>(name: Name, listener: Listener<Name>): () => void {
    const guarded = async (payload: Notifications[Name], session: string): Promise<void> => {
      try {
        await listener(payload, session)
      } catch (error) {
        if (name !== 'failure') this.emit('failure', { part: `${name} listener`, message: String(error) }, session)
      }
    }
    this.#emitter.on(name, guarded)
    return () => void this.#emitter.off(name, guarded)
  }

  emit<Name extends keyof Notifications>(name: Name, payload: Notifications[Name], session: string): void {
    this.#emitter.emit(name, payload, session)
  }

  /** Failures are left out: they are announced as they happen, since the store may be what failed. */
  announce(session: string, event: SessionEvent, faults: ReadonlyMap<string, number>): void {
    if (isInherited(event)) return
    if (event.type === 'history-edited') this.emit('edit', event, session)
    if (event.type === 'model-asked' && event.failure)
      this.emit('failure', { part: 'model', message: event.failure }, session)
    if (event.type === 'premises-checked') this.emit('premises', event, session)
    if (event.type === 'recalled') this.emit('recall', event, session)
    if (event.type === 'result-passed' || event.type === 'result-measured' || event.type === 'result-rewritten') {
      this.emit('decision', event, session)
    }
    for (const attempt of 'attempts' in event ? event.attempts.filter(isFault) : []) {
      const { strategy } = attempt
      const end = (faults.get(strategy) ?? 0) >= FAULTS_BEFORE_SWITCH_OFF ? '; it is now off for this session' : ''
      this.emit('failure', { part: `strategy ${strategy}`, message: describeFault(attempt) + end }, session)
    }
  }
}
