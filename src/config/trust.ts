import { readFileSync, realpathSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path'
import { unlessMissing } from '../core/base/errors.js'
import { writePrivately } from '../files/private-files.js'

interface TrustList {
  readonly v: 1
  readonly workspaces: readonly string[]
}

export const trustFile = (home: string): string => join(home, 'trusted.json')

function trustedWorkspaces(home: string): readonly string[] {
  try {
    const { workspaces } = JSON.parse(readFileSync(trustFile(home), 'utf8')) as TrustList
    return Array.isArray(workspaces) ? workspaces : []
  } catch {
    // A list that is absent or unreadable trusts nothing.
    return []
  }
}

export function isTrusted(workspace: string, home: string): boolean {
  return trustedWorkspaces(home).includes(realPath(workspace))
}

export function setTrust(workspace: string, home: string, trusted: boolean): void {
  const others = trustedWorkspaces(home).filter(path => path !== realPath(workspace))
  const list: TrustList = { v: 1, workspaces: trusted ? [...others, realPath(workspace)] : others }
  writePrivately(trustFile(home), `${JSON.stringify(list, null, 2)}\n`)
}

/** Follows links, since a repository can ship a link that leads out of it. */
export function isInside(path: string, folder: string): boolean {
  const way = relative(realPath(folder), realPath(path))
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

function realPath(path: string): string {
  const real = unlessMissing(() => realpathSync(path))
  return real ?? (dirname(path) === path ? path : join(realPath(dirname(path)), basename(path)))
}
