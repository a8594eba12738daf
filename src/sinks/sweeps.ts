import { existsSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { messageOf } from '../core/base/errors.js'
import { type Locale, say } from '../core/base/locale.js'
import { digestOf } from '../core/base/text.js'
import { type Bounds, isBounded } from '../core/contract/bounds.js'
import type { Policy } from '../core/contract/policy.js'
import type { BoundSink } from '../core/contract/sink.js'
import { packageFile } from '../files/package-root.js'
import { writePrivately } from '../files/private-files.js'

const SWEEP_EVERY_MS = 3_600_000

/** It is not on the command line, since `store` may hold a password. */
export const JOB_VARIABLE = 'DENSITY_SWEEP'

export interface SweepJob extends Bounds, Pick<Policy, 'store' | 'archiveDir'> {
  readonly home: string
}

/** The last sweep of one archive under one set of bounds. */
export interface SweepRecord {
  readonly startedAt: number
  readonly endedAt?: number
  readonly failure?: string
}

export function jobOf({ store, archiveDir, maxArchiveDays, maxArchiveMb, liveHours }: Policy, home: string): SweepJob {
  return {
    home,
    store,
    archiveDir,
    liveHours,
    ...(maxArchiveDays !== undefined && { maxArchiveDays }),
    ...(maxArchiveMb !== undefined && { maxArchiveMb }),
  }
}

const recordFile = (job: SweepJob): string =>
  join(job.home, 'sweeps', `${digestOf(JSON.stringify(job)).slice(0, 8)}.json`)

export function lastSweep(job: SweepJob): SweepRecord | undefined {
  try {
    const record = JSON.parse(readFileSync(recordFile(job), 'utf8')) as SweepRecord
    return typeof record.startedAt === 'number' ? record : undefined
  } catch {
    // Without a record, a sweep is due.
    return undefined
  }
}

export function recordSweep(job: SweepJob, record: SweepRecord): void {
  try {
    writePrivately(recordFile(job), JSON.stringify(record))
  } catch {
    // A full disk needs its sweep all the more, and a process on PostgreSQL may have no home folder to write to.
  }
}

const isRecent = (at: number, now: number): boolean => Math.abs(now - at) < SWEEP_EVERY_MS

export function failureOf(
  { startedAt, endedAt, failure }: SweepRecord,
  now: number,
  locale: Locale,
): string | undefined {
  return (
    failure ??
    (endedAt === undefined && !isRecent(startedAt, now)
      ? say(locale, 'its process did not finish', '清理进程没有运行完')
      : undefined)
  )
}

/**
 * Starts a sweep once an hour, and at once under new bounds. As a sink it runs after the reply, and after the event
 * by which a resumed session is live again. `isOurs` is false for an embedder's own store or archive.
 */
export function sweepSink(policy: () => Policy, home: string, isOurs: boolean, locale: () => Locale): BoundSink {
  let last: { readonly job: string; readonly at: number } | undefined
  return {
    name: 'archive bounds',
    async write(): Promise<void> {
      if (!isBounded(policy())) return
      const [job, now] = [jobOf(policy(), home), Date.now()]
      const written = JSON.stringify(job)
      if (last?.job === written && isRecent(last.at, now)) return
      const before = lastSweep(job)
      last = { job: written, at: before && isRecent(before.startedAt, now) ? before.startedAt : now }
      if (!isOurs)
        throw new Error(
          say(
            locale(),
            'they apply only to the built-in store and archive, so bound your own yourself',
            '上限只对内置的存储和归档有效；自己提供的请自行限制',
          ),
        )
      if (before && isRecent(before.startedAt, now)) return
      recordSweep(job, { startedAt: now })
      const unstarted = await start(written).then(() => undefined, messageOf)
      if (unstarted) recordSweep(job, { startedAt: now, failure: unstarted })
      const failure = unstarted ?? (before && failureOf(before, now, locale()))
      if (failure)
        throw new Error(
          say(
            locale(),
            `the last sweep failed: ${failure}. \`density-guard gc\` does its work by hand.`,
            `上一次清理失败：${failure}。可以用 \`density-guard gc\` 手动清理。`,
          ),
        )
    },
  }
}

/** In a process of its own, which no request waits for and which outlives a command or a hook. */
async function start(job: string): Promise<void> {
  const { spawn } = await import('node:child_process')
  const script = packageFile('dist/lib/upkeep/sweep-main.js')
  if (!existsSync(script)) throw new Error(`there is no ${script}`)
  // In a program that has a runtime built in, `execPath` would start that program again.
  const child = spawn(/^node/i.test(basename(process.execPath)) ? process.execPath : 'node', [script], {
    cwd: dirname(script),
    env: { ...process.env, NODE_OPTIONS: '', [JOB_VARIABLE]: job },
    stdio: 'ignore',
    detached: true,
    windowsHide: true,
  })
  await new Promise((resolve, reject) => child.once('spawn', resolve).once('error', reject))
  child.unref()
}
