import type { Locale } from '../base/locale.js'
import type { Settings } from './settings.js'

/** The settings in force: every key with a default has a value. */
export type Policy = Required<Omit<Settings, 'extends' | Unset>> & Pick<Settings, Unset>

/** The keys that have no default. */
type Unset = 'model' | 'maxAnchors' | 'maxNoticeChars' | 'maxArchiveDays' | 'maxArchiveMb'

/** The language where no conversation settles `auto`. */
export function fixedLocale({ locale }: Policy): Locale {
  return locale === 'zh' ? 'zh' : 'en'
}

export function rewritesEntries({ mode, write }: Policy): boolean {
  return write && mode !== 'shadow'
}

export function editsHistory({ mode, write }: Policy): boolean {
  return write && mode === 'balanced'
}

/** Shadow mode measures all that `balanced` would do. */
export function measuresHistory({ mode, write }: Policy): boolean {
  return mode === 'shadow' || (mode === 'balanced' && !write)
}
