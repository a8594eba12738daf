// Runs the named test projects in turn: the product's on this Node, and the others on the Node that DSH needs.
import { spawnSync } from 'node:child_process'
import { resolve } from 'node:path'

const dshNode = resolve('.hosts/dsh/tools/node_modules/node/bin/node')

for (const project of process.argv.slice(2)) {
  const node = project === 'product' ? process.execPath : dshNode
  const args = ['node_modules/vitest/vitest.mjs', 'run', '--project', project]
  if (spawnSync(node, args, { stdio: 'inherit' }).status !== 0) process.exit(1)
}
