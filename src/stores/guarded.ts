import { withDeadline } from '../core/base/deadline.js'
import { messageOf } from '../core/base/errors.js'
import { PlainError, unquoted } from '../core/base/unquoted.js'
import type { Archive, EventStore } from '../core/contract/services.js'
import { ErasedError, StorageError } from '../core/contract/storage.js'

async function access<T>(work: () => Promise<T>, ms: number, what: string, text?: string): Promise<T> {
  try {
    return await withDeadline(work(), ms, what)
  } catch (error) {
    if (error instanceof ErasedError) throw error
    // The system's own errors quote nothing, and a log that is being archived may well hold their words.
    const isPlain = text === undefined || error instanceof PlainError || (error as NodeJS.ErrnoException)?.syscall
    throw new StorageError(isPlain ? messageOf(error) : unquoted(error, [text]), { cause: error })
  }
}

/** A store whose failures are known as its own. One that hangs fails instead, so that the host gets its text. */
export function guardedStore(store: EventStore, ms: number): EventStore {
  const rooted = store.rooted?.bind(store)
  return {
    read: (session, after) => access(() => store.read(session, after), ms, 'reading the event store'),
    append: (session, expected, events) =>
      access(() => store.append(session, expected, events), ms, 'writing the event store'),
    sessions: () => store.sessions(),
    ...(rooted && { rooted: (root: string) => access(() => rooted(root), ms, 'reading the event store') }),
    ...(store.stamps && { stamps: store.stamps.bind(store) }),
    ...(store.citing && { citing: store.citing.bind(store) }),
  }
}

export function guardedArchive(archive: Archive, ms: number): Archive {
  return {
    put: (text, wanted) => access(() => archive.put(text, wanted), ms, 'writing the archive', text),
    get: id => access(() => archive.get(id), ms, 'reading the archive'),
  }
}
