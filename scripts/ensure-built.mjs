// Installs and builds whatever is missing or older than its source, so that a fresh clone needs one command.
import { execSync } from 'node:child_process'
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'

const run = command => execSync(command, { stdio: ['ignore', process.stderr, process.stderr] })
const changedAt = path => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0
const { LC_ALL, LC_MESSAGES, LANG } = process.env
const tell = (en, zh) => console.error(/^zh/i.test(LC_ALL || LC_MESSAGES || LANG || '') ? zh : en)
const packagesIn = path => JSON.parse(readFileSync(path, 'utf8')).packages

/** Whether the lock file asks for a version that npm has not installed. An optional package may be absent. */
function hasLockChanged() {
  if (!existsSync('node_modules/.package-lock.json') || !existsSync('package-lock.json')) return false
  const installed = packagesIn('node_modules/.package-lock.json')
  return Object.entries(packagesIn('package-lock.json')).some(([path, { version, optional, devOptional }]) =>
    installed[path] ? installed[path].version !== version : path !== '' && !optional && !devOptional,
  )
}

// An installed copy comes built, and has no source.
if (existsSync('src')) {
  if (!existsSync('node_modules/esbuild') || !existsSync('node_modules/vitest') || hasLockChanged()) {
    tell('Installing the dependencies of Density Guard…', '正在安装 Density Guard 的依赖…')
    // A global or dry-run install hands its settings down to this one, which must be a plain local install.
    run('npm ci --include=dev --ignore-scripts --no-audit --no-fund --global=false --dry-run=false')
  }
  const sources = readdirSync('src', { recursive: true }).map(name => join('src', name))
  const newest = Math.max(...[...sources, 'scripts/build.mjs', 'package-lock.json'].map(changedAt))
  if (changedAt('dist/bin/THIRD-PARTY-LICENSES.txt') < newest) {
    tell('Building Density Guard, which can take a minute…', '正在构建 Density Guard，可能需要一分钟…')
    run('node scripts/build.mjs')
  }
}
