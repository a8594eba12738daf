// The process that `sinks/sweeps.ts` starts.
import { constants, setPriority } from 'node:os'
import { messageOf } from '../core/base/errors.js'
import { JOB_VARIABLE, recordSweep, type SweepJob } from '../sinks/sweeps.js'
import { openStorage } from '../storage.js'
import { quotaOf } from './collect.js'
import { sweep } from './sweep.js'

const job = JSON.parse(process.env[JOB_VARIABLE] ?? '') as SweepJob
const startedAt = Date.now()
try {
  setPriority(constants.priority.PRIORITY_LOW)
} catch {
  // A sandbox may forbid it.
}
try {
  const storage = await openStorage(job, job.home)
  await sweep(storage, quotaOf(job, startedAt)).finally(storage.release)
  recordSweep(job, { startedAt, endedAt: Date.now() })
} catch (error) {
  recordSweep(job, { startedAt, endedAt: Date.now(), failure: messageOf(error) })
}
