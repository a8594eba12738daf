import type { Locale } from '../base/locale.js'
import type { AnchorList, ListScope } from './anchor-list.js'
import type { HostSession, SessionSetup } from './host-session.js'
import type { Item } from './item.js'
import type { Listener, Notifications } from './notifications.js'
import type { Policy } from './policy.js'
import type { Archived, EventStore } from './services.js'
import type { HostTools, ToolDefinition } from './tools.js'

/** What is stored, for reading only. */
export interface Records extends Required<Pick<EventStore, 'read' | 'sessions' | 'stamps'>> {
  text(id: string): Promise<Archived>
  /** The list of `workspace`, if that is another than the engine's. @throws InputError if it lies where it may not. */
  anchorList(scope: ListScope, workspace?: string): Pick<AnchorList, 'path' | 'read' | 'readings'>
  /** The last failure of each session that the store has not taken yet. */
  unsavedFailures(): string[]
}

/** The product under one workspace's policy, as a host sees it. */
export interface Engine {
  /** Settings that were passed over, and why. */
  readonly notices: readonly string[]
  readonly records: Records
  /** The policy in force now. */
  policy(): Policy
  /** The language of the person who runs the host: by `locale`, and under `auto` by their system's. */
  userLocale(): Locale
  session(id: string, setup?: SessionSetup): HostSession
  /** The tools of a session that must have them before it can be opened. */
  toolsAtStart(setup: SessionSetup, inSight: () => readonly Item[]): ToolDefinition[]
  /** For calls that name no session: those of one credential, or without one, of the home folder's owner. */
  toolsOf(owner?: string): HostTools
  /** The whole original behind any marker. @throws InputError if there is none. */
  original(marker: string): Promise<string>
  /** Records and announces a failure that the host has carried on from. */
  report(session: string, part: string, error: unknown): void
  on<Name extends keyof Notifications>(name: Name, listener: Listener<Name>): () => void
  /** Finishes the work in hand and waits for the sinks. */
  close(): Promise<void>
}
