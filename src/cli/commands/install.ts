import { Argument, type Command } from 'commander'
import { inputError } from '../../core/base/errors.js'
import { say } from '../../core/base/locale.js'
import { homeFolder } from '../../files/paths.js'
import { INSTALLERS } from '../../hosts/installers.js'
import type { Place } from '../../hosts/setup/installer.js'
import { localeOption } from '../engine.js'
import { print, tell } from '../io.js'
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

function hostArgument(): Argument {
  const host = new Argument('<host>', 'the agent; Codex needs no plugin, but `density-guard run -- codex`').choices(
    Object.keys(INSTALLERS),
  )
  const choose = host.parseArg
  return host.argParser((name: string) => {
    if (name !== 'codex') return choose?.(name, undefined)
    throw inputError({
      en: 'Codex takes no plugin: start it with `density-guard run -- codex`',
      zh: 'Codex 不用装插件：请用 `density-guard run -- codex` 启动它',
    })
  })
}

export function addInstall(program: Command): void {
  for (const action of ['install', 'uninstall'] as const) {
    program
      .command(action)
      .description(ACTIONS[action])
      .addArgument(hostArgument())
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
        const [locale, home] = [await commandLocale(), homeFolder(process.env)]
        print(`${outcome[locale]}\n`)
        if (action === 'uninstall')
          tell(say(locale, `Archived originals stay, by default in ${home}.`, `已归档的原文仍然保留，默认在 ${home}。`))
      })
  }
}
