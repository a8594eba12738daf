import type { Words } from '../../core/base/locale.js'
import type { Installer } from '../setup/installer.js'
import { checkDsh } from './check.js'
import { installInDsh, uninstallFromDsh } from './install.js'

const USUAL_PROFILE = 'web'

export const dshInstaller: Installer = {
  takes: ['profile'],
  install({ profile = USUAL_PROFILE }): Words {
    installInDsh(profile)
    return {
      en: `Installed in the profile "${profile}". Restart DSH to load it.`,
      zh: `已安装到 profile "${profile}"。重启 DSH 后生效。`,
    }
  },
  uninstall: ({ profile = USUAL_PROFILE }) =>
    uninstallFromDsh(profile)
      ? { en: `Removed from the profile "${profile}".`, zh: `已从 profile "${profile}" 卸载。` }
      : { en: `It is not installed in the profile "${profile}".`, zh: `profile "${profile}" 中没有安装本插件。` },
  check: checkDsh,
}
