import type { EventBody } from './events.js'
import { detectLocale, type Locale } from './locale.js'
import type { Policy } from './policy/policy.js'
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
