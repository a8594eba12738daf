import type { NoticeWritten } from '../contract/events/premises.js'
import type { Notice } from '../contract/warnings.js'
import { bookOf, EMPTY_BOOK } from '../premises/book.js'
import { anchorDigest, readerOf } from '../premises/guard.js'
import { isEmpty, plainNotice } from '../premises/notice.js'
import { asksForSummary } from '../premises/own-words.js'
import type { Frame } from './frame.js'

/** The notice that a request needs although nothing was compacted for it, if there is one. */
export async function reminder(frame: Frame): Promise<NoticeWritten | undefined> {
  const { state, runtime, request, known } = frame
  // Where the server holds the history, a notice would have no lasting place.
  const hasNoPlace = request.can.edit === 'new' && !request.can.keepChanges
  if (runtime.policy.guard !== 'warn' || frame.failure || hasNoPlace) return undefined
  // Where we only see requests, one that comes again is a client's retry, and gets the same bytes.
  if (frame.may.watch && frame.lineage.isRetry) return undefined
  const { carried } = state
  const anchors = await request.manual()
  const write = async (notice: Notice, replaces: string[], isWhole = false): Promise<NoticeWritten> => {
    const text = isEmpty(notice) ? undefined : (await runtime.warnings.write(notice)).id
    return { type: 'notice-written', ...(text && { text }), anchors: anchors.map(anchorDigest), replaces, isWhole }
  }
  const reader = readerOf(frame, request.isSubagent)

  const mayReplace = carried.notices.size === 0 || (request.can.edit === 'all' && request.prefixBound !== 'now')
  if (carried.isStale && mayReplace) {
    const waiting = [...state.warnings.keys()].filter(id => carried.replaced.has(id))
    const book = await bookOf(carried, runtime.archive)
    return write(
      await plainNotice({ after: 'compaction' }, anchors, book, reader, runtime),
      [...carried.notices, ...waiting],
      true,
    )
  }
  if (anchors.length === 0) return undefined
  const last = frame.shared < known.length ? known.at(-1)?.item : undefined
  if ((last?.role === 'user' || last?.role === 'system') && asksForSummary(last.text))
    return write(await plainNotice('summary', anchors, EMPTY_BOOK, reader, runtime), [])
  // They go at the end, in a notice of their own: the one that stands keeps its bytes, and the cache with them.
  const added = anchors.filter(anchor => !carried.anchors.has(anchorDigest(anchor)))
  return added.length === 0 ? undefined : write(await plainNotice('anchors', added, EMPTY_BOOK, reader, runtime), [])
}
