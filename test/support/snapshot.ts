import { execFileSync } from 'node:child_process'
import { cpSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { ROOT } from './cli.js'
import { scratch } from './scratch.js'

const git = (cwd, ...args) => execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' })

/** The working tree as a clone would have it: nothing installed, nothing built. */
export function freshClone() {
  const clone = scratch()
  const files = git(ROOT, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0')
  for (const file of files.filter(name => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(clone, file))
  return clone
}

/** The working tree, committed to a repository of its own. */
export function gitSnapshot() {
  const clone = freshClone()
  const config = ['user.name=test', 'user.email=test@example.invalid', 'commit.gpgsign=false']
  git(clone, 'init', '--quiet')
  git(clone, 'add', '.')
  git(clone, ...config.flatMap(setting => ['-c', setting]), 'commit', '--quiet', '-m', 'Snapshot')
  return { url: `git+${pathToFileURL(clone)}`, commit: git(clone, 'rev-parse', 'HEAD').trim() }
}
