import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import type { Command } from 'commander'
import { setTrust } from '../../config/trust.js'
import { homeFolder } from '../../files/paths.js'
import { print, reading } from '../io.js'

export function addTrust(program: Command): void {
  program
    .command('trust')
    .description("let a workspace's policy file load code, and reach outside the workspace")
    .argument('[folder]', 'the workspace', '.')
    .option('--revoke', 'withdraw the trust')
    .action((folder: string, { revoke }: { revoke?: boolean }) => {
      if (!revoke) reading(folder, () => statSync(folder))
      setTrust(resolve(folder), homeFolder(process.env), !revoke)
      print(`${revoke ? 'no longer trusted' : 'trusted'}: ${resolve(folder)}\n`)
    })
}
