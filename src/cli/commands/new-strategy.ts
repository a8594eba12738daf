import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { type Command, Option } from 'commander'
import { isInstalledFor } from '../../config/import-module.js'
import { POLICY_FILE } from '../../config/load.js'
import { isTrusted } from '../../config/trust.js'
import { readPolicyFile } from '../../config/yaml-file.js'
import { InputError } from '../../core/base/errors.js'
import { packageFile } from '../../files/package-root.js'
import { homeFolder } from '../../files/paths.js'
import { fieldsOf } from '../../formats/wire.js'
import { editedPolicy } from '../../lab/tuning/policy-text.js'
import { BUILT_IN_STRATEGIES } from '../../strategies/built-in.js'
import { print, tell, writing } from '../io.js'

const FOLDER = 'strategies'
/** What the templates call themselves. */
const PLACEHOLDER = 'my-strategy'

export function addNewStrategy(program: Command): void {
  program
    .command('new-strategy')
    .description(`write a working strategy and its test, and add it to ${POLICY_FILE}`)
    .argument('<name>', 'lower-case letters, digits and hyphens')
    .addOption(new Option('--phase <phase>', 'when it runs').choices(['entry', 'history', 'anchors']).default('entry'))
    .action((name: string, { phase }: { phase: string }) => {
      if (!/^[a-z][a-z0-9-]{0,63}$/.test(name))
        throw new InputError(`${JSON.stringify(name)} is no name: use lower-case letters, digits and hyphens`)
      const [workspace, home] = [resolve('.'), homeFolder(process.env)]
      const policyFile = existsSync(POLICY_FILE) ? resolve(POLICY_FILE) : undefined
      const named = fieldsOf(policyFile && fieldsOf(readPolicyFile(policyFile).given).strategies)
      if (Object.hasOwn(named, name) || BUILT_IN_STRATEGIES.some(strategy => strategy.name === name))
        throw new InputError(`there is a strategy named "${name}" already`)
      const files = ['.mjs', '.test.mjs'].map(ending => ({
        path: `${FOLDER}/${name}${ending}`,
        template: `templates/${phase}${ending}`,
      }))
      const taken = files.find(({ path }) => existsSync(path))
      if (taken) throw new InputError(`${taken.path} exists already`)

      // A workspace's file takes the place of the home folder's, so it starts as a copy of that.
      const base = policyFile ?? [join(home, POLICY_FILE)].find(existsSync)
      const policy = editedPolicy(base, workspace, [
        { path: ['strategies', name, 'module'], value: `./${FOLDER}/${name}.mjs` },
      ])
      writing(FOLDER, () => mkdirSync(FOLDER, { recursive: true }))
      for (const { path, template } of files) {
        const text = readFileSync(packageFile(template), 'utf8')
          .replaceAll(PLACEHOLDER, name)
          .replace(`./${phase}.mjs`, `./${name}.mjs`)
        writing(path, () => writeFileSync(path, text))
      }
      writing(POLICY_FILE, () => writeFileSync(POLICY_FILE, policy))
      print([...files.map(file => file.path), POLICY_FILE, ''].join('\n'))
      if (!isTrusted(workspace, home)) tell('It loads once you have run `density-guard trust` here.')
      tell(
        `Test it with \`node --test ${files[1]?.path}\`${isInstalledFor(workspace) ? '' : ', once density-guard is installed in this project'}.`,
      )
    })
}
