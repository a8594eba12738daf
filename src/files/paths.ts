import { realpathSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path'
import { unlessMissing } from '../core/base/errors.js'

/** Follows links, since a repository can ship a link that leads out of it. */
export function isInside(path: string, folder: string): boolean {
  const way = relative(realPath(folder), realPath(path))
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

export function realPath(path: string): string {
  const real = unlessMissing(() => realpathSync(path))
  return real ?? (dirname(path) === path ? path : join(realPath(dirname(path)), basename(path)))
}

export function absolute(path: string, base: string): string {
  return resolve(
    base,
    path.replace(/^~(?=$|[/\\])/, () => homedir()),
  )
}

export function homeFolder(env: NodeJS.ProcessEnv): string {
  return env.DENSITY_HOME ? absolute(env.DENSITY_HOME, '.') : join(homedir(), '.density')
}

export function dshHome(): string {
  return resolve(process.env.DSH_HOME || join(homedir(), '.dsh'))
}
