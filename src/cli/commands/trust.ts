import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import { setTrust } from '../../config/trust.js'
import { homeFolder } from '../../files/paths.js'
import { print, reading } from '../io.js'
import { commandLocale } from '../locale.js'

export function addTrust(program: Command): void {
  program
    .command('trust')
    .description("let a workspace's policy file load code, and reach outside the workspace")
    .argument('[folder]', 'the workspace', '.')
    .option('--revoke', 'withdraw the trust')
    .action(async (folder: string, { revoke }: { revoke?: boolean }) => {
      if (!revoke) reading(folder, () => statSync(folder))
      setTrust(resolve(folder), homeFolder(process.env), !revoke)
      const state = revoke ? { en: 'no longer trusted: ', zh: '已撤销信任：' } : { en: 'trusted: ', zh: '已信任：' }
      print(`${state[await commandLocale()]}${resolve(folder)}\n`)
    })
}
