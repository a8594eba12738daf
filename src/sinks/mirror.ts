import { join } from 'node:path'
import { type Item, renderItems } from '../core/history/item.js'
import type { PreparedRequest } from '../core/history/request-made.js'
import { sessionFileName, writePrivately } from '../core/store/private-files.js'

/** Writes what the model sees beside the raw text, for the last request of each session. Gives the files' stem. */
export function mirrorTo(folder: string): (session: string, request: PreparedRequest) => string {
  return (session, { slots, sent }) => {
    const stem = join(folder, sessionFileName(session).replace(/\.jsonl$/, ''))
    const actual = slots.flatMap(({ known, text, before, after }): Item[] => [
      ...(before ? [{ role: 'assistant', text: before.text } as const] : []),
      ...(text === undefined ? [] : [{ ...known.item, text }]),
      ...after.map(notice => ({ role: 'user', text: notice.text }) as const),
    ])
    writePrivately(`${stem}.actual.txt`, renderItems(actual))
    writePrivately(`${stem}.raw.txt`, renderItems(slots.map(slot => slot.known.item)))
    writePrivately(
      `${stem}.tokens.json`,
      JSON.stringify({ v: 1, estimated: true, raw: sent.tokens.raw, actual: sent.tokens.sent }),
    )
    return stem
  }
}
