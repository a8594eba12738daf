// Runs the named test projects in turn: those that need a later Node on DSH's, and the others on this one.
import { spawnSync } from 'node:child_process'
import { resolve } from 'node:path'

const dshNode = resolve('.hosts/dsh/tools/node_modules/node/bin/node')

for (const project of process.argv.slice(2)) {
  const node = ['dsh', 'later-dsh', 'sdks', 'browser'].includes(project) ? dshNode : process.execPath
  const args = ['node_modules/vitest/vitest.mjs', 'run', '--project', project]
  if (spawnSync(node, args, { stdio: 'inherit' }).status !== 0) process.exit(1)
}
