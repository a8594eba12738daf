#!/usr/bin/env node
import { Command, CommanderError } from 'commander'
import { InputError, messageOf } from '../../core/errors.js'
import { packageVersion } from '../package-root.js'
import { addAnchor } from './commands/anchor.js'
import { addBridge } from './commands/bridge.js'
import { addCheck } from './commands/check.js'
import { addCompress } from './commands/compress.js'
import { addDashboard } from './commands/dashboard.js'
import { addDoctor } from './commands/doctor.js'
import { addExpand } from './commands/expand.js'
import { addInit } from './commands/init.js'
import { addInstall } from './commands/install.js'
import { addMeasure } from './commands/measure.js'
import { addRebuild } from './commands/rebuild.js'
import { addRecall } from './commands/recall.js'
import { addRepairSession } from './commands/repair-session.js'
import { addReplay } from './commands/replay.js'
import { addStats } from './commands/stats.js'
import { addTrust } from './commands/trust.js'
import { tell } from './io.js'

const BAD_USAGE_OR_INPUT = 2

const program = new Command('density-guard')
  .description('Compresses the tool results of LLM agents without losing answers.')
  .version(packageVersion())
  .showHelpAfterError('(add --help for usage)')
  .exitOverride()
for (const add of [
  addCompress,
  addRecall,
  addExpand,
  addMeasure,
  addReplay,
  addCheck,
  addAnchor,
  addStats,
  addRebuild,
  addInit,
  addTrust,
  addInstall,
  addDoctor,
  addBridge,
  addDashboard,
  addRepairSession,
])
  add(program)

// A reader such as `head` may close the pipe early. That is its choice, not a failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return
  tell(`density-guard: cannot write the output: ${error.message}`)
  process.exitCode = 1
})

try {
  await program.parseAsync()
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE_OR_INPUT
  } else {
    tell(`density-guard: ${messageOf(error)}`)
    process.exitCode = error instanceof InputError ? BAD_USAGE_OR_INPUT : 1
  }
}
