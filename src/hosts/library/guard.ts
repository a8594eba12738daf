import { randomUUID } from 'node:crypto'
import type { GuardOptions } from '../../compose.js'
import { startEngine } from '../../compose.js'
import type { Listener, Notifications } from '../../core/contract/notifications.js'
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
  const engine = await startEngine(options)
  const { notices, original, on, close } = engine
  return { notices, original, on, close, session: (id = randomUUID(), given = {}) => openSession(engine, id, given) }
}
