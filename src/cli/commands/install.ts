import { Argument, type Command } from 'commander'
import { InputError } from '../../core/base/errors.js'
import { print } from '../io.js'

interface Flags {
  readonly profile?: string
  readonly workspace?: string | true
}

function hostCommand(
  command: Command,
  actions: { dsh(profile: string): Promise<string>; gptme(workspace: string | undefined): Promise<string> },
): void {
  command
    .addArgument(new Argument('<host>').choices(['dsh', 'gptme']))
    .option('--profile <name>', "DSH's profile (default: web)")
    .option('--workspace [folder]', 'for gptme: one workspace (default: this one), and not all of the user')
    .action(async (host: 'dsh' | 'gptme', flags: Flags) => {
      const foreign = host === 'dsh' ? 'workspace' : 'profile'
      if (flags[foreign] !== undefined) throw new InputError(`--${foreign} does not apply to ${host}`)
      const workspace = flags.workspace === true ? '.' : flags.workspace
      print(`${await (host === 'dsh' ? actions.dsh(flags.profile ?? 'web') : actions.gptme(workspace))}\n`)
    })
}

export function addInstall(program: Command): void {
  hostCommand(program.command('install').description('set the plugin up in a host, with the recommended policy'), {
    async dsh(profile): Promise<string> {
      ;(await import('../../hosts/dsh/install.js')).installInDsh(profile)
      return `Installed in the profile "${profile}". Restart DSH to load it.`
    },
    async gptme(workspace): Promise<string> {
      const file = (await import('../../hosts/gptme/install.js')).installInGptme(workspace)
      return `Installed in ${file}. Restart gptme to load it; \`density-guard doctor\` checks it.`
    },
  })
  hostCommand(program.command('uninstall').description('take the plugin out of a host; what it archived stays'), {
    async dsh(profile): Promise<string> {
      const removed = (await import('../../hosts/dsh/install.js')).uninstallFromDsh(profile)
      return removed ? `Removed from the profile "${profile}".` : `It is not installed in the profile "${profile}".`
    },
    async gptme(workspace): Promise<string> {
      const removed = (await import('../../hosts/gptme/install.js')).uninstallFromGptme(workspace)
      const whose = workspace === undefined ? "the user's" : "the workspace's"
      return removed ? `Removed from ${whose} gptme settings.` : `It is not installed in ${whose} gptme settings.`
    },
  })
}
