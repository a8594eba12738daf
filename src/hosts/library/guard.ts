import { randomUUID } from 'node:crypto'
import { compose, type GuardOptions } from '../../compose.js'
import type { Listener, Notifications } from '../../core/contract/notifications.js'
import { fixedLocale } from '../../core/contract/policy.js'
import { anyOriginal } from '../../core/recall/originals.js'
import { openSession, type Session, type SessionOptions } from './session.js'

/** The product, set up by one policy, for any number of sessions. */
export interface Guard {
  /** Settings that were passed over, and why. Show them to the user. */
  readonly notices: readonly string[]
  /** Opens a session, or resumes the one with that id. */
  session(id?: string, options?: SessionOptions): Session
  /**
   * The whole original behind any marker in the home folder. This is for its owner; a model gets `Session.recall`.
   *
   * @throws {@link InputError} if there is none.
   */
  original(marker: string): Promise<string>
  /** Subscribes to a notification, and returns the function that unsubscribes. */
  on<Name extends keyof Notifications>(name: Name, listener: Listener<Name>): () => void
  /** Finishes the work in hand and waits for the sinks. */
  close(): Promise<void>
}

/**
 * Reads the policy and sets up a guard.
 *
 * @throws {@link InputError} if the settings or the policy file are wrong.
 */
export async function createGuard(options: GuardOptions = {}): Promise<Guard> {
  const engine = await compose(options)
  const { runtime, notifier, pipeline, notices } = engine
  return {
    notices,
    session: (id = randomUUID(), sessionOptions = {}) => openSession(engine, id, sessionOptions),
    original: async marker => (await anyOriginal(marker, fixedLocale(runtime.policy), runtime)).text,
    on: (name, listener) => notifier.on(name, listener),
    close: () => pipeline.close(),
  }
}
