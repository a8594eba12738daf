import { inBoth, type Locale } from '../core/base/locale.js'
import { printable } from '../core/base/text.js'
import { causeOf, describeOn } from '../core/contract/limits.js'
import type { EventStore } from '../core/contract/services.js'
import type { SessionStatus } from '../core/contract/status.js'
import { nameOf } from '../core/state/ledger/session-names.js'
import { statusOf } from '../core/state/ledger/status.js'
import { type Finding, ok } from '../hosts/setup/finding.js'
import { isSampleSession } from '../hosts/setup/sample.js'

/** A sample shows that a host can work. Its newest real session shows what did. */
export async function checkSessions(store: EventStore): Promise<Finding[]> {
  const newest = new Map<string, { readonly at: number; readonly status: Record<Locale, SessionStatus> }>()
  for (const id of (await store.sessions()).filter(id => !isSampleSession(id))) {
    const { events } = await store.read(id, 0)
    const [en, zh, at] = [statusOf(events, 'en'), statusOf(events, 'zh'), events.at(-1)?.at ?? 0]
    // A chore, such as finding a title, has no results.
    if (!en?.origin || !zh || en.origin.agent !== undefined || !events.some(event => 'bytes' in event)) continue
    if (at >= (newest.get(en.origin.host)?.at ?? 0)) newest.set(en.origin.host, { at, status: { en, zh } })
  }
  return [...newest].flatMap(([host, { status }]) => {
    const part = { en: `${printable(host)}, last session`, zh: `${printable(host)} 最近的会话` }
    return [
      ok(
        part,
        inBoth(locale => `${nameOf(status.en)} · ${describeOn(status[locale].on, locale)}`),
      ),
      ...status.en.off.map((en, nth): Finding => {
        const off = { en, zh: status.zh.off[nth] ?? en }
        const text = inBoth(locale => printable(causeOf(off[locale], locale)))
        return { part, status: 'note', text, fix: inBoth(locale => off[locale].cure) }
      }),
    ]
  })
}
