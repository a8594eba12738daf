import { type Context, createContext, runInContext } from 'node:vm'

export class DeadlineError extends Error {
  override name = 'DeadlineError'
}

/** Rejects once `ms` have passed. The work itself is not stopped, and its late result or failure is dropped. */
export async function withDeadline<T>(work: T | Promise<T>, ms: number, what: string): Promise<T> {
  let timer: NodeJS.Timeout | undefined
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new DeadlineError(`${what} took more than ${ms} ms`)), ms)
  })
  try {
    return await Promise.race([work, late])
  } finally {
    clearTimeout(timer)
  }
}

let sandbox: Context | undefined

/** Runs synchronous work, and stops it wherever it is once `ms` have passed. No `finally` of the work runs then. */
export function stopAfter<T>(work: () => T, ms: number, what: string): T {
  sandbox ??= createContext()
  sandbox.work = work
  try {
    return runInContext('work()', sandbox, { timeout: Math.ceil(ms), displayErrors: false })
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error
    throw new DeadlineError(`${what} took more than ${ms} ms`)
  } finally {
    sandbox.work = undefined
  }
}

const TURN_MS = 10
/** Long enough for a small request to go all its way, which takes several rounds of the event loop. */
const PAUSE_MS = 5

/** Between two passes over an input of so many bytes or characters: if it is huge, lets other callers finish first. */
export async function pauseIfHuge(size: number): Promise<void> {
  if (size > 2 ** 20) await new Promise(resolve => setTimeout(resolve, PAUSE_MS))
}

/** For a long loop: returns a function that lets other callers have the thread, once this one has had its turn. */
export function takingTurns(): () => Promise<void> {
  let since = performance.now()
  return async () => {
    if (performance.now() - since < TURN_MS) return
    await new Promise(setImmediate)
    since = performance.now()
  }
}
