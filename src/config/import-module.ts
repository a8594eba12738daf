import { isUtf8 } from 'node:buffer'
import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync, statSync } from 'node:fs'
import { register } from 'node:module'
import { join, resolve } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'
import { resolve as resolveImport } from 'import-meta-resolve'
import { withDeadline } from '../core/base/deadline.js'
import { inputError, messageOf } from '../core/base/errors.js'
import { packageFile } from '../files/package-root.js'
import { notUtf8 } from '../files/saved-text.js'
import { importUrl } from './import-url.js'

const PACKAGE = 'density-guard'
const LOAD_MS = 30_000

let isLent = false

/** Imports a path or a package as a file in `base` would. An edited file is imported anew; what it imports is not. */
export async function importModule(specifier: string, base: string): Promise<Record<string, unknown>> {
  const path = locateModule(specifier, base)
  // Node would load it, with its strings garbled.
  if (!isUtf8(readFileSync(path))) throw notUtf8(specifier)
  const url = pathToFileURL(path).href
  if (!resolved(PACKAGE, url)) lendThisPackage()
  try {
    return await withDeadline(importUrl(`${url}?changed=${statSync(path).mtimeMs}`), LOAD_MS, 'it')
  } catch (error) {
    const [cause, line] = [messageOf(error), lineOf(error, path)]
    throw inputError({
      en: `${specifier} does not load: ${cause}${line ? ` (line ${line})` : ''}`,
      zh: `无法加载 ${specifier}：${cause}${line ? `（第 ${line} 行）` : ''}`,
    })
  }
}

function resolved(specifier: string, parent: string): string | undefined {
  try {
    return resolveImport(specifier, parent)
  } catch {
    return undefined
  }
}

export function isInstalledFor(folder: string): boolean {
  return resolved(PACKAGE, pathToFileURL(join(folder, '/')).href) !== undefined
}

function locateModule(specifier: string, base: string): string {
  const file = resolve(base, specifier)
  if (statSync(file, { throwIfNoEntry: false })?.isFile()) return file
  if (/^\.{0,2}[/\\]/.test(specifier)) throw inputError({ en: `there is no file ${file}`, zh: `没有文件 ${file}` })
  const url = resolved(specifier, pathToFileURL(join(base, '/')).href)
  if (url?.startsWith('file:') && existsSync(fileURLToPath(url))) return fileURLToPath(url)
  throw inputError({
    en: `${JSON.stringify(specifier)} is no file in ${base}, and no package that is installed for it`,
    zh: `${JSON.stringify(specifier)} 既不是 ${base} 里的文件，也不是那里已安装的包`,
  })
}

/** Under npx, a global install or a host, a workspace has no copy of its own for a strategy to import. */
function lendThisPackage(): void {
  if (isLent) return
  isLent = true
  // A package can import itself by its name.
  const inside = JSON.stringify(pathToFileURL(packageFile('package.json')).href)
  const hook = `export const resolve = (name, context, next) => next(name, context).catch(error =>
    name.split('/')[0] === '${PACKAGE}' ? next(name, { ...context, parentURL: ${inside} }) : Promise.reject(error))`
  register(`data:text/javascript,${encodeURIComponent(hook)}`)
}

/** The error of an import does not say where a syntax error is, but Node's own check does. */
function lineOf(error: unknown, path: string): string | undefined {
  const report =
    error instanceof SyntaxError
      ? spawnSync(process.execPath, ['--check', path], { encoding: 'utf8' }).stderr
      : (error as Error)?.stack
  return /\.[cm]?js(?:\?changed=[\d.]+)?:(\d+)/.exec(
    report?.split('\n').find(text => text.includes(path) || text.includes('?changed=')) ?? '',
  )?.[1]
}
