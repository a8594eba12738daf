// Installs and builds whatever is missing or older than its source, so that a fresh clone needs one command.
import { execSync } from 'node:child_process'
import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'

const run = command => execSync(command, { stdio: ['ignore', process.stderr, process.stderr] })
const changedAt = path => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0

// An installed copy comes built, and has no source.
if (existsSync('src')) {
  if (!existsSync('node_modules/esbuild') || !existsSync('node_modules/vitest')) {
    // A global or dry-run install hands its settings down to this one, which must be a plain local install.
    run('npm ci --include=dev --ignore-scripts --no-audit --no-fund --global=false --dry-run=false')
  }
  const sources = readdirSync('src', { recursive: true }).map(name => join('src', name))
  const newest = Math.max(...[...sources, 'scripts/build.mjs', 'package-lock.json'].map(changedAt))
  if (changedAt('dist/bin/THIRD-PARTY-LICENSES.txt') < newest) run('node scripts/build.mjs')
}
