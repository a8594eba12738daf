import { availableParallelism } from 'node:os'
import { defineConfig } from 'vitest/config'

const project = (name, include, exclude = [], testTimeout = 60_000) => ({
  test: { name, include, exclude, testTimeout, setupFiles: ['test/support/setup.ts'] },
})

export default defineConfig({
  test: {
    maxWorkers: Math.min(4, availableParallelism()),
    projects: [
      project(
        'product',
        ['test/**/*.test.ts'],
        ['test/dsh/**', 'test/gptme/**', 'test/postgres/**', 'test/browser/**'],
      ),
      project('dsh', ['test/dsh/*.test.ts'], [], 300_000),
      project('gptme', ['test/gptme/*.test.ts'], [], 300_000),
      project('postgres', ['test/postgres/*.test.ts'], [], 120_000),
      project('browser', ['test/browser/*.test.ts'], [], 300_000),
    ],
  },
})
