import { detectLocale, type Locale } from '../base/locale.js'
import type { EventBody } from '../contract/events/session.js'
import type { Item } from '../contract/item.js'
import type { Policy } from '../contract/policy.js'
import type { SessionState } from './session-state.js'

/** The session's language. Under `auto`, the first sample settles it, and `events` records that. */
export function settleLocale(
  state: SessionState,
  policy: Policy,
  sample: () => string,
): { locale: Locale; events: EventBody[] } {
  if (policy.locale !== 'auto') return { locale: policy.locale, events: [] }
  if (state.locale) return { locale: state.locale, events: [] }
  const locale = detectLocale(sample())
  return { locale, events: [{ type: 'locale-chosen', locale }] }
}

/** What the user wrote, or failing that anything. */
export function languageSample(items: readonly Item[]): string {
  const fromUser = items.filter(item => item.role === 'user')
  return (fromUser.length > 0 ? fromUser : items).map(item => item.text.slice(0, 1000)).join('\n')
}

/** The session's language as far as it is known, without settling it. */
export function localeOf(state: SessionState, policy: Policy): Locale {
  return settleLocale(state, policy, () => '').locale
}
