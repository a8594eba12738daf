import { join } from 'node:path'
import { absolute } from '../../files/paths.js'
import { agentInstaller } from '../agents/installer.js'
import type { Installer } from '../setup/installer.js'
import { OPENCODE } from './host.js'

export const opencodeInstaller: Installer = agentInstaller({
  ...OPENCODE,
  loader: () =>
    join(absolute(process.env.XDG_CONFIG_HOME || '~/.config', '.'), 'opencode', 'plugins', 'density-guard.js'),
  startArguments: 'host',
  probe: { args: ['debug', 'config'], input: '' },
})
