import fc from 'fast-check'
import { beforeEach } from 'vitest'
import { scratch } from './scratch.js'

fc.configureGlobal({ seed: 20_260_302, numRuns: 200 })

// No test may see, or write to, the settings of the person who runs it.
for (const name of Object.keys(process.env)) if (/^(DENSITY|GPTME|DSH|LC)_/.test(name)) delete process.env[name]
process.env.LANG = 'C.UTF-8'
beforeEach(() => {
  process.env.DENSITY_HOME = scratch()
  process.env.DSH_HOME = scratch()
  process.env.CLAUDE_CONFIG_DIR = scratch()
})
