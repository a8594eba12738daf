import { basename } from 'node:path'
import type { Pool } from 'workerpool'
import { messageOf } from '../core/base/errors.js'
import { WorkerFault } from '../core/contract/workers.js'
import { packageFile } from '../files/package-root.js'
import type { Job, Progress } from './protocol.js'

export interface PoolSize {
  readonly workers: number
  readonly workerMemoryMb: number
}

/** Idle workers hold memory, and keep a program from ending that has not closed its guard. */
const IDLE_MS = 2000
/** A job may wait its deadline for a free worker, and this long for one to start. */
const START_MS = 5000

/**
 * Worker processes, started when there is work. They are no threads, because a thread that runs out of memory in one large
 * allocation ends its whole process.
 */
export class WorkerPool {
  readonly #size: PoolSize
  readonly #tell: (message: string) => void
  #pool: Promise<Pool> | undefined
  #jobs = 0
  #idle: NodeJS.Timeout | undefined
  #isOff = false

  constructor(size: PoolSize, tell: (message: string) => void) {
    this.#size = size
    this.#tell = tell
  }

  /** Nothing where no worker can take the job. @throws WorkerFault */
  async run(job: Job, deadlineMs: number): Promise<{ output: unknown } | undefined> {
    const bytes = this.#isOff || this.#size.workers === 0 ? undefined : await bytesOf(job)
    if (!bytes) return undefined
    clearTimeout(this.#idle)
    this.#jobs++
    try {
      this.#pool ??= this.#start()
      const pool = await this.#pool
      const attempt = (): Promise<unknown> => this.#watch(pool, bytes, deadlineMs)
      // The pool learns that an idle worker has died only when it hands that one a job.
      const again = (error: unknown, left: number): Promise<unknown> =>
        error instanceof WorkerFault || left === 0
          ? Promise.reject(error)
          : attempt().catch(next => again(next, left - 1))
      return { output: await attempt().catch(error => again(error, this.#size.workers)) }
    } catch (error) {
      if (error instanceof WorkerFault) throw error
      const cause = messageOf(error).split('\n')[0]
      if (!this.#isOff)
        this.#tell(
          `none can be started (${cause}), so large results are worked on in the host's own thread. Run it with Node, and let it start processes; or set "workers: 0"`,
        )
      this.#isOff = true
      return undefined
    } finally {
      if (--this.#jobs === 0) this.#idle = setTimeout(() => void this.close(), IDLE_MS).unref()
    }
  }

  async close(): Promise<void> {
    const started = this.#pool
    this.#pool = undefined
    clearTimeout(this.#idle)
    // A pool that failed to start has been told of, and a worker that is gone needs no ending.
    await started?.then(pool => pool.terminate(true)).catch(() => undefined)
  }

  async #start(): Promise<Pool> {
    // In a program that has a runtime built in, this path would start that program again.
    if (!/^node/i.test(basename(process.execPath))) throw new Error(`${basename(process.execPath)} is not Node`)
    const script = packageFile('dist/bin/worker.mjs')
    const { default: workerpool } = await import('workerpool')
    return workerpool.pool(script, {
      workerType: 'process',
      maxWorkers: this.#size.workers,
      workerTerminateTimeout: 1,
      // Else they would share the host's standard streams, which may carry a protocol.
      emitStdStreams: true,
      forkOpts: {
        // The library adds the host's own heap limit and debugger to these. After the script, they have no effect.
        execArgv: [`--max-old-space-size=${this.#size.workerMemoryMb}`, script],
        serialization: 'advanced',
      },
    })
  }

  /** Rejects with another error than a `WorkerFault` if no worker came to life. */
  #watch(pool: Pool, bytes: Buffer, deadlineMs: number): Promise<unknown> {
    return new Promise((resolve, reject) => {
      let last: Progress | undefined
      let isOutOfMemory = false
      const stop = (why: string): void => {
        reject(new WorkerFault(why, last?.step, true))
        work.cancel()
      }
      const on = (progress: Progress): void => {
        isOutOfMemory ||= /out of memory|invalid (?:table )?size/i.test(progress.stderr ?? '')
        if ('stderr' in progress || 'stdout' in progress) return
        last = progress
        clearTimeout(timer)
        timer = setTimeout(stop, deadlineMs, `it took more than ${deadlineMs} ms, and its worker was stopped`)
      }
      const work = pool.exec('run', [bytes], { on })
      let timer = setTimeout(stop, deadlineMs + START_MS, `no worker was free for ${deadlineMs} ms. Raise "workers"`)
      const fail = (error: Error): void => {
        // The exit may be seen before the last words.
        isOutOfMemory ||= /signalCode: `SIG(?:ABRT|TRAP)/.test(error.message)
        const died = /terminated/i.test(error.message) ? 'its worker ended unexpectedly' : error.message
        const why = isOutOfMemory
          ? `it needed more than the ${this.#size.workerMemoryMb} MiB of "workerMemoryMb"`
          : died
        reject(last || isOutOfMemory ? new WorkerFault(why, last?.step, false) : error)
      }
      Promise.resolve(work)
        .then(resolve, fail)
        .finally(() => clearTimeout(timer))
    })
  }
}

/** Nothing if a function is among the options or the call's arguments. */
async function bytesOf(job: Job): Promise<Buffer | undefined> {
  const { serialize } = await import('node:v8')
  try {
    return serialize(job)
  } catch {
    return undefined
  }
}
