import type { Locale, Words } from '../../core/base/locale.js'
import type { Finding } from './finding.js'

/** Where in a host the plugin goes, as `install` and `uninstall` were told. */
export interface Place {
  readonly profile?: string | undefined
  readonly workspace?: string | undefined
}

/** What `install`, `uninstall` and `doctor` need of a host. The first two return what to tell the user. */
export interface Installer {
  /** The parts of a place that mean something to this host. */
  readonly takes: readonly (keyof Place)[]
  install(place: Place): Words
  uninstall(place: Place): Words
  /** Nothing if the plugin is not installed there. `locale` is the language in which a trial's process reports. */
  check(locale: Locale): Finding[]
}
