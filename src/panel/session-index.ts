import { setImmediate as nextTurn } from 'node:timers/promises'
import { messageOf } from '../core/base/errors.js'
import type { Records } from '../core/contract/engine.js'
import type { SessionEvent } from '../core/contract/events/session.js'
import type { SessionSnapshot } from '../core/contract/ledger.js'
import { nested } from '../core/state/ledger/session-names.js'
import { snapshotOf } from '../core/state/ledger/snapshot.js'
import type { Day, SessionList, SessionRow } from './model.js'
import { savingOf, sumOf } from './saving.js'
import { isMeasuring } from './views.js'

const PAGE_ROWS = 25
/** One answer reads logs for about so long, the newest first, so that the first page does not wait for the last. */
const READING_MS = 250
const READ_AT_ONCE = 8

export interface Summary {
  readonly row: SessionRow
  readonly days: ReadonlyMap<string, number>
  readonly snapshot: SessionSnapshot
  /** All that a search looks at, in lower case. */
  readonly words: string
}

export function summaryOf(snapshot: SessionSnapshot, events: readonly SessionEvent[]): Summary {
  const { id, updatedAt, requests } = snapshot
  const measuring = isMeasuring(events) ?? false
  const [saving, days] = savingOf(events, measuring)
  const named = events.findLast(event => event.type === 'session-named')?.origin
  const origin = named ?? (id.startsWith('cli-') ? { host: 'compress' } : null)
  const words = [id, ...Object.values(origin ?? {}), ...saving.models.map(({ model }) => model), ...days.keys()]
  const row = { id, origin, updatedAt, requests, measuring, saving }
  return { row, days, snapshot, words: words.join('\n').toLowerCase() }
}

interface Entry {
  readonly stamp: string
  /** Nothing for a log that is no session: it is empty, or only holds a credential's anchors. */
  readonly summary?: Summary
  readonly problem?: string
}

/** A summary of every session. A log is read again only when it has changed. */
export class SessionIndex {
  readonly #entries = new Map<string, Entry>()

  async list(records: Records, query: string, wanted: number): Promise<Omit<SessionList, 'mode'>> {
    const pending = await this.#catchUp(records)
    const entries = [...this.#entries.values()]
    const terms = query.toLowerCase().split(/\s+/)
    const found = entries
      .flatMap(({ summary }) => (summary && terms.every(term => summary.words.includes(term)) ? summary : []))
      .sort((a, b) => b.row.updatedAt - a.row.updatedAt || (a.row.id < b.row.id ? -1 : 1))
    const pages = Math.max(1, Math.ceil(found.length / PAGE_ROWS))
    const page = Math.min(wanted, pages)
    const rows = nested(found.map(({ snapshot }) => snapshot))
      .slice((page - 1) * PAGE_ROWS, page * PAGE_ROWS)
      .flatMap(({ session, depth }) => {
        const row = this.#entries.get(session.id)?.summary?.row
        return row ? { ...row, depth } : []
      })
    const real = found.filter(({ row }) => !row.measuring)
    return {
      ...{ rows, page, pages, pending, found: found.length },
      total: sumOf(real.map(({ row }) => row.saving)),
      days: daysOf(real),
      wouldSave: found.reduce((sum, { row }) => sum + (row.measuring ? row.saving.tokens : 0), 0),
      problems: entries.flatMap(({ problem }) => problem ?? []).slice(0, 3),
    }
  }

  /** Returns how many logs are still to be read. */
  async #catchUp(records: Records): Promise<number> {
    const stamps = await records.stamps()
    for (const id of this.#entries.keys()) if (!stamps.has(id)) this.#entries.delete(id)
    const changed = [...stamps].filter(([id, stamp]) => this.#entries.get(id)?.stamp !== stamp)
    const failed = [...stamps].filter(
      ([id, stamp]) => this.#entries.get(id)?.stamp === stamp && this.#entries.get(id)?.problem,
    )
    const [due, until] = [[...changed, ...failed], performance.now() + READING_MS]
    let done = 0
    while (done < due.length && (done === 0 || performance.now() < until)) {
      await Promise.all(due.slice(done, done + READ_AT_ONCE).map(([id, stamp]) => this.#read(records, id, stamp)))
      done += READ_AT_ONCE
      // Inside a host, its own work goes on meanwhile.
      await nextTurn()
    }
    return Math.max(0, changed.length - done)
  }

  async #read(records: Records, id: string, stamp: string): Promise<void> {
    try {
      const { events } = await records.read(id, 0)
      const isSession = events.some(({ type }) => type !== 'anchors-listed')
      this.#entries.set(id, { stamp, ...(isSession && { summary: summaryOf(snapshotOf(id, events, 'en'), events) }) })
    } catch (error) {
      this.#entries.set(id, { stamp, problem: `${id}: ${messageOf(error)}` })
    }
  }
}

function daysOf(summaries: readonly Summary[]): Day[] {
  const sums = new Map<string, number>()
  for (const { days } of summaries) for (const [day, tokens] of days) sums.set(day, (sums.get(day) ?? 0) + tokens)
  return [...sums.keys()].sort().map(day => ({ day, tokens: Math.round(sums.get(day) ?? 0) }))
}
