import type { AgentFormat } from '../agents/format.js'
import { follow, type Logged } from '../agents/log.js'
import { opencode as opencodeFormat } from '../agents/opencode.js'
import { pi as piFormat } from '../agents/pi.js'
import type { Wire } from '../wire.js'
import { fieldsOf, isWire, stringOf } from '../wire.js'
import type { LogReader, Recording } from './transcript.js'

const PI_ENTRY =
  /^(?:session|message|compaction|branch_summary|custom|custom_message|context_edit|label|usage|session_info|model_change|thinking_level_change)$/

function record(format: AgentFormat, records: readonly Wire[], recording: Recording): void {
  const log = format.readLog(records)
  const { compactions } = follow(log)
  const said = new Map<Logged, Wire[]>()
  for (const entry of log) {
    const compaction = compactions.get(entry)
    if (compaction) {
      const { summary, hidden } = compaction
      const standIn = [{ role: 'system', content: summary }]
      const gone = hidden.flatMap(each => said.get(each) ?? [])
      recording.compact(summary, gone, standIn)
      said.set(entry, standIn)
      continue
    }
    const items = entry.messages.flatMap(format.read)
    if (entry.route && items.length > 0) recording.route = entry.route
    const messages = items.map(item => recording.say(item, entry.at))
    said.set(entry, messages)
  }
}

/** The way from the root to the last entry. Where a parent's line is torn or has no id, the line before stands in. */
function lastBranch(entries: readonly Wire[]): Wire[] {
  const lines = new Map(entries.map(({ id }, line) => [id ?? line, line]))
  const branch: Wire[] = []
  for (let line = entries.length - 1; line >= 0; ) {
    const entry = entries[line] as Wire
    branch.push(entry)
    line = entry.parentId === null ? -1 : Math.min(line - 1, lines.get(stringOf(entry.parentId)) ?? line)
  }
  return branch.reverse()
}

export const pi: LogReader = {
  format: 'pi',
  recognises: ({ type, timestamp, cwd, message }) =>
    typeof timestamp === 'string' &&
    (type === 'session' ? typeof cwd === 'string' : type === 'message' && isWire(message)),
  read(records: readonly Wire[], recording: Recording): void {
    const isKnown = ({ type }: Wire): boolean => PI_ENTRY.test(stringOf(type))
    recording.skippedLines += records.filter(entry => !isKnown(entry)).length
    record(piFormat, lastBranch(records.filter(entry => isKnown(entry) || 'parentId' in entry)), recording)
  },
}

/** Its records are the messages that `opencode export` prints. */
export const opencode: LogReader = {
  format: 'opencode',
  recognises: ({ info, parts }) => Array.isArray(parts) && /^(?:user|assistant)$/.test(stringOf(fieldsOf(info).role)),
  read(records: readonly Wire[], recording: Recording): void {
    const messages = records.filter(opencode.recognises)
    recording.skippedLines += records.length - messages.length
    record(opencodeFormat, messages, recording)
  },
}
