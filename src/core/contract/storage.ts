import type { Archive, EventStore } from './services.js'

/** The event store or the archive failed. Any other error in a decision is the product's own. */
export class StorageError extends Error {
  override name = 'StorageError'
}

/** The archive refuses a text that its owner has erased, so that a host which still has it cannot bring it back. */
export class ErasedError extends Error {
  override name = 'ErasedError'
}

export async function unlessErased<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work
  } catch (error) {
    if (error instanceof ErasedError) return undefined
    throw error
  }
}

export interface HeldText {
  readonly id: string
  readonly bytes: number
  /** When it was last put, in milliseconds since 1970. */
  readonly usedAt: number
}

/** What `gc`, `forget` and `doctor` need beyond the ports. */
export interface ManagedArchive extends Archive {
  list(): Promise<HeldText[]>
  /** The text under an id as it lies there, damaged or not. Empty if there is none. */
  peek(id: string): Promise<string>
  /** Takes the text away, and leaves word that it was erased. */
  erase(id: string): Promise<void>
  /** Takes the text away, unless it was put again after `usedAt`, and says whether it did. It may be put again. */
  drop(text: HeldText): Promise<boolean>
}

export interface ManagedStore extends EventStore {
  /** All of a session's log, unchecked, with its events in order. What is not even JSON comes as its text. */
  records(session: string): Promise<unknown[]>
  remove(session: string): Promise<void>
}

export interface Storage {
  readonly store: ManagedStore
  readonly archive: ManagedArchive
  /** Lets go of what it holds open. */
  release(): Promise<void>
}

/** For a caller who is told of a failure: the store's or archive's own error, with its class and code. */
export function withOwnError<T>(work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => Promise.reject(error instanceof StorageError ? error.cause : error))
}
