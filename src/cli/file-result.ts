import { isUtf8 } from 'node:buffer'
import { randomUUID } from 'node:crypto'
import type { Assembly } from '../compose.js'
import { InputError } from '../core/base/errors.js'
import { LIMITS, limitPassedBy } from '../core/base/limits.js'
import { type Locale, say } from '../core/base/locale.js'
import type { SkipReason } from '../core/contract/events/session.js'
import type { Compressed } from '../core/contract/result.js'
import { skipReasonText } from '../core/contract/skip-reasons.js'

/** With a reading tool, the file counts as the one that was read. */
export function fileArguments(path: string | undefined): { path: string } | undefined {
  return path === undefined || path === '-' ? undefined : { path }
}

/** Compresses a file's bytes in a session of their own. Returns nothing for bytes that are not UTF-8 text. */
export async function compressFile(
  engine: Assembly,
  bytes: Buffer,
  tool: string | undefined,
  path: string | undefined,
): Promise<Compressed | undefined> {
  if (!isUtf8(bytes)) return undefined
  return engine.session(`cli-${randomUUID()}`).result({
    text: bytes.toString(),
    tool,
    args: fileArguments(path),
  })
}

/** @throws InputError for a result that was passed over for a limit. */
export function refuseOverLimit(reason: SkipReason | null, text: string, file: string | undefined): void {
  if (reason !== 'too-large') return
  const cause = limitPassedBy(text) ?? `its JSON is nested deeper than the limit of ${LIMITS.jsonDepth} levels`
  throw new InputError(`${file ?? 'the input'} is refused: ${cause}`)
}

export function explainSkip(reason: SkipReason, locale: Locale): string {
  return say(locale, `unchanged (${reason}): `, `未改动（${reason}）：`) + skipReasonText(reason, locale)
}
