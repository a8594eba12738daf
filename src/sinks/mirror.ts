import { join } from 'node:path'
import { type Item, NOT_STORED, renderItems } from '../core/contract/item.js'
import type { Policy } from '../core/contract/policy.js'
import type { Slot } from '../core/conversation/view.js'
import { mayArchive } from '../core/policy/rules.js'
import type { PreparedRequest } from '../core/request/request-made.js'
import { sessionFileName, writePrivately } from '../files/private-files.js'

export function mirrorFiles(folder: string, session: string): Record<'actual' | 'raw' | 'tokens', string> {
  const stem = join(folder, sessionFileName(session).replace(/\.jsonl$/, ''))
  return { actual: `${stem}.actual.txt`, raw: `${stem}.raw.txt`, tokens: `${stem}.tokens.json` }
}

/** Writes what the model sees beside the raw text, for a session's last request. */
export function writeMirror(
  policy: Policy,
  session: string,
  { slots, sent }: PreparedRequest,
): ReturnType<typeof mirrorFiles> {
  const files = mirrorFiles(policy.mirrorDir, session)
  const storable = ({ known, decision }: Slot, text: string): Item => {
    const isErased = decision?.type === 'result-passed' && decision.reason === 'erased'
    const isKeptOut = known.result !== undefined && !mayArchive(policy, { tool: known.result.tool, route: sent.route })
    return { ...known.item, text: isErased || isKeptOut ? NOT_STORED : text }
  }
  const actual = slots.flatMap((slot): Item[] => [
    ...(slot.before ? [{ role: 'assistant', text: slot.before.text } as const] : []),
    ...(slot.text === undefined ? [] : [storable(slot, slot.text)]),
    ...slot.after.map(notice => ({ role: 'user', text: notice.text }) as const),
  ])
  writePrivately(files.actual, renderItems(actual))
  writePrivately(files.raw, renderItems(slots.map(slot => storable(slot, slot.known.item.text))))
  writePrivately(
    files.tokens,
    JSON.stringify({ v: 1, estimated: true, raw: sent.tokens.raw, actual: sent.tokens.sent }),
  )
  return files
}
