/** The release that the tests run. */
export const TESTED_VERSION = '2.1.358'

/** What to tell the user about another release. */
export function versionWarning(version: string): string | undefined {
  return version === TESTED_VERSION
    ? undefined
    : `Claude Code ${version} is untested: the plugin was tested with ${TESTED_VERSION}`
}
