import { defineConfig } from 'vitest/config'

const project = (name, include, exclude = [], testTimeout = 60_000) => ({
  test: { name, include, exclude, testTimeout, setupFiles: ['test/support/setup.ts'] },
})

export default defineConfig({
  test: {
    projects: [
      project('product', ['test/**/*.test.ts'], ['test/dsh/**', 'test/browser/**']),
      project('dsh', ['test/dsh/*.test.ts'], [], 300_000),
      project('browser', ['test/browser/*.test.ts'], [], 300_000),
    ],
  },
})
