import { withDeadline } from '../core/base/deadline.js'
import { messageOf } from '../core/base/errors.js'
import type { Archive, EventStore } from '../core/contract/services.js'
import { ErasedError, StorageError } from '../core/contract/storage.js'

async function access<T>(work: () => Promise<T>, ms: number, what: string): Promise<T> {
  try {
    return await withDeadline(work(), ms, what)
  } catch (error) {
    throw error instanceof ErasedError ? error : new StorageError(messageOf(error), { cause: error })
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
    put: (text, wanted) => access(() => archive.put(text, wanted), ms, 'writing the archive'),
    get: id => access(() => archive.get(id), ms, 'reading the archive'),
  }
}
