import { existsSync, readdirSync, readFileSync, rmdirSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { inputError, unlessMissing } from '../../core/base/errors.js'
import { packageFile, packageVersion } from '../../files/package-root.js'
import { writePrivately } from '../../files/private-files.js'

export const PLUGIN_NAME = 'density-guard'
export const PLUGIN_ID: string = `${PLUGIN_NAME}@skills-dir`
const MOD = 'hooks/register.js'
const FIRST_LINE = '// Written by `density-guard install claude-code`.\n'
/** Claude Code writes these into a plugin's folder, for editors. */
const HOSTS_TYPES = '.claude-plugin/types'

export function configFolder(): string {
  return resolve(process.env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'))
}

/** Claude Code loads a plugin from here by itself, so no settings file needs a change. */
export function pluginFolder(): string {
  return join(configFolder(), 'skills', PLUGIN_NAME)
}

/** The mod's text, for a hook that is started by this command line. */
function modText(hook: readonly string[]): string {
  const compiled = readFileSync(packageFile('dist/claude-code/register.js'), 'utf8')
  return `${FIRST_LINE}const HOOK = ${JSON.stringify(hook)}\n${compiled}`
}

/** The mod that is installed, with its hook's command line. */
export function installedMod(): { hook: string[]; isCurrent: boolean } | undefined {
  const text = unlessMissing(() => readFileSync(join(pluginFolder(), MOD), 'utf8'))
  if (!text?.startsWith(FIRST_LINE.trim())) return undefined
  const hook: string[] = JSON.parse(/^const HOOK = (\[.*\])\r?$/m.exec(text)?.[1] ?? '[]')
  return { hook, isCurrent: text === modText(hook) }
}

/** The manifest is last, since it is what makes the folder a plugin. */
function pluginFiles(): Record<string, string> {
  const manifest = { name: PLUGIN_NAME, version: packageVersion(), description: 'Shortens tool results, recallably.' }
  return {
    [MOD]: modText([process.execPath, packageFile('dist/bin/density-guard.js'), 'claude-code-hook']),
    'hooks/hooks.json': '{ "modules": ["./register.js"] }\n',
    '.claude-plugin/plugin.json': `${JSON.stringify(manifest, null, 2)}\n`,
  }
}

export function installInClaudeCode(): void {
  const [folder, files] = [pluginFolder(), pluginFiles()]
  const isTaken = [...Object.keys(files), 'SKILL.md'].some(name => existsSync(join(folder, name)))
  if (isTaken && !installedMod())
    throw inputError({
      en: `${folder} holds a skill or plugin that is not ours: move it away, and install again`,
      zh: `${folder} 里有别的技能或插件：请把它移走，再重新安装`,
    })
  for (const [name, text] of Object.entries(files)) writePrivately(join(folder, name), text)
}

/** Returns whether it was installed. A file that the user put into the folder stays. */
export function uninstallFromClaudeCode(): boolean {
  if (!installedMod()) return false
  const folder = pluginFolder()
  for (const name of [HOSTS_TYPES, ...Object.keys(pluginFiles()).reverse()])
    rmSync(join(folder, name), { force: true, recursive: true })
  for (const inner of ['hooks', '.claude-plugin', '.'].map(name => join(folder, name)))
    if (unlessMissing(() => readdirSync(inner))?.length === 0) rmdirSync(inner)
  return true
}
