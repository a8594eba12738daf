import type { Words } from '../../core/base/locale.js'
import type { Installer } from '../setup/installer.js'
import { installedIn } from '../setup/phrases.js'
import { checkGptme } from './check.js'
import { installInGptme, uninstallFromGptme } from './install.js'

export const gptmeInstaller: Installer = {
  takes: ['workspace'],
  install: ({ workspace }) => installedIn(installInGptme(workspace), 'gptme'),
  uninstall({ workspace }): Words {
    const { en, zh } =
      workspace === undefined ? { en: "the user's", zh: '用户' } : { en: "the workspace's", zh: '工作区' }
    return uninstallFromGptme(workspace)
      ? { en: `Removed from ${en} gptme settings.`, zh: `已从${zh}的 gptme 设置中卸载。` }
      : { en: `It is not installed in ${en} gptme settings.`, zh: `${zh}的 gptme 设置中没有安装本插件。` }
  },
  check: checkGptme,
}
