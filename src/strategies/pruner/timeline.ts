import type { HistoryEntry, Item } from '../../core/kit.js'
import { addTo, perItem } from '../../core/kit.js'
import { factsOf, type ResultFacts } from '../result-facts.js'

/** A point in the history, or what has happened since one. */
interface Moment {
  readonly calls: number
  readonly edits: number
  /** The user's requests. */
  readonly turns: number
  /** Those of them that came after the agent had changed a file other than a document, such as a plan. */
  readonly jobs: number
}

export interface FileUse extends Moment {
  readonly changed: boolean
}

interface View {
  readonly index: number
  readonly range: NonNullable<ResultFacts['range']>
}

export const DOCUMENT: RegExp = /\.(?:md|mdx|txt|rst|tex|adoc|org|docx?)$|(?:^|[/\\])[^./\\]+$/i

const timelines = new WeakMap<Item, Timeline>()

/** What the originals say of files and questions. It is a fold over the items, so a longer history only extends it. */
export class Timeline {
  /** The indexes of the results. */
  readonly results: number[] = []
  /** For each question, the results that answered it. */
  readonly answers = new Map<string, number[]>()
  /** For each file, the results that showed part of it or wrote all of it. */
  readonly #views = new Map<string, View[]>()
  /** By a file's name alone, since calls spell its folder in many ways. */
  readonly #usedAt = new Map<string, Moment>()
  readonly #changed = new Set<string>()
  readonly #cameAt = new Map<number, Moment>()
  #now: Moment = { calls: 0, edits: 0, turns: 0, jobs: 0 }
  #hasWorked = false
  #answered = false
  #count = 0
  #last: Item | undefined

  /** An item is the same object only for as long as all before it are. */
  static of(entries: readonly HistoryEntry[]): Timeline {
    const first = entries[0]?.item
    const earlier = first && timelines.get(first)
    const timeline = earlier && entries[earlier.#count - 1]?.item === earlier.#last ? earlier : new Timeline()
    if (first) timelines.set(first, timeline)
    for (; timeline.#count < entries.length; timeline.#count++) timeline.#add(entries[timeline.#count] as HistoryEntry)
    return timeline
  }

  /** What has happened since a file was last read or changed, or was named while still unchanged. */
  useOf(path: string): FileUse | undefined {
    const then = this.#usedAt.get(nameOf(path))
    return (
      then && {
        ...this.#after(then),
        changed: this.#changed.has(nameOf(path)),
      }
    )
  }

  /** What has happened since the result at `index`. */
  since(index: number): Moment {
    return this.#after(this.#cameAt.get(index) as Moment)
  }

  viewsOf(path: string): readonly View[] {
    return this.#views.get(path) ?? []
  }

  #after(then: Moment): Moment {
    const now = this.#now
    return {
      calls: now.calls - then.calls,
      edits: now.edits - then.edits,
      turns: now.turns - then.turns,
      jobs: now.jobs - then.jobs,
    }
  }

  #add(entry: HistoryEntry): void {
    const { role } = entry.item
    this.#last = entry.item
    if (role === 'user' && this.#answered) {
      this.#now = { ...this.#now, turns: this.#now.turns + 1, jobs: this.#now.jobs + Number(this.#hasWorked) }
      this.#hasWorked = false
    }
    if (role !== 'system') this.#answered = role === 'assistant'
    if (role === 'tool') this.#addResult(entry, this.#count)
    if (role !== 'assistant' && role !== 'user') return
    for (const name of fileNamesIn(entry))
      if (this.#usedAt.has(name) && !this.#changed.has(name)) this.#usedAt.set(name, this.#now)
  }

  #addResult(entry: HistoryEntry, index: number): void {
    const { viewed, range, changed, touched, question } = factsOf(entry)
    this.results.push(index)
    if (!entry.item.isError) addTo(this.answers, question, index)
    if (viewed[0] !== undefined && range) addTo(this.#views, viewed[0], { index, range })
    if (changed?.whole) addTo(this.#views, changed.path, { index, range: { from: 1, to: Infinity } })
    this.#now = { ...this.#now, calls: this.#now.calls + 1, edits: this.#now.edits + Math.sign(touched.length) }
    this.#cameAt.set(index, this.#now)
    for (const path of [...viewed, ...touched]) this.#usedAt.set(nameOf(path), this.#now)
    this.#hasWorked ||= touched.some(path => !DOCUMENT.test(path))
    for (const path of touched) this.#changed.add(nameOf(path))
  }
}

function nameOf(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1)
}

const fileNamesIn = perItem(({ item }: HistoryEntry) => {
  const text = [item.text, ...(item.calls ?? []).map(call => call.args)].join('\n')
  return [...new Set(text.match(/(?<![\w.-])[\w.-]{1,100}\.[A-Za-z]\w{0,7}\b/g))]
})
