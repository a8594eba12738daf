import { lstatSync, readdirSync, type Stats } from 'node:fs'
import { join } from 'node:path'
import type { Assembly } from '../compose.js'
import { unlessMissing } from '../core/base/errors.js'
import { eventsFolder, metricsFolder, rootsFolder } from '../storage.js'

export interface StoredFile {
  readonly path: string
  readonly stats: Stats
}

const DRAFT = /\.[0-9a-f-]{36}\.tmp$/
/** No write takes this long, so an older draft has lost its writer. */
const DRAFT_MS = 60_000

/** Follows no links. */
export function filesIn(folder: string): StoredFile[] {
  return (unlessMissing(() => readdirSync(folder)) ?? []).flatMap(name => {
    const path = join(folder, name)
    const stats = lstatSync(path, { throwIfNoEntry: false })
    return stats?.isDirectory() ? filesIn(path) : stats?.isFile() ? [{ path, stats }] : []
  })
}

export function ownFolders({ home, runtime: { policy } }: Assembly): string[] {
  return [
    eventsFolder(home),
    rootsFolder(home),
    policy.archiveDir,
    policy.ledgerDir,
    metricsFolder(home),
    policy.mirrorDir,
  ]
}

export const isDraft = ({ path }: StoredFile): boolean => DRAFT.test(path)

/** What a killed process left in the middle of a write. It blocks nothing, but holds text. */
export function staleDrafts(files: readonly StoredFile[], now: number): StoredFile[] {
  return files.filter(file => isDraft(file) && now - file.stats.mtimeMs > DRAFT_MS)
}
