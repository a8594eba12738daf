import { withDeadline } from '../core/base/deadline.js'
import type { Archive, EventStore } from '../core/contract/services.js'

/** A store that hangs fails instead, so that the host gets its text. */
export function storeWithDeadline(store: EventStore, ms: number): EventStore {
  return {
    read: (session, after) => withDeadline(store.read(session, after), ms, 'reading the event store'),
    append: (session, expected, events) =>
      withDeadline(store.append(session, expected, events), ms, 'writing the event store'),
    sessions: () => store.sessions(),
    ...(store.citing && { citing: store.citing.bind(store) }),
  }
}

export function archiveWithDeadline(archive: Archive, ms: number): Archive {
  return {
    put: (text, wanted) => withDeadline(archive.put(text, wanted), ms, 'writing the archive'),
    get: id => withDeadline(archive.get(id), ms, 'reading the archive'),
  }
}
