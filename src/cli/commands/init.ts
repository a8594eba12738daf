import { existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import type { Command } from 'commander'
import { POLICY_FILE } from '../../config/load.js'
import { inputError } from '../../core/base/errors.js'
import { homeFolder } from '../../files/paths.js'
import { starterPolicy } from '../../lab/tuning/policy-text.js'
import { localeOption, presetOption } from '../engine.js'
import { print } from '../io.js'
import { commandLocale } from '../locale.js'

export function addInit(program: Command): void {
  program
    .command('init')
    .description(`write a commented ${POLICY_FILE} that switches the recommended policy on`)
    .addOption(presetOption().default('recommended'))
    .option('--global', 'write it in the home folder, for every workspace')
    .option('--force', 'replace an existing file')
    .addOption(localeOption())
    .action(async (flags: { preset: string; global?: boolean; force?: boolean }) => {
      const folder = flags.global ? homeFolder(process.env) : resolve('.')
      const path = join(folder, POLICY_FILE)
      if (existsSync(path) && !flags.force)
        throw inputError({ en: `${path} exists already; --force replaces it`, zh: `${path} 已存在；加 --force 可覆盖` })
      const text = starterPolicy(folder, flags.preset, await commandLocale())
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      writeFileSync(path, text)
      print(`${path}\n`)
    })
}
