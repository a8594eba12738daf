import { isUtf8 } from 'node:buffer'
import { randomUUID } from 'node:crypto'
import { InputError } from '../../core/base/errors.js'
import { decompress, isZstd, storedFrame } from '../../formats/dsh/zstd.js'
import { dsh } from '../../formats/transcripts/dsh.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, isWire, stringOf } from '../../formats/wire.js'

/**
 * Gives an id to each message of a DSH log that lacks one, and a source to each such user message. All other lines
 * keep their bytes. @throws InputError if the bytes are no whole DSH log.
 */
export function repairLog(bytes: Buffer, name: string): { repaired: Buffer; mended: number } {
  const { content, torn } = isZstd(bytes) ? decompress(bytes) : { content: bytes, torn: false }
  const lines = content.toString().split('\n')
  const records = lines.map(parseLine)
  if (!dsh.recognises(records[0] ?? {})) throw new InputError(`${name} is not a session log of DSH`)
  if (torn || !isUtf8(content))
    throw new InputError(`${name} is cut short or damaged in a way that this command does not mend`)
  const unreadable = records.findIndex((record, index) => !record && lines[index]?.trim())
  if (unreadable !== -1)
    throw new InputError(`${name}: line ${unreadable + 1} is not JSON, which this command does not mend`)
  const ids = new Map<unknown, string>()
  const mendedLines = records.map((record, index) => {
    const mended = record && mend(record, ids)
    return mended ? JSON.stringify(mended) : (lines[index] as string)
  })
  const [header, ...events] = mendedLines
  // DSH expects its header in a frame of its own.
  const repaired = isZstd(bytes)
    ? Buffer.concat([storedFrame(`${header}\n`), storedFrame(events.join('\n'))])
    : Buffer.from(mendedLines.join('\n'))
  return { repaired, mended: mendedLines.filter((line, index) => line !== lines[index]).length }
}

function parseLine(line: string): Wire | undefined {
  try {
    return fieldsOf(JSON.parse(line))
  } catch {
    return undefined
  }
}

function mend(record: Wire, ids: Map<unknown, string>): Wire | undefined {
  const isUser = record.type === 'user/message'
  const data = fieldsOf(record.data)
  const message = isUser ? data : data.message
  if (!(isUser || record.type === 'assistant/message' || record.type === 'tool/result') || !isWire(message))
    return undefined
  // A result that replaces another must have the same id.
  const replaced =
    record.type === 'tool/result' && isWire(record.surfaceOp)
      ? ids.get(record.surfaceOp.start ?? record.surfaceOp.startSeq)
      : undefined
  const id = stringOf(message.id) || replaced || randomUUID()
  ids.set(record.seq, id)
  const lacksSource = isUser && !stringOf(fieldsOf(message.source).kind)
  if (id === message.id && !lacksSource) return undefined
  const whole = { ...message, id, ...(lacksSource && { source: { kind: 'plugin', plugin: 'unknown' } }) }
  return { ...record, data: isUser ? whole : { ...data, message: whole } }
}
