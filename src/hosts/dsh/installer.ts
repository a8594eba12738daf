import type { Installer } from '../setup/installer.js'
import { checkDsh } from './check.js'
import { installInDsh, uninstallFromDsh } from './install.js'

const USUAL_PROFILE = 'web'

export const dshInstaller: Installer = {
  takes: ['profile'],
  install({ profile = USUAL_PROFILE }): string {
    installInDsh(profile)
    return `Installed in the profile "${profile}". Restart DSH to load it.`
  },
  uninstall: ({ profile = USUAL_PROFILE }) =>
    uninstallFromDsh(profile)
      ? `Removed from the profile "${profile}".`
      : `It is not installed in the profile "${profile}".`,
  check: checkDsh,
}
