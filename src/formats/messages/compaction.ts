import { InputError } from '../../core/base/errors.js'
import type { Compaction } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import { checkMessages, formatNamed, type PrepareOptions } from './prepare.js'

/** A compaction that the host has made. */
export interface CompactionReport extends Pick<PrepareOptions, 'format'> {
  /** The messages that the summary replaced, with their original results. */
  readonly hidden: readonly unknown[]
  /** The summary's text. */
  readonly summary: string
  /** The messages that the model still sees. */
  readonly kept?: readonly unknown[]
}

/** @throws InputError if the report is not in its stated format. */
export function readCompaction(report: CompactionReport): Compaction {
  const { summary } = report
  if (typeof summary !== 'string') throw new InputError('a compaction needs its "summary" as a string')
  const itemsOf = (given: readonly unknown[] = []): Item[] => {
    const format = formatNamed(report.format)
    return checkMessages(given, format, report.format).flatMap(message => format.read(message))
  }
  // The summary's own message is no second witness to what the summary says.
  const kept = itemsOf(report.kept).filter(item => summary === '' || !item.text.includes(summary))
  return { hidden: itemsOf(report.hidden), kept, summary }
}
