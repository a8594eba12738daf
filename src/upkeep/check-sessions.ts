import { printable } from '../core/base/text.js'
import { describeOn } from '../core/contract/limits.js'
import type { EventStore } from '../core/contract/services.js'
import type { SessionStatus } from '../core/contract/status.js'
import { nameOf } from '../core/state/ledger/session-names.js'
import { statusOf } from '../core/state/ledger/status.js'
import { type Finding, ok } from '../hosts/setup/finding.js'
import { isSampleSession } from '../hosts/setup/sample.js'

/** A sample shows that a host can work. Its newest real session shows what did. */
export async function checkSessions(store: EventStore): Promise<Finding[]> {
  const newest = new Map<string, { readonly at: number; readonly status: SessionStatus }>()
  for (const id of (await store.sessions()).filter(id => !isSampleSession(id))) {
    const { events } = await store.read(id, 0)
    const [status, at] = [statusOf(events, 'en'), events.at(-1)?.at ?? 0]
    // A chore, such as finding a title, has no results.
    if (!status?.origin || status.origin.agent !== undefined || !events.some(event => 'bytes' in event)) continue
    if (at >= (newest.get(status.origin.host)?.at ?? 0)) newest.set(status.origin.host, { at, status })
  }
  return [...newest].flatMap(([host, { status }]) => {
    const part = `${printable(host)}, last session`
    return [
      ok(part, `${nameOf(status)} · ${describeOn(status.on, 'en')}`),
      ...status.off.map(
        ({ what, cause, cure }): Finding => ({
          part,
          status: 'note',
          text: printable(`${what} off: ${cause}`),
          fix: cure,
        }),
      ),
    ]
  })
}
