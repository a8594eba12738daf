import type { Installer } from '../setup/installer.js'
import { checkGptme } from './check.js'
import { installInGptme, uninstallFromGptme } from './install.js'

export const gptmeInstaller: Installer = {
  takes: ['workspace'],
  install: ({ workspace }) =>
    `Installed in ${installInGptme(workspace)}. Restart gptme to load it; \`density-guard doctor\` checks it.`,
  uninstall({ workspace }): string {
    const settings = `${workspace === undefined ? "the user's" : "the workspace's"} gptme settings`
    return uninstallFromGptme(workspace) ? `Removed from ${settings}.` : `It is not installed in ${settings}.`
  },
  check: checkGptme,
}
