import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { unlessMissing } from '../../core/base/errors.js'
import type { LegacyArchive } from '../../core/contract/services.js'

/** Reads what the Density plugin archived: `<folder>/<session>/<id>.txt`, beside a `.json` that names the session. */
export function densityArchive(folder: string): LegacyArchive {
  return (id, sessions) => {
    for (const name of unlessMissing(() => readdirSync(folder)) ?? []) {
      const stem = join(folder, name, id)
      const text = unlessMissing(() => readFileSync(`${stem}.txt`, 'utf8'))
      if (text !== undefined && (!sessions || sessions.includes(ownerOf(stem) ?? name))) return text
    }
    return undefined
  }
}

function ownerOf(stem: string): string | undefined {
  try {
    return (JSON.parse(readFileSync(`${stem}.json`, 'utf8')) as { sessionId?: string }).sessionId
  } catch {
    // Without its record, the folder's name stands for the session.
    return undefined
  }
}

/** Each original that Density archived, with the file of its text first. */
export function densityFiles(folder: string): { id: string; session: string; paths: [string, string] }[] {
  return (unlessMissing(() => readdirSync(folder)) ?? []).flatMap(name =>
    (unlessMissing(() => readdirSync(join(folder, name))) ?? [])
      .flatMap(file => /^([0-9a-f]{8})\.txt$/.exec(file)?.[1] ?? [])
      .map(id => {
        const stem = join(folder, name, id)
        return { id, session: ownerOf(stem) ?? name, paths: [`${stem}.txt`, `${stem}.json`] }
      }),
  )
}
