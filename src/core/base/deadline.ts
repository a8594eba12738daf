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
