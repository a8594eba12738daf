import { takingTurns } from '../base/deadline.js'
import { countLineFeeds } from '../base/text.js'
import { isTooDense } from '../content/density.js'
import type { Archive, EventStore } from '../contract/services.js'
import { storedState } from '../state/session-log.js'
import type { SessionState } from '../state/session-state.js'
import { isTranscript, type Message, messagesIn, numberedLines, plainLine } from './lines.js'
import type { Matches } from './matches.js'
import { type Original, toolOf } from './originals.js'
import type { Searcher } from './search.js'

/** The sessions to search, by id, the nearest first. */
export type Scope = ReadonlyMap<string, SessionState>

/** An original in which something was found. */
export interface Source extends Original {
  readonly session: string
  /** As they were searched. */
  readonly lines: readonly string[]
  readonly firstLine: number
  readonly matches: Matches
}

/** A line that matches. */
export interface Hit {
  readonly source: Source
  readonly index: number
  readonly line: string
  readonly offsets: readonly number[]
  /** Whose message it is in, if the source is a transcript. */
  readonly role: string | undefined
  /** The same for all hits in one result or message. */
  readonly within: object
}

export interface Found {
  readonly hits: readonly Hit[]
  readonly searched: { readonly texts: number; readonly lines: number; readonly tooDense: number }
  /** How many originals are erased, missing or damaged. */
  readonly unread: number
}

export async function scopeOf(sessions: readonly string[], store: EventStore): Promise<Scope> {
  const scope = new Map<string, SessionState>()
  for (const session of sessions) scope.set(session, await storedState(store, session))
  return scope
}

/** Searches each original of the sessions, the newest first. Only those that match are kept in memory. */
export async function findHits(scope: Scope, search: Searcher, archive: Archive): Promise<Found> {
  const [seen, sources, searched] = [new Set<string>(), [] as Source[], { texts: 0, lines: 0, tooDense: 0 }]
  const giveWay = takingTurns()
  for (const [session, state] of scope) {
    for (const id of [...state.compactions, ...state.markers.keys()].reverse()) {
      if (seen.has(id)) continue
      seen.add(id)
      await giveWay()
      const held = await archive.get(id)
      if (held.status !== 'found') continue
      if (isTooDense(held.text)) {
        searched.tooDense++
        continue
      }
      const original = { id, text: held.text, tool: toolOf(id, state) }
      const { lines: written, firstLine } = numberedLines(original)
      const lines = written.map(plainLine)
      const matches = await search(lines)
      searched.texts++
      searched.lines += lines.length
      if (matches.size > 0) sources.push({ ...original, session, lines, firstLine, matches })
    }
  }
  return { hits: hitsIn(sources), searched, unread: seen.size - searched.texts - searched.tooDense }
}

/** A result, an argument or a message may stand behind several markers: its own, a card's, a compaction's. It counts once. */
function hitsIn(sources: readonly Source[]): Hit[] {
  const single = sources
    .filter(source => !isTranscript(source))
    .map(({ text }) => text.split('\n').map(plainLine).join('\n').trimEnd())
  const counted = new Set(single)
  const hitAt = (source: Source, index: number, within: object, role?: string): Hit[] => {
    const offsets = source.matches.get(index)
    return offsets ? [{ source, index, line: source.lines[index] as string, offsets, role, within }] : []
  }
  const newIn = (source: Source, message: Message): Hit[] => {
    const lines = source.lines.slice(message.from, message.to)
    const hits = lines.flatMap((_, nth) => hitAt(source, message.from + nth, message, message.role))
    const text = hits.length > 0 ? lines.join('\n').trimEnd() : undefined
    if (text === undefined || counted.has(text)) return []
    counted.add(text)
    const stubbed =
      message.role === 'assistant' ? single.flatMap(argument => placeOf(argument, text, message.from)) : []
    return hits.filter(({ index }) => !stubbed.some(([from, to]) => from <= index && index <= to))
  }
  return sources.flatMap(source =>
    isTranscript(source)
      ? messagesIn(source.lines)
          .reverse()
          .flatMap(message => newIn(source, message))
      : [...source.matches.keys()].flatMap(index => hitAt(source, index, source)),
  )
}

/** The first and last line of `part` in a text that starts at line `first`, if it stands there on lines of its own. */
function placeOf(part: string, text: string, first: number): [number, number][] {
  const at = part.length < text.length ? `${text}\n`.indexOf(`\n${part}\n`) : -1
  if (at === -1) return []
  const from = first + countLineFeeds(text, 0, at + 1)
  return [[from, from + countLineFeeds(part)]]
}
