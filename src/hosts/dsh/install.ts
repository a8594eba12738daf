import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { inputError, unlessMissing } from '../../core/base/errors.js'
import { digestOf } from '../../core/base/text.js'
import { packageFile } from '../../files/package-root.js'
import { dshHome, homeFolder } from '../../files/paths.js'
import { demandProgram, runProgram } from '../../files/programs.js'
import { PLUGIN_NAME } from './versions.js'

function checkProfile(profile: string): void {
  if (!/^\w[\w.-]*$/.test(profile))
    throw inputError({
      en: `"${profile}" is not the name of a profile; DSH comes with "web" and "headless"`,
      zh: `"${profile}" 不是有效的 profile 名；DSH 自带 "web" 和 "headless"`,
    })
}

/** Packs a copy, because npm hangs on the hard links of a package that pnpm installed. Returns the tarball's path. */
function packInto(folder: string): string {
  const { files } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8')) as { files: string[] }
  const copy = join(folder, 'package')
  for (const name of ['package.json', 'README.md', 'LICENSE', ...files.map(entry => entry.replace(/\/.*/, ''))])
    if (existsSync(packageFile(name))) cpSync(packageFile(name), join(copy, name), { recursive: true })
  runProgram('npm', ['pack', copy, '--ignore-scripts', '--loglevel', 'error', '--pack-destination', folder])
  return join(folder, readdirSync(folder).find(name => name.endsWith('.tgz')) ?? '')
}

/** DSH is given a tarball of this copy, which is built already. */
export function installInDsh(profile: string): void {
  checkProfile(profile)
  for (const program of ['dsh', 'pnpm'] as const) demandProgram(program)
  const folder = join(homeFolder(process.env), 'packages')
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const draft = mkdtempSync(join(folder, 'packing-'))
  try {
    const packed = packInto(draft)
    // The profile keeps this path, and pnpm would take a known path for known content.
    const tarball = join(folder, `${PLUGIN_NAME}-${digestOf(readFileSync(packed, 'latin1')).slice(0, 12)}.tgz`)
    renameSync(packed, tarball)
    // With the name given, pnpm replaces an older copy in one step, and leaves it in place if it fails. Given only a
    // path such as "a b/中", it would look for the name in the registry.
    runProgram('dsh', ['plugin', '--profile', profile, 'add', `${PLUGIN_NAME}@file:${tarball}`])
  } finally {
    rmSync(draft, { recursive: true, force: true })
  }
}

export function isInProfile(profile: string): boolean {
  const manifest = unlessMissing(() => readFileSync(join(dshHome(), 'profiles', profile, 'package.json'), 'utf8'))
  return manifest?.includes(`"${PLUGIN_NAME}"`) ?? false
}

/** Returns whether it was installed. */
export function uninstallFromDsh(profile: string): boolean {
  checkProfile(profile)
  if (!isInProfile(profile)) return false
  runProgram('dsh', ['plugin', '--profile', profile, 'remove', PLUGIN_NAME])
  return true
}
