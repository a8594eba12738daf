import { textsCitedBy } from '../contract/events/cited.js'
import type { EventStore } from '../contract/services.js'

/** The newest session whose id has the prefix and whose events cite a text. Without an index, logs are read until one does. */
export async function sessionCiting(store: EventStore, id: string, prefix: string): Promise<string | undefined> {
  if (store.citing) return (await store.citing(id)).find(session => session.startsWith(prefix))
  for (const session of (await store.sessions()).filter(name => name.startsWith(prefix))) {
    if ((await store.read(session, 0)).events.some(event => textsCitedBy(event).includes(id))) return session
  }
  return undefined
}
