import { Argument, type Command } from 'commander'
import { print } from '../io.js'

function hostCommand(program: Command, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .addArgument(new Argument('<host>').choices(['dsh']))
    .option('--profile <name>', "DSH's profile", 'web')
}

export function addInstall(program: Command): void {
  hostCommand(program, 'install', 'set the plugin up in a host, with the recommended policy').action(
    async (_: string, { profile }: { profile: string }) => {
      ;(await import('../../dsh/install.js')).installInDsh(profile)
      print(`Installed in the profile "${profile}". Restart DSH to load it.\n`)
    },
  )
  hostCommand(program, 'uninstall', 'take the plugin out of a host; what it archived stays').action(
    async (_: string, { profile }: { profile: string }) => {
      const removed = (await import('../../dsh/install.js')).uninstallFromDsh(profile)
      print(removed ? `Removed from the profile "${profile}".\n` : `It is not installed in the profile "${profile}".\n`)
    },
  )
}
