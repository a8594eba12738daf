import { join } from 'node:path'
import { absolute } from '../../files/paths.js'
import { agentInstaller } from '../agents/installer.js'
import type { Installer } from '../setup/installer.js'
import { PI } from './host.js'

export const piInstaller: Installer = agentInstaller({
  ...PI,
  // pi lends its own package only to the files that it compiles, which a .ts file always is.
  loader: () => join(absolute(process.env.PI_CODING_AGENT_DIR || '~/.pi/agent', '.'), 'extensions', 'density-guard.ts'),
  startArguments: "host, (await import('@earendil-works/pi-coding-agent')).VERSION",
  probe: {
    args: ['--mode', 'rpc', '--no-session', '--offline'],
    input: '{"type":"get_commands"}\n',
  },
})
