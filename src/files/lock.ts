import { closeSync, mkdirSync, openSync, realpathSync, rmSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { inputError, unlessMissing } from '../core/base/errors.js'

/** The work under a lock takes milliseconds, so an older lock was left by a process that died. */
const STALE_MS = 5000
const PATIENCE_MS = 15_000
const PAUSE_MS = 10

/** Runs `work` while no other process does so for the same file. It is synchronous, which keeps the lock short. */
export async function whileLocked<T>(path: string, work: () => T): Promise<T> {
  const lock = `${unlessMissing(() => realpathSync(path)) ?? path}.lock`
  mkdirSync(dirname(lock), { recursive: true, mode: 0o700 })
  for (const end = Date.now() + PATIENCE_MS; !create(lock); await sleep(PAUSE_MS * (0.5 + Math.random()))) {
    if (Date.now() > end)
      throw inputError({
        en: `${path} is being edited by another process; if it is not, delete ${lock}`,
        zh: `另一个进程正在修改 ${path}；如果并非如此，请删除 ${lock}`,
      })
    breakIfStale(lock)
  }
  try {
    return work()
  } finally {
    rmSync(lock, { force: true })
  }
}

function create(path: string): boolean {
  try {
    closeSync(openSync(path, 'wx', 0o600))
    return true
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false
    throw error
  }
}

const isStale = (path: string): boolean =>
  Math.abs(Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now())) > STALE_MS

/** Under a second lock, or one waiter could remove the lock that another has just taken in its place. */
function breakIfStale(lock: string): void {
  if (!isStale(lock)) return
  const claim = `${lock}.break`
  if (isStale(claim)) rmSync(claim, { force: true })
  if (!create(claim)) return
  if (isStale(lock)) rmSync(lock, { force: true })
  rmSync(claim, { force: true })
}
