import type { Words } from '../../core/base/locale.js'
import type { Installer } from '../setup/installer.js'
import { installedIn } from '../setup/phrases.js'
import { checkClaudeCode } from './check.js'
import { installInClaudeCode, pluginFolder, uninstallFromClaudeCode } from './install.js'

export const claudeCodeInstaller: Installer = {
  takes: [],
  install(): Words {
    installInClaudeCode()
    return installedIn(pluginFolder(), 'Claude Code')
  },
  uninstall: () =>
    uninstallFromClaudeCode()
      ? { en: `Removed from ${pluginFolder()}.`, zh: `已从 ${pluginFolder()} 卸载。` }
      : { en: `It is not installed in ${pluginFolder()}.`, zh: `${pluginFolder()} 中没有安装本插件。` },
  check: checkClaudeCode,
}
