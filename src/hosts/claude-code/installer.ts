import type { Installer } from '../setup/installer.js'
import { checkClaudeCode } from './check.js'
import { installInClaudeCode, pluginFolder, uninstallFromClaudeCode } from './install.js'

export const claudeCodeInstaller: Installer = {
  takes: [],
  install(): string {
    installInClaudeCode()
    return `Installed in ${pluginFolder()}. Restart Claude Code to load it; \`density-guard doctor\` checks it.`
  },
  uninstall: () => `${uninstallFromClaudeCode() ? 'Removed from' : 'It is not installed in'} ${pluginFolder()}.`,
  check: checkClaudeCode,
}
