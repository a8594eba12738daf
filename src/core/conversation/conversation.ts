import { digestOf } from '../base/text.js'
import type { TokenCounter } from '../base/tokens/counter.js'
import { MESSAGE_TOKENS } from '../base/tokens/counter.js'
import type { Item, ToolCall } from '../contract/item.js'
import { documentOf, fullText } from '../contract/item.js'
import { keyed } from '../entry/tool-result.js'
import type { Known } from './known.js'
import { LineIndex } from './line-index.js'

/** A session's items as they are learnt, so that a request costs only its new ones. */
export class Conversation {
  /** The tools that have results here. */
  readonly tools = new Set<string>()
  /** As the host gave them. One that comes again as the same object needs no comparing. */
  #given: Item[] = []
  #known: Known[] = []
  readonly #occurrences = new Map<string, number>()
  readonly #calls = new Map<string, NonNullable<Known['call']>[]>()
  readonly #byKey = new Map<string, number>()
  readonly #byDigest = new Map<string, number>()
  readonly #tokens: TokenCounter
  #lines = new LineIndex()

  constructor(tokens: TokenCounter) {
    this.#tokens = tokens
  }

  /** What follows a shorter history is kept, in case it comes back. */
  index(items: readonly Item[]): readonly Known[] {
    const [given, shared] = [this.#given, Math.min(items.length, this.#given.length)]
    let same = 0
    while (same < shared && (given[same] === items[same] || isSame(given[same] as Item, items[same] as Item))) same++
    if (same < shared) this.#forget()
    for (const item of items.slice(this.#given.length)) {
      this.#known.push(this.#learn(frozen(item)))
      this.#given.push(item)
    }
    return this.#known.slice(0, items.length)
  }

  /** The index of the item with that key. It may lie past the end of the last history. */
  indexOf(key: string): number | undefined {
    return this.#byKey.get(key)
  }

  /** Where lines stand, in the items before `end` at least. */
  lines(end: number): LineIndex {
    this.#lines.learn(this.#known, end)
    return this.#lines
  }

  #forget(): void {
    this.#lines = new LineIndex()
    ;[this.#given, this.#known] = [[], []]
    for (const lookup of [this.#occurrences, this.#calls, this.#byKey, this.#byDigest]) lookup.clear()
  }

  #learn(item: Item): Known {
    const index = this.#known.length
    for (const { id } of item.calls ?? []) this.#calls.set(id, [])
    for (const call of item.calls ?? []) this.#calls.get(call.id)?.push(Object.freeze({ ...call, index }))
    // Parallel calls may share an id; their results then come in order. The last stays, since one call may answer twice.
    const open = item.role === 'tool' ? this.#calls.get(item.callId ?? '') : undefined
    const call = open && open.length > 1 ? open.shift() : open?.[0]
    const asResult = item.role === 'tool' ? keyed({ text: item.text, tool: call?.tool }, item.callId ?? '') : undefined
    if (asResult) this.tools.add(asResult.tool)
    const identity = asResult?.key ?? digestOf(JSON.stringify([item.role, item.text, item.calls ?? []])).slice(0, 16)
    const earlier = this.#occurrences.get(identity) ?? 0
    this.#occurrences.set(identity, earlier + 1)
    const key = earlier === 0 ? identity : `${identity}.${earlier}`
    const twin = asResult && this.#byDigest.get(asResult.digest)
    if (asResult) this.#byDigest.set(asResult.digest, index)
    this.#byKey.set(key, index)
    return {
      item,
      twin,
      key,
      chain: digestOf(`${this.#known.at(-1)?.chain ?? ''}${key}`).slice(0, 12),
      tokens: MESSAGE_TOKENS + this.#tokens.count(fullText(item)),
      call,
      result: asResult && { ...asResult, key, args: call?.args, document: () => documentOf({ item, call }) },
    }
  }
}

function frozen(item: Item): Item {
  return Object.freeze({
    ...item,
    ...(item.calls && { calls: Object.freeze(item.calls.map(call => Object.freeze({ ...call }))) }),
  })
}

function isSame(a: Item, b: Item): boolean {
  if (
    a.role !== b.role ||
    a.text !== b.text ||
    a.callId !== b.callId ||
    a.isError !== b.isError ||
    a.isOurs !== b.isOurs ||
    a.hasAttachment !== b.hasAttachment ||
    a.isSecret !== b.isSecret ||
    a.pinned !== b.pinned ||
    a.callsMayChange !== b.callsMayChange
  )
    return false
  const { calls: ours } = a
  const { calls: theirs } = b
  if (!ours || !theirs) return ours === theirs
  if (ours.length !== theirs.length) return false
  for (let nth = 0; nth < ours.length; nth++) {
    const call = ours[nth] as ToolCall
    const other = theirs[nth] as ToolCall
    if (call.id !== other.id || call.tool !== other.tool || call.args !== other.args) return false
  }
  return true
}
