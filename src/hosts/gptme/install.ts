import { isUtf8 } from 'node:buffer'
import { cpSync, existsSync, lstatSync, readFileSync, rmSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, join, relative, resolve, sep } from 'node:path'
import { InputError, inputError, unlessMissing, wordsOf } from '../../core/base/errors.js'
import { ourTools } from '../../core/contract/tools.js'
import { packageFile } from '../../files/package-root.js'
import { homeFolder, isInside } from '../../files/paths.js'
import { replaceUsersFile, writePrivately } from '../../files/private-files.js'
import { type PluginList, readList, withEntry, withoutEntry } from './toml-list.js'

/** gptme names a plugin after its folder. */
export const PLUGIN_NAME = 'density_guard'

/** The copy that gptme loads. It is one for the user and all workspaces. */
export function pluginFolder(): string {
  return join(homeFolder(process.env), 'gptme', PLUGIN_NAME)
}

/** With `~`, so that a workspace's file can be committed. */
export function pathEntry(): string {
  const folder = pluginFolder()
  return isInside(folder, homedir()) && folder.startsWith(homedir())
    ? ['~', ...relative(homedir(), folder).split(sep)].join('/')
    : folder
}

/** The main settings file of the user or of a workspace, and the local one whose keys replace its. */
function configFiles(workspace: string | undefined): [main: string, local: string] {
  const inWorkspace = (folder: string): string =>
    [join(folder, 'gptme.toml'), join(folder, '.github', 'gptme.toml')].find(existsSync) ?? join(folder, 'gptme.toml')
  const main =
    workspace === undefined ? join(homedir(), '.config', 'gptme', 'config.toml') : inWorkspace(resolve(workspace))
  return [main, main.replace(/\.toml$/, '.local.toml')]
}

function inFile<T>(path: string, work: (text: string) => T): T {
  const bytes = unlessMissing(() => readFileSync(path)) ?? Buffer.alloc(0)
  try {
    if (!isUtf8(bytes))
      throw inputError({ en: 'it is not UTF-8 text, so save it as UTF-8', zh: '它不是 UTF-8 文本，请另存为 UTF-8' })
    return work(bytes.toString())
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    const { en, zh } = wordsOf(error)
    throw inputError({ en: `${path}: ${en}; the file is left as it was`, zh: `${path}：${zh}；文件未作改动` })
  }
}

/** A list as gptme sees it, with the file that sets it. */
export function listInForce(workspace: string | undefined, list: PluginList): { file: string; entries: unknown[] } {
  const [main, local] = configFiles(workspace)
  const overriding = inFile(local, text => readList(text, list))
  return overriding
    ? { file: local, entries: overriding }
    : { file: main, entries: inFile(main, text => readList(text, list)) ?? [] }
}

/** Returns whether the file changed. */
function edit(path: string, change: (text: string) => string): boolean {
  const [before, after] = inFile(path, text => [text, change(text)] as const)
  if (after === before) return false
  if (after === '' && !lstatSync(path).isSymbolicLink()) rmSync(path)
  else replaceUsersFile(path, after)
  return true
}

function copyPlugin(): void {
  const folder = pluginFolder()
  const launch = {
    v: 1,
    command: [process.execPath, packageFile('dist/bin/density-guard.js'), 'bridge'],
    tools: ourTools('en'),
  }
  rmSync(folder, { recursive: true, force: true })
  writePrivately(join(folder, 'launch.json'), `${JSON.stringify(launch, null, 2)}\n`)
  cpSync(packageFile(`python/${PLUGIN_NAME}`), folder, {
    recursive: true,
    filter: path => basename(path) !== '__pycache__',
  })
}

/** Returns the settings file that names the plugin. */
export function installInGptme(workspace: string | undefined): string {
  if (workspace !== undefined && !statSync(workspace, { throwIfNoEntry: false })?.isDirectory())
    throw inputError({ en: `${workspace} is not a folder`, zh: `${workspace} 不是目录` })
  const { file } = listInForce(workspace, 'paths')
  const allowed = listInForce(workspace, 'enabled')
  // gptme joins the user's list to the workspace's. While both are empty all plugins load, so none is started here.
  const isLimited = allowed.entries.length > 0 || listInForce(undefined, 'enabled').entries.length > 0
  copyPlugin()
  edit(file, text => withEntry(text, 'paths', pathEntry()))
  if (isLimited) edit(allowed.file, text => withEntry(text, 'enabled', PLUGIN_NAME))
  return file
}

/** Returns whether it was installed. The copy stays, since other workspaces may name it; nothing loads it unasked. */
export function uninstallFromGptme(workspace: string | undefined): boolean {
  const undo = (text: string): string => withoutEntry(withoutEntry(text, 'enabled', PLUGIN_NAME), 'paths', pathEntry())
  return configFiles(workspace)
    .map(file => edit(file, undo))
    .includes(true)
}
