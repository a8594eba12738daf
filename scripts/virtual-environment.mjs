import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** Installs Python packages into `.hosts/<name>`, unless they are there. Returns that folder. */
export function virtualEnvironment(name, packages) {
  const root = join(import.meta.dirname, '../.hosts', name)
  const stamp = join(root, 'installed.txt')
  const run = (program, ...args) => execFileSync(program, args, { stdio: ['ignore', process.stderr, process.stderr] })
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== packages.join(' ')) {
    run('python3', '-m', 'venv', root)
    run(join(root, 'bin/pip'), 'install', '--quiet', '--disable-pip-version-check', ...packages)
    writeFileSync(stamp, packages.join(' '))
  }
  return root
}
