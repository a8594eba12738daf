import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Assembly } from '../compose.js'
import { messageOf } from '../core/base/errors.js'
import type { Storage } from '../core/contract/storage.js'
import { writePrivately } from '../files/private-files.js'
import { type Finding, ok, problem } from '../hosts/setup/finding.js'
import { eventsFolder } from '../storage.js'
import { checkBounds } from './check-bounds.js'
import { filesIn, ownFolders, staleDrafts } from './files.js'
import { inventoryOf } from './inventory.js'

const PART = 'storage'
const PROBE_BYTES = 64 * 1024
const CAUSES: Record<string, readonly [cause: string, fix: string]> = {
  ENOSPC: ['the disk is full', 'Free some space; `density-guard gc` may help.'],
  EDQUOT: ['the disk quota is used up', 'Free some space; `density-guard gc` may help.'],
  EROFS: ['it is read-only', 'Point DENSITY_HOME to a folder that can be written.'],
  EACCES: ['it is read-only for this user', 'Mend its permissions, or point DENSITY_HOME to another folder.'],
}

const some = (names: readonly string[]): string =>
  names.slice(0, 3).join(', ') + (names.length > 3 ? `, and ${names.length - 3} more` : '')
const ifAny = (names: readonly string[], status: Finding['status'], what: string, fix: string): Finding[] =>
  names.length === 0 ? [] : [{ part: PART, status, text: `${what}: ${some(names)}`, fix }]

export async function checkStorage(engine: Assembly, storage: Storage): Promise<Finding[]> {
  const [{ policy }, { archive }] = [engine.runtime, storage]
  const files = policy.store === 'files' ? checkFiles(engine) : []
  const sessions = await inventoryOf(storage)
  const texts = { found: [] as string[], missing: [] as string[], damaged: [] as string[], erased: [] as string[] }
  for (const id of new Set(sessions.flatMap(({ cites }) => [...cites]))) {
    const held = await archive.get(id)
    if (held.status !== 'missing' || !held.dropped) texts[held.status].push(id)
  }
  const mends =
    'A host that still has the original stores it again. Otherwise restore it from a backup, or `density-guard forget` it.'
  const findings = [
    ...files,
    ...ifAny(
      sessions.filter(({ damaged }) => damaged > 0).map(({ id }) => id),
      'note',
      'damaged records are passed over in the logs of',
      'The sessions still open. What those records decided is decided anew.',
    ),
    ...ifAny(
      sessions.filter(({ later }) => later > 0).map(({ id }) => id),
      'note',
      'events of a later release are kept, but not used, in the logs of',
      'Upgrade density-guard here before you go on with those sessions.',
    ),
    ...ifAny(texts.missing, 'problem', 'texts are missing from the archive', mends),
    ...ifAny(texts.damaged, 'problem', 'texts in the archive are corrupt', mends),
  ]
  const isSound = !findings.some(({ status }) => status === 'problem')
  return [
    ...(isSound
      ? [ok(PART, `${sessions.length} session(s) open, and the ${texts.found.length} text(s) that they cite are whole`)]
      : []),
    ...findings,
    ...checkBounds(engine, sessions, await archive.list()),
  ]
}

function checkFiles(engine: Assembly): Finding[] {
  const events = eventsFolder(engine.home)
  const files = ownFolders(engine).flatMap(filesIn)
  const torn = filesIn(events).filter(({ path, stats }) => stats.size > 0 && readFileSync(path).at(-1) !== 0x0a)
  const open = process.platform === 'win32' ? [] : files.filter(({ stats }) => (stats.mode & 0o077) !== 0)
  const pathsOf = (some: typeof files): string[] => some.map(({ path }) => path)
  return [
    ...[events, engine.runtime.policy.archiveDir].flatMap(checkWritable),
    ...ifAny(
      pathsOf(torn),
      'note',
      'a crash tore the last line of',
      'Nothing is needed: no reply rested on that line, and the next write steps over it.',
    ),
    ...ifAny(
      pathsOf(staleDrafts(files, Date.now())),
      'note',
      'a killed process left stale drafts',
      'They block nothing. `density-guard gc` removes them.',
    ),
    ...ifAny(pathsOf(open), 'problem', 'other users can read', 'Run `chmod -R go=` on the folder.'),
  ]
}

function checkWritable(folder: string): Finding[] {
  const path = join(folder, '.doctor')
  try {
    writePrivately(path, Buffer.alloc(PROBE_BYTES), () => undefined)
    return []
  } catch (error) {
    const [cause, fix] = CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? [
      messageOf(error),
      'Mend that, or point DENSITY_HOME to another folder.',
    ]
    return [problem(PART, `cannot write to ${folder}: ${cause}. Until then results pass unchanged.`, fix)]
  }
}
