// Installs the real gptme for the tests, and the linter and type checker for the plugin, into .hosts/gptme.
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'

const PACKAGES = ['gptme==0.35.1', 'ruff==0.17.8', 'mypy==2.5.0']

const root = resolve('.hosts/gptme')
const stamp = `${root}/installed.txt`
const run = (program, ...args) => execFileSync(program, args, { stdio: ['ignore', process.stderr, process.stderr] })

if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== PACKAGES.join(' ')) {
  run('python3', '-m', 'venv', root)
  run(`${root}/bin/pip`, 'install', '--quiet', '--disable-pip-version-check', ...PACKAGES)
  writeFileSync(stamp, PACKAGES.join(' '))
}
