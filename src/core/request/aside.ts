import { candidateIds } from '../base/marker.js'
import { digestOf } from '../base/text.js'
import type { EventBody } from '../contract/events/session.js'
import type { Archive } from '../contract/services.js'
import { ErasedError } from '../contract/storage.js'
import type { Runtime } from '../state/runtime.js'
import type { Frame } from './frame.js'

// A request on the side carries a history, but is no step of its conversation.

/** For a count: it gives the markers that the request itself would get, and writes nothing and asks no model. */
export function rehearsal(runtime: Runtime): Runtime {
  const archive = unwritten(runtime.archive)
  return { ...runtime, archive, warnings: runtime.warnings.writingTo(archive), model: undefined }
}

function unwritten(archive: Archive): Archive {
  const texts = new Map<string, string>()
  const get: Archive['get'] = async id =>
    texts.has(id) ? { status: 'found', text: texts.get(id) as string } : archive.get(id)
  return {
    get,
    async put(text: string, wanted?: string): Promise<string> {
      for (const id of candidateIds(digestOf(text), wanted)) {
        const held = await get(id)
        if (held.status === 'erased') throw new ErasedError()
        if (held.status === 'found' && held.text !== text) continue
        texts.set(id, text)
        return id
      }
      throw new Error('another text with the same SHA-256 is in the archive')
    },
  }
}

/** What is stored of it. A model reads a request for a compaction and may pass its markers on, so those must hold. */
export function keptAside({ request, adoption, state }: Frame, events: readonly EventBody[]): EventBody[] {
  if (request.aside === 'count') return []
  const fresh = events.filter(event => event.type === 'result-rewritten' && !state.decisions.has(event.key))
  const doubts = events.filter(({ type }) => type === 'history-diverged')
  return adoption ? [...adoption.events, ...doubts, ...fresh] : fresh
}
