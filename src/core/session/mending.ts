import { markerName } from '../base/marker.js'
import type { Archive, Archived } from '../contract/services.js'
import type { HolderOf } from '../recall/originals.js'
import { copiesIn, putBack } from '../request/put-back.js'
import { sessionCiting } from '../state/citing.js'
import { plainEvent } from '../state/host-event.js'
import type { Runtime } from '../state/runtime.js'
import { LOSS } from '../state/session-state.js'
import type { Core } from './core.js'

/**
 * The runtime of one recall. A text that the archive has lost is put back if this process holds a history with it.
 * Otherwise the loss goes into its session's log, so that whichever process gets the next request puts it back.
 */
export function mending(
  core: Core,
  runtime: Runtime,
  holderOf: HolderOf = id => sessionCiting(runtime.store, id, ''),
): Runtime {
  const { archive } = runtime
  const told = new Set<string>()
  const get = async (id: string): Promise<Archived> => {
    const held = await archive.get(id)
    if (held.status === 'found' || held.status === 'erased') return held
    const text = await fromMemory(core, id, archive)
    if (text !== undefined) return { status: 'found', text }
    // That is no loss, and a report would make its session live again.
    if (held.dropped) return held
    const session = await holderOf(id)
    if (session === undefined || told.has(session)) return held
    told.add(session)
    core.pipeline.report(session, LOSS, `the text of ${markerName(id)} is ${held.status}`)
    // This stores the report. It is not awaited, since it may be queued behind the recall itself.
    void core.pipeline.submit(session, NOTHING).catch(() => undefined)
    return held
  }
  return { ...runtime, archive: { put: (text, wanted) => archive.put(text, wanted), get } }
}

const NOTHING = plainEvent(() => ({ events: [], reply: undefined }))

async function fromMemory({ memos, pipeline }: Core, id: string, archive: Archive): Promise<string | undefined> {
  for (const [session, { last, texts }] of [...memos.entries()]) {
    const state = pipeline.lastKnown(session)
    if (!last || !state.markers.has(id)) continue
    for (const copy of copiesIn(last.view, state, texts)) {
      const text = copy[0] === id ? await putBack(copy, archive) : undefined
      if (text !== undefined) return text
    }
  }
  return undefined
}
