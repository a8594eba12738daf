import { detectLocale, type Locale } from '../base/locale.js'
import type { EventBody } from '../contract/events/session.js'
import type { Item } from '../contract/item.js'
import type { Policy } from '../contract/policy.js'
import type { HostEvent, Outcome } from './pipeline.js'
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

/** A host event that asks for the session's language. With a sample of the user's words, it settles it too. */
export function localeAsked(policy: Policy, sample = ''): HostEvent<Locale> {
  const outcome = (state: SessionState): Outcome<Locale> => {
    const { locale, events } = settleLocale(state, policy, () => sample)
    return { events: sample === '' ? [] : events, reply: locale }
  }
  return { decide: outcome, fallBack: outcome }
}
