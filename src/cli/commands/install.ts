import { Argument, type Command } from 'commander'
import { inputError } from '../../core/base/errors.js'
import { INSTALLERS } from '../../hosts/installers.js'
import type { Place } from '../../hosts/setup/installer.js'
import { localeOption } from '../engine.js'
import { print } from '../io.js'
import { commandLocale } from '../locale.js'

interface Flags {
  readonly locale?: string
  readonly profile?: string
  readonly workspace?: string | true
}

const ACTIONS = {
  install: 'set the plugin up in a host, with the recommended policy',
  uninstall: 'take the plugin out of a host; what it archived stays',
} as const

export function addInstall(program: Command): void {
  for (const action of ['install', 'uninstall'] as const) {
    program
      .command(action)
      .description(ACTIONS[action])
      .addArgument(new Argument('<host>').choices(Object.keys(INSTALLERS)))
      .option('--profile <name>', "DSH's profile (default: web)")
      .option('--workspace [folder]', 'for gptme: one workspace (default: this one), and not all of the user')
      .addOption(localeOption())
      .action(async (host: keyof typeof INSTALLERS, { locale: _, ...flags }: Flags) => {
        const installer = await INSTALLERS[host]()
        const foreign = Object.keys(flags).find(flag => !installer.takes.includes(flag as keyof Place))
        if (foreign)
          throw inputError({ en: `--${foreign} does not apply to ${host}`, zh: `--${foreign} 不适用于 ${host}` })
        const workspace = flags.workspace === true ? '.' : flags.workspace
        const outcome = installer[action]({ profile: flags.profile, workspace })
        print(`${outcome[await commandLocale()]}\n`)
      })
  }
}
