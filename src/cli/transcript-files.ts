import { statSync } from 'node:fs'
import { InputError, inputError, wordsOf } from '../core/base/errors.js'
import { LIMITS } from '../core/base/limits.js'
import type { Words } from '../core/base/locale.js'
import { withoutMigrated } from '../formats/dsh/log-files.js'
import { requestsIn, type Transcript } from '../formats/transcripts/transcript.js'
import { filesAt } from './files.js'
import { readInput, reading, tell } from './io.js'
import { commandLocale } from './locale.js'
import { progressBar } from './progress.js'

export interface TranscriptFile {
  readonly path: string
  /** It was found in a folder, where other files are to be expected. */
  readonly found: boolean
}

export function transcriptFiles(paths: readonly string[]): TranscriptFile[] {
  return (paths.length > 0 ? paths : ['-']).flatMap((path): TranscriptFile[] => {
    if (path === '-' || !reading(path, () => statSync(path)).isDirectory()) return [{ path, found: false }]
    const files = filesAt(path).filter(file => /\.(?:jsonl?|ndjson|zstd?)$/i.test(file))
    if (files.length === 0)
      throw inputError({
        en: `${path} holds no .json, .jsonl or .zstd file`,
        zh: `${path} 里没有 .json、.jsonl 或 .zstd 文件`,
      })
    return withoutMigrated(files).map(file => ({ path: file, found: true }))
  })
}

const nameOf = (path: string): string => (path === '-' ? 'standard input' : path)

export async function loadTranscript(path: string): Promise<Transcript> {
  const { readTranscript } = await import('../formats/transcripts/read.js')
  return readTranscript(await readInput(path, LIMITS.transcriptBytes), nameOf(path))
}

export function holdsNo(what: 'requests' | 'messages', path: string, { format, skippedLines }: Transcript): Words {
  const skipped = skippedLines > 0 ? `, and ${skippedLines} line(s) were torn or unknown` : ''
  const torn = skippedLines > 0 ? `，有 ${skippedLines} 行残缺或无法识别` : ''
  return {
    en: `${nameOf(path)} holds no ${what}: it was read in the format "${format}"${skipped}.`,
    zh: `${nameOf(path)} 里没有${what === 'requests' ? '请求' : '消息'}：已按 "${format}" 格式读取${torn}。`,
  }
}

/** Works on one transcript at a time, under a progress bar. Names, and returns, those without requests, and the files in a folder that are none. */
export async function eachTranscript(
  files: readonly TranscriptFile[],
  work: (transcript: Transcript, path: string, show: (share: number) => void) => Promise<void>,
): Promise<{ file: string; cause: string }[]> {
  const progress = progressBar()
  const unreadable: { file: string; cause: Words }[] = []
  try {
    for (const [index, { path, found }] of files.entries()) {
      const transcript = await loadTranscript(path).catch((error: unknown) => {
        if (!found || !(error instanceof InputError)) throw error
        unreadable.push({ file: path, cause: wordsOf(error) })
      })
      if (!transcript) continue
      if (requestsIn(transcript) === 0) unreadable.push({ file: path, cause: holdsNo('requests', path, transcript) })
      else await work(transcript, path, share => progress.show((index + share) / files.length, path))
    }
  } finally {
    progress.end()
  }
  for (const { cause } of unreadable) tell(cause[await commandLocale()])
  if (unreadable.length === files.length)
    throw inputError({ en: 'none of the files is a transcript with requests', zh: '这些文件都不是含有请求的会话记录' })
  return unreadable.map(({ file, cause }) => ({ file, cause: cause.en }))
}
