import { readFileSync, statSync } from 'node:fs'
import { inputError, wordsOf } from '../core/base/errors.js'
import { LIMITS } from '../core/base/limits.js'
import type { Words } from '../core/base/locale.js'

const CAUSES: Record<string, Words> = {
  ENOENT: { en: 'there is no such file or folder', zh: '没有这个文件或目录' },
  EISDIR: { en: 'it is a folder', zh: '它是目录' },
  ENOTDIR: { en: 'it is not a folder', zh: '它不是目录' },
  EEXIST: { en: 'it exists already', zh: '它已存在' },
  EACCES: { en: 'permission denied', zh: '没有权限' },
}

/** Runs a file system call, and turns its failure into a message about the user's path. */
function accessing<T>(verb: Words, path: string, access: () => T): T {
  try {
    return access()
  } catch (error) {
    const { en, zh } = CAUSES[(error as NodeJS.ErrnoException).code ?? ''] ?? wordsOf(error)
    throw inputError({ en: `cannot ${verb.en} ${path}: ${en}`, zh: `无法${verb.zh} ${path}：${zh}` })
  }
}

export function reading<T>(path: string, read: () => T): T {
  return accessing({ en: 'read', zh: '读取' }, path, read)
}

export function writing<T>(path: string, write: () => T): T {
  return accessing({ en: 'write', zh: '写入' }, path, write)
}

/** The bytes of a file, or of standard input for `-` or no file. */
export async function readInput(file: string | undefined, mostBytes: number = LIMITS.resultChars): Promise<Buffer> {
  const checkSize = (size: number): void => {
    if (size > mostBytes)
      throw inputError({
        en: `${file ?? 'the input'} is larger than the limit of ${mostBytes >> 20} MiB`,
        zh: `${file ? `${file} ` : '输入'}超过了 ${mostBytes >> 20} MiB 的上限`,
      })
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
