import type { Engine } from '../contract/engine.js'
import { fixedLocale } from '../contract/policy.js'
import type { EventStore } from '../contract/services.js'
import { withOwnError } from '../contract/storage.js'
import { anyOriginal } from '../recall/originals.js'
import { credentialTools, ownerTools } from './callers.js'
import type { Core } from './core.js'
import { mending } from './mending.js'
import { PipelineSession } from './session.js'
import { showsMarker, toolsFor } from './tools.js'

/** The one door through which hosts reach the core. */
export function engineOn(core: Core, notices: readonly string[]): Engine {
  const { pipeline, notifier, runtime } = core
  return {
    notices,
    records: {
      read: (session, after) => runtime().store.read(session, after),
      sessions: () => runtime().store.sessions(),
      stamps: only => stampsOf(runtime().store, only),
      anchorList: (scope, workspace) => runtime().anchorList(scope, workspace),
      text: id => runtime().archive.get(id),
      unsavedFailures: () => pipeline.unsavedFailures(),
    },
    policy: () => runtime().policy,
    userLocale: core.userLocale,
    session: (id, setup = {}) => new PipelineSession(core, id, setup),
    toolsAtStart: (setup, inSight) => toolsFor(runtime().policy, setup, () => showsMarker(inSight())),
    toolsOf: owner => (owner === undefined ? ownerTools(core) : credentialTools(core, owner)),
    original: async marker =>
      (await withOwnError(anyOriginal(marker, fixedLocale(runtime().policy), mending(core, runtime())))).text,
    report: (session, part, error) => pipeline.report(session, part, error),
    on: (name, listener) => notifier.on(name, listener),
    close: () => pipeline.close(),
  }
}

export async function stampsOf(store: EventStore, only?: string): Promise<Map<string, string>> {
  if (store.stamps) return store.stamps(only)
  const stamps = new Map<string, string>()
  for (const session of only === undefined ? await store.sessions() : [only]) {
    const { version, events } = await store.read(session, 0)
    if (version > 0) stamps.set(session, `${version} ${events[0]?.at}`)
  }
  return stamps
}
