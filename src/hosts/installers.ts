import type { Installer } from './setup/installer.js'

/** A row for each host that takes a plugin. Each is loaded only when it is wanted. */
export const INSTALLERS = {
  'claude-code': async () => (await import('./claude-code/installer.js')).claudeCodeInstaller,
  dsh: async () => (await import('./dsh/installer.js')).dshInstaller,
  gptme: async () => (await import('./gptme/installer.js')).gptmeInstaller,
  pi: async () => (await import('./pi/installer.js')).piInstaller,
  opencode: async () => (await import('./opencode/installer.js')).opencodeInstaller,
} satisfies Record<string, () => Promise<Installer>>
