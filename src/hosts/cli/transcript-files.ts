import { statSync } from 'node:fs'
import { InputError } from '../../core/errors.js'
import type { Transcript } from '../transcripts/transcript.js'
import { filesAt } from './files.js'
import { readInput, reading } from './io.js'

const LARGEST_TRANSCRIPT = 400 * 1024 * 1024

export interface TranscriptFile {
  readonly path: string
  /** It was found in a folder, where other files are to be expected. */
  readonly found: boolean
}

export function transcriptFiles(paths: readonly string[]): TranscriptFile[] {
  return (paths.length > 0 ? paths : ['-']).flatMap((path): TranscriptFile[] => {
    if (path === '-' || !reading(path, () => statSync(path)).isDirectory()) return [{ path, found: false }]
    const files = filesAt(path).filter(file => /\.(?:jsonl?|ndjson|zstd?)$/i.test(file))
    if (files.length === 0) throw new InputError(`${path} holds no .json, .jsonl or .zstd file`)
    return files.map(file => ({ path: file, found: true }))
  })
}

export async function loadTranscript(path: string): Promise<Transcript> {
  const { readTranscript } = await import('../transcripts/read.js')
  return readTranscript(await readInput(path, LARGEST_TRANSCRIPT), path === '-' ? 'standard input' : path)
}
