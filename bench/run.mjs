// npm run bench -- CORPUS [PART...]. Each part runs in a process of its own, so that none warms or burdens another.
import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { cpus } from 'node:os'
import { join, resolve } from 'node:path'

const PARTS = ['peers', 'latency', 'hook', 'scaling', 'memory', 'heap', 'stall', 'fleet', 'panel']
const FOLDERS = ['json', 'logs', 'diffs', 'listings', 'keep']

const [folder = '', ...named] = process.argv.slice(2)
const corpus = resolve(process.env.INIT_CWD ?? '.', folder)
if (!FOLDERS.every(name => existsSync(join(corpus, name))) || !named.every(part => PARTS.includes(part))) {
  console.error(
    `Usage: npm run bench -- CORPUS [${PARTS.join(' | ')}]...\nCORPUS holds saved tool results in ${FOLDERS.join('/, ')}/.`,
  )
  process.exit(2)
}
console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.versions.node}`)
for (const part of named.length > 0 ? named : PARTS) {
  const start = 'await (await import(process.argv[1])).run(process.argv[2])'
  const args = ['--expose-gc', '--input-type=module', '-e', start, new URL(`${part}.mjs`, import.meta.url).href, corpus]
  if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status !== 0) process.exit(1)
}
