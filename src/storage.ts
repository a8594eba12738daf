import { join } from 'node:path'
import type { Policy } from './core/contract/policy.js'
import type { Storage } from './core/contract/storage.js'
import { FileArchive } from './sinks/archive/file-archive.js'
import { FileStore } from './stores/file-store.js'

export const eventsFolder = (home: string): string => join(home, 'events')
export const rootsFolder = (home: string): string => join(home, 'roots')
export const metricsFolder = (home: string): string => join(home, 'shadow')

/** The event store and the archive that `store` names. */
export async function openStorage(
  { store, archiveDir }: Pick<Policy, 'store' | 'archiveDir'>,
  home: string,
): Promise<Storage> {
  if (store !== 'files') return (await import('./stores/postgres/index.js')).openPostgres(store)
  return {
    store: new FileStore(eventsFolder(home), rootsFolder(home)),
    archive: new FileArchive(archiveDir),
    release: async () => undefined,
  }
}
