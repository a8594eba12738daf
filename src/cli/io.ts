import { readFileSync, statSync } from 'node:fs'
import { InputError, messageOf } from '../core/base/errors.js'
import { LIMITS } from '../core/base/limits.js'

const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file or folder',
  EISDIR: 'it is a folder',
  ENOTDIR: 'it is not a folder',
  EEXIST: 'it exists already',
  EACCES: 'permission denied',
}

/** Runs a file system call, and turns its failure into a message about the user's path. */
function accessing<T>(verb: string, path: string, access: () => T): T {
  try {
    return access()
  } catch (error) {
    throw new InputError(
      `cannot ${verb} ${path}: ${CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error)}`,
    )
  }
}

export function reading<T>(path: string, read: () => T): T {
  return accessing('read', path, read)
}

export function writing<T>(path: string, write: () => T): T {
  return accessing('write', path, write)
}

/** The bytes of a file, or of standard input for `-` or no file. */
export async function readInput(file: string | undefined, mostBytes: number = LIMITS.resultChars): Promise<Buffer> {
  const checkSize = (size: number): void => {
    if (size > mostBytes)
      throw new InputError(`${file ?? 'the input'} is larger than the limit of ${mostBytes >> 20} MiB`)
  }
  if (file === undefined || file === '-') {
    const chunks: Buffer[] = []
    let size = 0
    for await (const chunk of process.stdin) {
      size += chunk.length
      checkSize(size)
      chunks.push(chunk)
    }
    return Buffer.concat(chunks)
  }
  checkSize(reading(file, () => statSync(file).size))
  return reading(file, () => readFileSync(file))
}

export function print(result: string | Uint8Array): void {
  process.stdout.write(result)
}

export function printJson(report: unknown): void {
  print(`${JSON.stringify(report, null, 2)}\n`)
}

/** Progress, statistics and errors: all that is not the result. */
export function tell(message: string): void {
  process.stderr.write(`${message}\n`)
}
