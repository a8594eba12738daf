import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { unlessMissing } from '../../core/errors.js'
import type { LegacyArchive } from '../../core/services.js'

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
