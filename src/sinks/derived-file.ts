import { readFileSync } from 'node:fs'
import { unlessMissing } from '../core/base/errors.js'
import type { BoundSink } from '../core/contract/sink.js'
import { writePrivately } from '../files/private-files.js'

/** A sink whose files can be made again from the event store. */
export interface DerivedSink extends BoundSink {
  rebuild(session: string): Promise<void>
}

export function asLines(records: readonly object[]): string {
  return records.map(record => `${JSON.stringify(record)}\n`).join('')
}

/** The objects of a JSON Lines file. A torn line is passed over. */
export function readRecords(path: string): Record<string, unknown>[] {
  return (unlessMissing(() => readFileSync(path, 'utf8')) ?? '').split('\n').flatMap(line => {
    try {
      const record: unknown = JSON.parse(line)
      return typeof record === 'object' && record !== null ? [record as Record<string, unknown>] : []
    } catch {
      return []
    }
  })
}

/** Replaces our lines. Those that Density wrote have no format version, cannot be made again, and stay. */
export function replaceRecords(path: string, records: readonly object[]): void {
  const all = [...readRecords(path).filter(record => record.v === undefined), ...records]
  if (all.length > 0) writePrivately(path, asLines(all))
}
