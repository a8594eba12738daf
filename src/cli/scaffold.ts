import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { isInstalledFor } from '../config/import-module.js'
import { POLICY_FILE } from '../config/load.js'
import { isTrusted } from '../config/trust.js'
import { readPolicyFile } from '../config/yaml-file.js'
import { InputError } from '../core/base/errors.js'
import { packageFile } from '../files/package-root.js'
import { homeFolder } from '../files/paths.js'
import { fieldsOf } from '../formats/wire.js'
import { editedPolicy } from '../lab/tuning/policy-text.js'
import { BUILT_IN_STRATEGIES } from '../strategies/built-in.js'
import { print, tell, writing } from './io.js'

/** `key` is both the part's key in the policy and its folder. */
const KINDS = {
  strategy: { key: 'strategies', builtIn: BUILT_IN_STRATEGIES.map(({ name }) => name) },
  sink: { key: 'sinks', builtIn: ['ledger', 'metrics'] },
}

/** Writes a part and its test from a template, which calls itself `my-strategy` or `my-sink`, and adds it to the policy. */
export function scaffold(kind: keyof typeof KINDS, name: string, template: string): void {
  const { key, builtIn } = KINDS[kind]
  if (!/^[a-z][a-z0-9-]{0,63}$/.test(name))
    throw new InputError(`${JSON.stringify(name)} is no name: use lower-case letters, digits and hyphens`)
  const [workspace, home] = [resolve('.'), homeFolder(process.env)]
  // A workspace's file takes the place of the home folder's, so it starts as a copy of that.
  const base = [resolve(POLICY_FILE), join(home, POLICY_FILE)].find(existsSync)
  const named = fieldsOf(base && fieldsOf(readPolicyFile(base).given)[key])
  if (Object.hasOwn(named, name) || builtIn.includes(name))
    throw new InputError(`there is a ${kind} named "${name}" already`)
  const endings = ['.mjs', '.test.mjs']
  const paths = endings.map(ending => `${key}/${name}${ending}`)
  const taken = paths.find(existsSync)
  if (taken) throw new InputError(`${taken} exists already`)

  const policy = editedPolicy(base, workspace, [{ path: [key, name, 'module'], value: `./${paths[0]}` }])
  writing(key, () => mkdirSync(key, { recursive: true }))
  for (const [nth, path] of paths.entries()) {
    const text = readFileSync(packageFile(`templates/${template}${endings[nth]}`), 'utf8')
      .replaceAll(`my-${kind}`, name)
      .replace(`./${template}.mjs`, `./${name}.mjs`)
    writing(path, () => writeFileSync(path, text))
  }
  writing(POLICY_FILE, () => writeFileSync(POLICY_FILE, policy))
  print([...paths, POLICY_FILE, ''].join('\n'))
  if (!isTrusted(workspace, home)) tell('It loads once you have run `density-guard trust` here.')
  const needs = isInstalledFor(workspace) ? '' : ', once density-guard is installed in this project'
  tell(`Test it with \`node --test ${paths[1]}\`${needs}.`)
}
