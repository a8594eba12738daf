import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { realPath } from '../files/paths.js'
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
