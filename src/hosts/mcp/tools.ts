import { InputError } from '../../core/base/errors.js'
import { say } from '../../core/base/locale.js'
import { readMarkerId } from '../../core/base/marker.js'
import { fixedLocale } from '../../core/contract/policy.js'
import type { RecallAnswer, RecallRequest } from '../../core/contract/tools.js'
import type { Engine } from '../../core/engine.js'
import { anyOriginal } from '../../core/recall/originals.js'
import { recallPage } from '../../core/recall/page.js'
import { recallAsked } from '../../core/recall/recall-asked.js'
import { readRequest } from '../../core/recall/request.js'
import { sessionCiting } from '../../core/state/citing.js'
import { storedList } from '../anchors/stored-list.js'
import { editAnchors, editList } from '../anchors/tool.js'
import type { Tools } from '../tools.js'

/** The newest session that handed the marker out, so that the recall counts in its ledger. */
async function holderOf({ runtime }: Engine, { marker }: RecallRequest, prefix: string): Promise<string | undefined> {
  const id = readMarkerId(String(marker))
  return id === undefined ? undefined : sessionCiting(runtime.store, id, prefix)
}

/** For one credential of the proxy: its own sessions' markers, and its own anchor list. */
export function credentialTools(engine: Engine, owner: string): Tools {
  const locale = fixedLocale(engine.runtime.policy)
  return {
    async recall(request): Promise<RecallAnswer> {
      try {
        // The credential's own log has no markers, so another's gets the answer that an unknown one does.
        const session = (await holderOf(engine, request, `${owner}-`)) ?? owner
        return await engine.pipeline.submit(session, recallAsked(session, request, engine.runtime))
      } catch {
        return { text: say(locale, 'The archive cannot be reached just now.', '暂时无法访问归档。'), isError: true }
      }
    },
    anchor: request => editList(request, () => storedList(engine, owner), locale),
  }
}

/** For the owner of the home folder, who may recall any marker. */
export function ownerTools(engine: Engine): Tools {
  const [{ runtime, pipeline, workspace }, locale] = [engine, fixedLocale(engine.runtime.policy)]
  return {
    async recall(args): Promise<RecallAnswer> {
      try {
        const request = readRequest(args, locale)
        const original = await anyOriginal(request.marker, locale, runtime)
        const session = await holderOf(engine, request, '')
        const counted =
          session === undefined ? undefined : await pipeline.submit(session, recallAsked(session, args, runtime))
        return counted?.isError === false
          ? counted
          : { text: recallPage(original, request, locale, runtime.tokens), isError: false }
      } catch (error) {
        if (error instanceof InputError) return { text: error.message, isError: true }
        throw error
      }
    },
    anchor: request =>
      editAnchors(request, { scope: 'workspace', anchorsFile: runtime.policy.anchorsFile, workspace, locale }),
  }
}
