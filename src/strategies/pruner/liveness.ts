import type { HistoryEntry, HistoryInput } from '../../core/history/strategy.js'
import { factsOf, type ResultFacts } from '../result-facts.js'

/** `dead` has been superseded, `spent` is old and has done its job, `live` may well be needed as it is. */
export type Liveness = 'dead' | 'spent' | 'live'

export interface LivenessOptions {
  readonly idleCalls: number
  readonly idleEdits: number
  readonly idleEditsOnceChanged: number
}

/** A tool is spared once this many of its markers were recalled, if they are at least this share of them. */
const BACK_OFF = { recalls: 2, share: 0.25 }
/** A later answer this much shorter is more likely an error than a newer snapshot. */
const LEAST_SIZE_OF_A_SUCCESSOR = 0.3
const DOCUMENT = /\.(?:md|mdx|txt|rst|tex|adoc|org|docx?)$|(?:^|[/\\])[^./\\]+$/i
const SEARCH_TOOL = /grep|glob|find|list|^ls$/i

/** What happened after a point in the history. */
interface Since {
  readonly calls: number
  readonly edits: number
  readonly turns: number
}

interface FileUse extends Since {
  readonly changed: boolean
}

/** Judges each result by what came after it, newest first. */
export function livenessOf({ entries, recalls }: HistoryInput, options: LivenessOptions): Map<number, Liveness> {
  const verdicts = new Map<number, Liveness>()
  const lastUse = lastUses(entries)
  const later = new Successors()
  for (let index = entries.length - 1; index >= 0; index--) {
    const entry = entries[index] as HistoryEntry
    if (entry.item.role !== 'tool' || entry.status === 'removed' || entry.status === 'carded') continue
    const facts = factsOf(entry)
    const { markers = 0, recalled = 0 } = recalls.get(entry.call?.tool ?? '') ?? {}
    const wanted = entry.recalled || (recalled >= BACK_OFF.recalls && recalled >= markers * BACK_OFF.share)
    const inUse = facts.viewed.some(path => isInUse(lastUse.get(path), options))
    if (wanted) verdicts.set(index, 'live')
    else if (later.supersede(entry, facts)) verdicts.set(index, 'dead')
    else verdicts.set(index, inUse || isReading(entry, facts) ? 'live' : 'spent')
    if (entry.status !== 'pointer') later.add(entry, facts)
  }
  return verdicts
}

/**
 * Agents read many files and edit them much later, so only a new request or much work elsewhere ends a file's use.
 * Once they have changed a file and moved on, they seldom need the old view again.
 */
function isInUse(use: FileUse | undefined, { idleCalls, idleEdits, idleEditsOnceChanged }: LivenessOptions): boolean {
  return (
    !use || use.calls < idleCalls || (use.turns === 0 && use.edits < (use.changed ? idleEditsOnceChanged : idleEdits))
  )
}

/** Prose that was read, from a file, a page or a subagent. No list of names can stand in for it. */
function isReading({ call }: HistoryEntry, { content, viewed, command, changed }: ResultFacts): boolean {
  if (viewed.length > 0) return content !== 'log' && content !== 'code' && viewed.some(path => DOCUMENT.test(path))
  return content === 'prose' && command === undefined && !changed && !SEARCH_TOOL.test(call?.tool ?? '')
}

/** For each file, what has happened since it was last read or changed, or was named while still unchanged. */
function lastUses(entries: readonly HistoryEntry[]): Map<string, FileUse> {
  const usedAt = new Map<string, Since>()
  const unchangedByName = new Map<string, Set<string>>()
  let now: Since = { calls: 0, edits: 0, turns: 0 }
  let answered = false
  for (const entry of entries) {
    const { role } = entry.item
    if (role === 'user' && answered) now = { ...now, turns: now.turns + 1 }
    if (role !== 'system') answered = role === 'assistant'
    if (role === 'assistant' || role === 'user') {
      for (const name of fileNamesIn(entry)) for (const path of unchangedByName.get(name) ?? []) usedAt.set(path, now)
    }
    if (role !== 'tool') continue
    const { viewed, changed } = factsOf(entry)
    now = { ...now, calls: now.calls + 1, edits: now.edits + (changed ? 1 : 0) }
    for (const path of viewed) {
      if (!usedAt.has(path))
        unchangedByName.set(nameOf(path), (unchangedByName.get(nameOf(path)) ?? new Set()).add(path))
      usedAt.set(path, now)
    }
    if (changed) {
      usedAt.set(changed.path, now)
      unchangedByName.get(nameOf(changed.path))?.delete(changed.path)
    }
  }
  const since = (then: Since): Since => ({
    calls: now.calls - then.calls,
    edits: now.edits - then.edits,
    turns: now.turns - then.turns,
  })
  return new Map(
    [...usedAt].map(([path, then]) => [
      path,
      { ...since(then), changed: !unchangedByName.get(nameOf(path))?.has(path) },
    ]),
  )
}

function nameOf(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1)
}

const namesByItem = new WeakMap<object, string[]>()

function fileNamesIn({ item }: HistoryEntry): string[] {
  let names = namesByItem.get(item)
  if (!names) {
    const text = [item.text, ...(item.calls ?? []).map(call => call.args)].join('\n')
    names = [...new Set(text.match(/(?<![\w.-])[\w.-]{1,100}\.[A-Za-z]\w{0,7}\b/g))]
    namesByItem.set(item, names)
  }
  return names
}

/** The results after the one being judged. */
class Successors {
  readonly #longestAnswer = new Map<string, number>()
  readonly #ranges = new Map<string, NonNullable<ResultFacts['range']>[]>()

  add({ item }: HistoryEntry, { question, viewed: [path], range, changed }: ResultFacts): void {
    if (!item.isError)
      this.#longestAnswer.set(question, Math.max(item.text.length, this.#longestAnswer.get(question) ?? 0))
    if (path !== undefined && range) this.#cover(path, range)
    if (changed?.whole) this.#cover(changed.path, { from: 1, to: Infinity })
  }

  supersede({ item }: HistoryEntry, { question, viewed: [path], range, command }: ResultFacts): boolean {
    const answer = this.#longestAnswer.get(question)
    const isRerun = command !== undefined && path === undefined
    if (answer !== undefined && (isRerun || answer > item.text.length * LEAST_SIZE_OF_A_SUCCESSOR)) return true
    const { from, to } = range ?? { from: 1, to: Infinity }
    return path !== undefined && (this.#ranges.get(path) ?? []).some(later => later.from <= from && later.to >= to)
  }

  #cover(path: string, range: NonNullable<ResultFacts['range']>): void {
    if (!this.#ranges.get(path)?.push(range)) this.#ranges.set(path, [range])
  }
}
