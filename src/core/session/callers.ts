import { InputError, messageOf } from '../base/errors.js'
import { readMarkerId } from '../base/marker.js'
import { fixedLocale } from '../contract/policy.js'
import type { HostTools, RecallAnswer, RecallRequest } from '../contract/tools.js'
import { bothLists, editList } from '../premises/anchor-tool.js'
import { storedList } from '../premises/stored-list.js'
import { scopeOf } from '../recall/hits.js'
import { anyOriginal, holderIn, withTool } from '../recall/originals.js'
import { recallPage } from '../recall/page.js'
import { unreachable } from '../recall/recall-asked.js'
import { asksForAll, readRequest } from '../recall/request.js'
import { searchAll } from '../recall/search-all.js'
import { sessionCiting } from '../state/citing.js'
import { plainEvent } from '../state/host-event.js'
import type { Core } from './core.js'
import { mending } from './mending.js'
import { PipelineSession } from './session.js'

// A call over MCP names no session. It goes to the newest that handed its marker out, so that it counts in that ledger.

async function holderOf(core: Core, args: unknown, prefix: string): Promise<string | undefined> {
  const id = readMarkerId(String((args as RecallRequest | undefined)?.marker))
  return id === undefined ? undefined : sessionCiting(core.runtime().store, id, prefix)
}

/** Searches all sessions whose ids have the prefix. The call counts in the one that holds the best hit, or else in `otherwise`. */
async function searchSessions(core: Core, args: unknown, prefix: string, otherwise?: string): Promise<RecallAnswer> {
  const runtime = core.runtime()
  const locale = fixedLocale(runtime.policy)
  const request = readRequest(args, locale)
  const sessions = (await runtime.store.sessions()).filter(session => session.startsWith(prefix))
  const scope = await scopeOf(sessions, runtime.store)
  const searched = mending(core, runtime, async id => holderIn(scope, id))
  const { text, hits, session = otherwise } = await searchAll(scope, request, locale, searched)
  const events = [{ type: 'recalled', tokens: runtime.tokens.count(text), hits } as const]
  if (session !== undefined)
    await core.pipeline.submit(
      session,
      plainEvent(() => ({ events, reply: undefined })),
    )
  return { text, isError: false }
}

/** For one credential of the proxy: its own sessions' markers, and its own anchor list. */
export function credentialTools(core: Core, owner: string): HostTools {
  const locale = fixedLocale(core.runtime().policy)
  return {
    async recall(args): Promise<RecallAnswer> {
      try {
        if (asksForAll(args)) return await searchSessions(core, args, `${owner}-`, owner)
        // The credential's own log has no markers, so another's gets the answer that an unknown one does.
        return await new PipelineSession(core, (await holderOf(core, args, `${owner}-`)) ?? owner, {}).recall(args)
      } catch (error) {
        return error instanceof InputError ? { text: error.message, isError: true } : unreachable(locale)
      }
    },
    anchor: args => editList(args, () => storedList(core.pipeline, owner), locale),
  }
}

/** For the owner of the home folder, who may recall any marker. */
export function ownerTools(core: Core): HostTools {
  const locale = fixedLocale(core.runtime().policy)
  return {
    async recall(args): Promise<RecallAnswer> {
      try {
        if (asksForAll(args)) return await searchSessions(core, args, '')
        const [request, runtime] = [readRequest(args, locale), core.runtime()]
        const original = await anyOriginal(request.marker, locale, mending(core, runtime))
        const session = await holderOf(core, request, '')
        const counted = session === undefined ? undefined : await new PipelineSession(core, session, {}).recall(args)
        if (counted?.isError === false) return counted
        return {
          text: (await recallPage(await withTool(original, runtime.store), request, locale, runtime)).text,
          isError: false,
        }
      } catch (error) {
        if (error instanceof InputError) return { text: error.message, isError: true }
        core.notifier.emit('failure', { part: 'recall', message: messageOf(error) }, '')
        return unreachable(locale)
      }
    },
    anchor: args => editList(args, () => bothLists(core.runtime(), 'workspace'), locale),
  }
}
