import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Command } from 'commander'
import { InputError } from '../../../core/errors.js'
import { homeFolder, POLICY_FILE } from '../../../core/policy/load.js'
import { packageFile } from '../../package-root.js'
import { presetOption } from '../engine.js'
import { print } from '../io.js'

const SCHEMA_FILE = 'strategies.schema.json'

export function addInit(program: Command): void {
  program
    .command('init')
    .description(`write a commented ${POLICY_FILE} that switches the recommended policy on`)
    .addOption(presetOption().default('recommended'))
    .option('--global', 'write it in the home folder, for every workspace')
    .option('--force', 'replace an existing file')
    .action((flags: { preset: string; global?: boolean; force?: boolean }) => {
      const folder = flags.global ? homeFolder(process.env) : resolve('.')
      const path = join(folder, POLICY_FILE)
      if (existsSync(path) && !flags.force) throw new InputError(`${path} exists already; --force replaces it`)
      // The file may be committed, so it points to the project's own copy of the schema if there is one.
      const installed = `node_modules/density-guard/${SCHEMA_FILE}`
      const schema = existsSync(join(folder, installed))
        ? `./${installed}`
        : pathToFileURL(packageFile(SCHEMA_FILE)).href
      const policy = readFileSync(packageFile(POLICY_FILE), 'utf8')
        .replace(`./${SCHEMA_FILE}`, () => schema)
        .replace(/^extends: \w+/m, `extends: ${flags.preset}`)
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      writeFileSync(path, policy)
      print(`${path}\n`)
    })
}
