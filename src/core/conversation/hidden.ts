import { candidateIds, isRecallTool } from '../base/marker.js'
import { digestOf } from '../base/text.js'
import { stubbableArguments } from '../content/call-arguments.js'
import { renderItems } from '../contract/item.js'
import { rewritesEntries } from '../contract/policy.js'
import type { Route } from '../contract/route.js'
import type { Archive } from '../contract/services.js'
import { unlessErased } from '../contract/storage.js'
import { NOTICE_CLOSING, NOTICE_OPENING } from '../contract/warnings.js'
import type { Failure } from '../state/host-event.js'
import type { Runtime } from '../state/runtime.js'
import type { SessionState } from '../state/session-state.js'
import { blanked, whyWithheld } from '../state/withheld.js'
import type { Known } from './known.js'

interface Setting {
  readonly state: SessionState
  readonly runtime: Runtime
  /** That of the session's last request if absent. */
  readonly route?: Route
  readonly failure: Failure | undefined
}

export interface ArchivedHistory {
  /** The items, with a blank in place of each hidden one that may not be stored. */
  readonly known: readonly Known[]
  /** Archive id of the hidden ones as a transcript, if it was stored. */
  readonly original: string | undefined
}

/** Archives the first `count` items, which a compaction hid, unless the policy stores no conversation. */
export async function archiveHidden(all: readonly Known[], count: number, setting: Setting): Promise<ArchivedHistory> {
  const { state, runtime, failure } = setting
  const { policy, archive } = runtime
  const stores = count > 0 && !failure && (policy.guard === 'warn' || rewritesEntries(policy))
  const keeping = { state, runtime, route: setting.route ?? state.lastRequest?.route ?? {} }
  const hidden: Known[] = []
  for (const entry of all.slice(0, count)) {
    const decision = state.decisions.get(entry.key)
    const isKeptOut =
      entry.item.isSecret ||
      whyWithheld(entry, keeping) ||
      // Its call, and so its tool, may have left with an earlier compaction.
      (decision?.type === 'result-passed' && decision.reason === 'not-stored') ||
      // A page of recall is a copy, which would outlive the erasure of its original. So is a notice.
      (entry.item.text.search(NOTICE_OPENING) === 0 && NOTICE_CLOSING.test(entry.item.text)) ||
      isRecallTool(entry.result?.tool ?? '') ||
      (stores && (await holdsErased(entry, archive)))
    hidden.push(isKeptOut ? { ...entry, item: blanked(entry.item) } : entry)
  }
  const original = stores ? await unlessErased(archive.put(renderItems(hidden.map(({ item }) => item)))) : undefined
  return { known: [...hidden, ...all.slice(count)], original }
}

/** The session is not told of an erasure if it met the text under another key, or never archived it. */
async function holdsErased({ item, result }: Known, archive: Archive): Promise<boolean> {
  for (const { text } of result ? [item] : (item.calls ?? []).flatMap(stubbableArguments))
    if (await isErased(text, archive)) return true
  return false
}

async function isErased(text: string, archive: Archive): Promise<boolean> {
  for (const id of candidateIds(digestOf(text))) {
    const held = await archive.get(id)
    if (held.status !== 'found' || held.text === text) return held.status === 'erased'
  }
  return false
}
