import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

/** Folders of test/ that start a real host or server, or many processes, and so get more time. */
const SLOW = [
  'hosts',
  'package',
  'dsh',
  'later-dsh',
  'gptme',
  'claude-code',
  'codex',
  'agents',
  'sdks',
  'postgres',
  'faults',
  'browser',
]

// Hooks get a test's time too: on a busy disk, removing a whole installation takes more than the default ten seconds.
const project = (name, include, exclude, testTimeout) => ({
  test: { name, include, exclude, testTimeout, hookTimeout: testTimeout, setupFiles: ['test/support/setup.ts'] },
})

export default defineConfig({
  test: {
    maxWorkers: Math.min(4, availableParallelism()),
    projects: [
      project('product', ['test/**/*.test.ts'], [`test/{${SLOW}}/**`], 120_000),
      ...SLOW.map(name => project(name, [`test/${name}/*.test.ts`], [], 600_000)),
    ],
  },
})
