// Installs the real pi and OpenCode for the tests into .hosts. pi runs on the Node of .hosts/dsh.
import { execSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'

const HOSTS = {
  pi: { '@earendil-works/pi-coding-agent': '1.10.0' },
  opencode: { [`opencode-${process.platform}-${process.arch}`]: '1.19.5' },
  // OpenCode fetches this into its settings folder when it starts, unless it is there already.
  'opencode-settings': { '@opencode-ai/plugin': '1.19.3' },
}

for (const [name, dependencies] of Object.entries(HOSTS)) {
  const cwd = resolve('.hosts', name)
  const [manifest, stamp] = [JSON.stringify({ private: true, dependencies }), `${cwd}/installed.json`]
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === manifest) continue
  mkdirSync(cwd, { recursive: true })
  writeFileSync(`${cwd}/package.json`, manifest)
  execSync('npm install --prefix . --ignore-scripts --no-audit --no-fund --loglevel error', {
    cwd,
    stdio: ['ignore', process.stderr, process.stderr],
  })
  writeFileSync(stamp, manifest)
}
