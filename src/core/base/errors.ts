/** Bad input or settings. The message names the cause and is fit to show to a user. */
export class InputError extends Error {
  override name = 'InputError'
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** Whether a file system error says that nothing is at the path. */
export function isMissingFile(error: unknown): boolean {
  const code = (error as NodeJS.ErrnoException | undefined)?.code
  return code === 'ENOENT' || code === 'ENOTDIR'
}

/** The result of a file system call, or nothing if its path does not exist. */
export function unlessMissing<T>(access: () => T): T | undefined {
  try {
    return access()
  } catch (error) {
    if (isMissingFile(error)) return undefined
    throw error
  }
}
