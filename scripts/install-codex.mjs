// Installs the real Codex for the tests into .hosts/codex, unless the version that is there already runs.
import { execSync, spawnSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'

const VERSION = '0.177.3'
const root = resolve('.hosts/codex')

// Its binary comes in an optional package, and npm goes on without one that it could not fetch.
function isInstalled() {
  const env = { PATH: process.env.PATH, CODEX_HOME: root }
  return String(spawnSync(`${root}/node_modules/.bin/codex`, ['--version'], { env }).stdout).includes(VERSION)
}

if (!isInstalled()) {
  mkdirSync(root, { recursive: true })
  writeFileSync(`${root}/package.json`, JSON.stringify({ private: true, dependencies: { '@openai/codex': VERSION } }))
  execSync('npm install --prefix . --no-audit --no-fund --ignore-scripts', {
    cwd: root,
    stdio: ['ignore', process.stderr, process.stderr],
  })
  if (!isInstalled()) throw new Error(`Codex ${VERSION} does not run from ${root}: remove that folder, and try again`)
}
