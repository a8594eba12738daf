// Runs the suite on this Node, then the tests that load DSH's packages on the Node that DSH needs.
import { spawnSync } from 'node:child_process'
import { resolve } from 'node:path'

const dshNode = resolve('.hosts/dsh/tools/node_modules/node/bin/node')
const dshProjects = process.argv.includes('--browser') ? ['dsh', 'browser'] : ['dsh']

for (const [node, projects] of [
  [process.execPath, ['product']],
  [dshNode, dshProjects],
]) {
  const args = ['node_modules/vitest/vitest.mjs', 'run', ...projects.flatMap(name => ['--project', name])]
  if (spawnSync(node, args, { stdio: 'inherit' }).status !== 0) process.exit(1)
}
