import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Command } from 'commander'
import { POLICY_FILE } from '../../config/load.js'
import { inputError } from '../../core/base/errors.js'
import { say } from '../../core/base/locale.js'
import { homeFolder } from '../../files/paths.js'
import { starterPolicy } from '../../lab/tuning/policy-text.js'
import { localeOption, presetOption } from '../engine.js'
import { print, tell } from '../io.js'
import { commandLocale } from '../locale.js'

export function addInit(program: Command): void {
  program
    .command('init')
    .description(`write a commented ${POLICY_FILE} that switches the recommended policy on`)
    .addOption(presetOption().default('recommended'))
    .option('--global', 'write it in the home folder, for every workspace that has no file of its own')
    .option('--force', 'replace an existing file')
    .addOption(localeOption())
    .action(async (flags: { preset: string; global?: boolean; force?: boolean }) => {
      const folder = flags.global ? homeFolder(process.env) : resolve('.')
      const path = join(folder, POLICY_FILE)
      if (existsSync(path) && !flags.force)
        throw inputError({ en: `${path} exists already; --force replaces it`, zh: `${path} 已存在；加 --force 可覆盖` })
      const locale = await commandLocale()
      const text = starterPolicy(folder, flags.preset, locale)
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      writeFileSync(path, text)
      print(`${path}\n`)
      tell(
        say(
          locale,
          `Wrote a policy file that starts from the preset "${flags.preset}".`,
          `已写好配置文件，以预设 "${flags.preset}" 为起点。`,
        ),
      )
      const own = join(homeFolder(process.env), POLICY_FILE)
      if (own !== path && existsSync(own))
        tell(
          say(
            locale,
            `${own} no longer applies in this folder, but for its privacy rules. Copy what you want of it, such as "mode".`,
            `${own} 在这个目录里不再生效，只有隐私规则例外。需要的设置（如 "mode"）请复制过来。`,
          ),
        )
    })
}
