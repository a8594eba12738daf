import { join } from 'node:path'
import { renderItems } from '../core/contract/item.js'
import type { MirrorSink } from '../core/contract/mirror.js'
import { sessionFileName, writePrivately } from '../files/private-files.js'

export function mirrorFiles(folder: string, session: string): Record<'actual' | 'raw' | 'tokens', string> {
  const stem = join(folder, sessionFileName(session).replace(/\.jsonl$/, ''))
  return { actual: `${stem}.actual.txt`, raw: `${stem}.raw.txt`, tokens: `${stem}.tokens.json` }
}

export const writeMirror: MirrorSink = (folder, session, { actual, raw, tokens }) => {
  const files = mirrorFiles(folder, session)
  writePrivately(files.actual, renderItems(actual))
  writePrivately(files.raw, renderItems(raw))
  writePrivately(files.tokens, JSON.stringify({ v: 1, estimated: true, raw: tokens.raw, actual: tokens.sent }))
  return files
}
