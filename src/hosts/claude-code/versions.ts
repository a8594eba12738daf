import type { Words } from '../../core/base/locale.js'

/** The release that the tests run. */
export const TESTED_VERSION = '2.1.358'

/** What to tell the user about another release. */
export function versionWarning(version: string): Words | undefined {
  return version === TESTED_VERSION
    ? undefined
    : {
        en: `Claude Code ${version} is untested: the plugin was tested with ${TESTED_VERSION}`,
        zh: `Claude Code ${version} 未经测试：插件测试过的版本是 ${TESTED_VERSION}`,
      }
}
