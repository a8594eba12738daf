import type { Storage } from '../../core/contract/storage.js'
import { PostgresArchive } from './archive.js'
import { Database } from './database.js'
import { PostgresStore } from './store.js'

export function openPostgres(url: string): Storage {
  const database = new Database(url)
  return { store: new PostgresStore(database), archive: new PostgresArchive(database), release: () => database.close() }
}
