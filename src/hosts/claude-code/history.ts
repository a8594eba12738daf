import type { HostSession, RequestFacts } from '../../core/contract/host-session.js'
import type { Item, ToolCall } from '../../core/contract/item.js'
import type { Route } from '../../core/contract/route.js'
import type { ModMessage } from '../../formats/messages/claude-code-mod.js'
import { itemsOf } from '../../formats/messages/claude-code-mod.js'
import { Refusal } from '../bridge/channel.js'
import type { HistoryUpdate } from './protocol.js'

/** How a conversation's session is asked just now. */
export interface Asking {
  readonly session: HostSession
  readonly route: Route
  readonly hasRecall: boolean
}

/** An item as the core wants it, with a result's original, and the text that Claude Code shows for it. */
interface Entry {
  readonly item: Item
  readonly shown: string
}

/** A rewrite that came too late was never shown. One more character parts the result from that decision. */
function asShown({ item, shown }: Entry): Entry {
  const text = item.text === shown ? `${shown}\n` : shown
  return { item: { ...item, text, pinned: true }, shown: text }
}

/**
 * One conversation as Claude Code holds it. It stores our rewrites and not the originals, and no request can change
 * what it has stored. So wherever the core would now send another text, the core is given the one that is shown.
 */
export class History {
  #byMessage: Entry[][] = []
  /** The results that were decided here and have not come back in a message yet, by the call's id. */
  readonly #decided = new Map<string, Entry>()

  async update({ keep, fresh }: HistoryUpdate, session: HostSession): Promise<void> {
    if (keep > this.#byMessage.length) throw new Refusal('out-of-step', 'the hook has lost the conversation')
    this.#byMessage.length = keep
    for (const message of fresh) {
      const entries: Entry[] = []
      for (const item of itemsOf(message)) entries.push(await this.#entryOf(item, session))
      this.#byMessage.push(entries)
    }
  }

  shows(text: string): boolean {
    return this.#byMessage.some(entries => entries.some(({ shown }) => shown.includes(text)))
  }

  callOf(id: string): ToolCall | undefined {
    return this.#byMessage
      .flat()
      .flatMap(({ item }) => item.calls ?? [])
      .findLast(call => call.id === id)
  }

  /** Counts a request that is about to go out. */
  async count(asking: Asking): Promise<void> {
    await this.settle(asking)
    await this.#request(asking, this.#joined(), {})
  }

  /** The text for a new result. */
  async decide(result: Item, asking: Asking): Promise<string> {
    const [shown] = await this.settle(asking, [result])
    if (shown !== undefined) this.#decided.set(result.callId ?? '', { item: result, shown })
    return shown ?? result.text
  }

  /** Takes what a compaction left. Gives the new text of each result whose pointers lost their target, by its call's id. */
  async mended(messages: readonly ModMessage[], asking: Asking): Promise<[string, string][]> {
    await this.update({ keep: 0, fresh: messages }, asking.session)
    // A compaction breaks the cache anyway, so for once a rewrite may change.
    const entries = this.#joined().map(({ item, shown }) => ({ item: { ...item, pinned: item.text === shown }, shown }))
    const texts = (await this.#request(asking, entries, { restoreOnly: true })) ?? []
    return entries.flatMap(({ item, shown }, index): [string, string][] =>
      item.callId && (texts[index] ?? shown) !== shown ? [[item.callId, texts[index] as string]] : [],
    )
  }

  async #entryOf(item: Item, session: HostSession): Promise<Entry> {
    const { text: shown, callId } = item
    if (callId === undefined) return { item, shown }
    const decided = this.#decided.get(callId)
    this.#decided.delete(callId)
    if (decided?.shown === shown) return decided
    return { item: { ...item, text: await session.originalOf(shown, callId), pinned: true }, shown }
  }

  /** Claude Code has a message for each block of an answer, and sends them as one. */
  #joined(): Entry[] {
    const joined: Entry[] = []
    for (const entry of this.#byMessage.flat()) {
      const [last, { item }] = [joined.at(-1)?.item, entry]
      if (last?.role !== 'assistant' || item.role !== 'assistant') joined.push(entry)
      else {
        const text = [last.text, item.text].filter(Boolean).join('\n')
        const calls = [...(last.calls ?? []), ...(item.calls ?? [])]
        joined[joined.length - 1] = { item: { role: 'assistant', text, calls }, shown: text }
      }
    }
    return joined
  }

  /** The texts for `fresh` results, decided once the core agrees on all that is shown before them. */
  async settle(asking: Asking, fresh: readonly Item[] = []): Promise<string[]> {
    for (;;) {
      const entries = this.#joined()
      const all = [...entries, ...fresh.map(item => ({ item, shown: item.text }))]
      const texts = await this.#request(asking, all, { restoreOnly: true })
      if (!texts) return []
      const misread = new Set(entries.filter(({ item, shown }, index) => item.callId && texts[index] !== shown))
      if (misread.size === 0) return texts.slice(entries.length)
      this.#byMessage = this.#byMessage.map(message =>
        message.map(entry => (misread.has(entry) ? asShown(entry) : entry)),
      )
    }
  }

  /** The text that the core has for each entry. Nothing after a fault. */
  async #request(
    { session, route, hasRecall }: Asking,
    entries: readonly Entry[],
    facts: RequestFacts,
  ): Promise<string[] | undefined> {
    const items = entries.map(({ item }) => item)
    const { changes, account } = await session.request(items, route, { ...facts, hasRecall })
    const texts = items.map(item => item.text)
    for (const { index, text } of changes) if (text !== undefined) texts[index] = text
    return account && texts
  }
}
