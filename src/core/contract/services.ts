import type { TokenCounter } from '../base/tokens/counter.js'
import type { SessionEvent } from './events/session.js'

/** Tells the time, in milliseconds since 1970. */
export interface Clock {
  /** The present moment. */
  now(): number
}

/** What a read of a session's log found. */
export interface LogSlice {
  /** The events, oldest first. */
  readonly events: readonly SessionEvent[]
  /** The version that the next append must expect. An empty log is at 0. */
  readonly version: number
  /** How many stored records could not be read and were passed over. */
  readonly damaged: number
}

/** An append-only log of events for each session. */
export interface EventStore {
  /** The events that were appended after version `after`. */
  read(session: string, after: number): Promise<LogSlice>
  /**
   * Appends all of the events or none, and returns the new version.
   * Returns `'conflict'` if the log is no longer at `expected`.
   */
  append(session: string, expected: number, events: readonly SessionEvent[]): Promise<number | 'conflict'>
  /** The ids of all sessions that have events, those that changed last first. */
  sessions(): Promise<string[]>
  /** Those whose events cite an archive id, in the same order. Without it their logs are searched. */
  citing?(id: string): Promise<string[]>
  /** Those with a `history-rooted` event of this root, in the same order. Without it their logs are searched. */
  rooted?(root: string): Promise<string[]>
  /**
   * For each session, or for `only` that one, a text that changes whenever its log does, also when the log is removed
   * and begun again. They are in the order of `sessions`. Without it the panel reads each log to see what is new.
   */
  stamps?(only?: string): Promise<Map<string, string>>
}

/** What the archive holds under an id. */
export type Archived =
  | { readonly status: 'found'; readonly text: string }
  | {
      readonly status: 'missing' | 'damaged' | 'erased'
      /** It is missing because `gc` or the archive's bounds dropped it. */
      readonly dropped?: boolean
    }

/** Texts by the digest of their content. */
export interface Archive {
  /**
   * Stores a text durably and returns its id: the shortest prefix of its SHA-256 that no other text holds.
   * `wanted` is a prefix to try first, by which an imported text keeps its id.
   */
  put(text: string, wanted?: string): Promise<string>
  /** The text under an id. */
  get(id: string): Promise<Archived>
}

/** A question for a model. */
export interface ModelRequest {
  /** The instructions. */
  readonly system: string
  /** The text to work on. */
  readonly prompt: string
  /** The longest reply. A model that reasons first needs room for that on top. */
  readonly maxTokens: number
  /** For strategies: throws if a reply is of no use, which is then recorded and treated as a failure of the model. */
  readonly check?: (text: string) => void
  /** For models: the milliseconds until `signal` fires. */
  readonly deadlineMs?: number
  /** Fires when the answer is no longer wanted. */
  readonly signal?: AbortSignal
}

/** A model's answer. */
export interface ModelReply {
  /** What it wrote. */
  readonly text: string
  /** It ended by itself, and was not cut off. */
  readonly finished: boolean
  /** It declined to answer. */
  readonly refused?: boolean
  /** Input and output tokens, if the provider reported them. */
  readonly tokens?: number
}

/** A language model, for the strategies that opt in to one. */
export interface Model {
  /** Asks once. It rejects on a failure, and need not retry. */
  complete(request: ModelRequest): Promise<ModelReply>
}

/** The services that an embedder may replace. */
export interface Services {
  /** Where events are kept. */
  readonly store: EventStore
  /** Where texts are kept. */
  readonly archive: Archive
  /** The source of event times. */
  readonly clock: Clock
  /** The count on which decisions rest. */
  readonly tokens: TokenCounter
  /** The model that writes summaries, if there is one. */
  readonly model: Model | undefined
}

/** Finds an original that Density archived: for one of `sessions`, or for any session if none are given. */
export type LegacyArchive = (id: string, sessions?: readonly string[]) => string | undefined
