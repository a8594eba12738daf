import { isUtf8 } from 'node:buffer'
import { readFileSync, statSync } from 'node:fs'

/** Claude Code shows a command's output up to this size. Of a larger one it saves a file, and shows a preview. */
export const MOST_SHOWN_CHARS = 30_000
/** More could not be read and rewritten in the hook's time. */
const MOST_SAVED_BYTES = 8 * 1024 * 1024
const PREVIEW = /<persisted-output>\n[\s\S]*<\/persisted-output>/

/** The result with the whole output in place of its preview. Nothing if the file is gone, too large or no text. */
export function withSavedOutput(shown: string, path: string): string | undefined {
  const size = statSync(path, { throwIfNoEntry: false })?.size
  if (size === undefined || size > MOST_SAVED_BYTES || !PREVIEW.test(shown)) return undefined
  const bytes = readFileSync(path)
  return isUtf8(bytes) ? shown.replace(PREVIEW, () => bytes.toString()) : undefined
}
