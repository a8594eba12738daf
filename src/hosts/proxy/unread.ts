import type { UsageReport } from '../../core/contract/events/history.js'
import type { Change, RequestAccount } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import type { Wire } from '../../formats/wire.js'
import { fieldsOf, objectsIn, stringOf } from '../../formats/wire.js'

// Anthropic can take text out of a request before the model reads it. What we saved on that text was no saving.

const DEFAULT_TRIGGER = { type: 'input_tokens', value: 100_000 }
const DEFAULT_KEEP = 3

const isClearing = ({ type }: Wire): boolean => stringOf(type).startsWith('clear_tool_uses')
const numberOr = (value: unknown, otherwise: number): number => (typeof value === 'number' ? value : otherwise)
const lists = (names: unknown, tool: string): boolean => Array.isArray(names) && names.includes(tool)

/** A call, by the indexes of its item and of its results. */
interface Use {
  readonly tool: string
  readonly call: number
  readonly results: number[]
}

/** What of one request the provider may hide from the model. */
export class ServerEdits {
  readonly #items: readonly Item[]
  /** The client's own request to clear old results. */
  readonly #clearing: Wire | undefined
  /** All before the provider's last compaction is ignored. */
  readonly #ignored: number

  constructor(body: Wire, items: readonly Item[]) {
    this.#items = items
    this.#clearing = objectsIn(fieldsOf(body.context_management).edits).find(isClearing)
    this.#ignored = Math.max(
      0,
      items.findLastIndex(({ summary }) => summary !== undefined),
    )
  }

  get mayHide(): boolean {
    return this.#clearing !== undefined || this.#ignored > 0
  }

  /** `applied` are the edits that the reply reports, and `context` is its count of the tokens that were read. */
  unread(
    account: RequestAccount,
    changes: readonly Change[],
    applied: readonly Wire[],
    context: number,
  ): UsageReport['unread'] {
    if (!this.mayHide) return undefined
    const removed = new Set(changes.flatMap(({ index, removed }) => (removed ? index : [])))
    const all = this.#uses()
    const clearable = all.filter(({ tool }) => !lists(this.#clearing?.exclude_tools, tool))
    const count = applied.filter(isClearing).reduce((sum, edit) => sum + numberOr(edit.cleared_tool_uses, 0), 0)
    // The report names no calls, but the oldest go first.
    const cleared = clearable.filter(({ call }) => !removed.has(call)).slice(0, count)
    const last = cleared.at(-1)
    const without = last
      ? clearable.slice(0, clearable.indexOf(last) + 1)
      : this.#clearedWithoutUs(account, clearable, context, [
          all.length,
          all.filter(({ call }) => !removed.has(call)).length,
        ])
    const ignored = [...Array(this.#ignored).keys()]
    const [raw, sent] = [
      [...ignored, ...this.#indexesOf(without)],
      [...ignored, ...this.#indexesOf(cleared)],
    ]
    return raw.length === 0 ? undefined : account.shareOf(raw, sent)
  }

  /** Where only our savings keep a request under the client's trigger, the request without us would have been cleared. */
  #clearedWithoutUs(
    account: RequestAccount,
    clearable: readonly Use[],
    context: number,
    uses: readonly [raw: number, sent: number],
  ): Use[] {
    if (!this.#clearing) return []
    const { trigger, keep, clear_at_least: least } = this.#clearing
    const { type, value } = fieldsOf(trigger ?? DEFAULT_TRIGGER)
    const read = [...this.#items.keys()].slice(this.#ignored)
    const { tokens } = account.shareOf(read, read)
    const [raw, sent] = type === 'tool_uses' ? uses : [context + tokens.raw - tokens.sent, context]
    const line = numberOr(value, Infinity)
    if (sent > line || raw <= line) return []
    const old = clearable.slice(0, Math.max(0, clearable.length - numberOr(fieldsOf(keep).value, DEFAULT_KEEP)))
    return account.shareOf(this.#indexesOf(old), []).tokens.raw >= numberOr(fieldsOf(least).value, 0) ? old : []
  }

  #uses(): Use[] {
    const [uses, byId]: [Use[], Map<string, Use>] = [[], new Map()]
    for (let index = this.#ignored; index < this.#items.length; index++) {
      const { calls = [], callId = '' } = this.#items[index] as Item
      byId.get(callId)?.results.push(index)
      for (const { id, tool } of calls) {
        const use: Use = { tool, call: index, results: [] }
        uses.push(use)
        byId.set(id, use)
      }
    }
    return uses
  }

  /** The items that go with these uses. A call's item counts whole, if its arguments are cleared too. */
  #indexesOf(uses: readonly Use[]): number[] {
    const inputs = this.#clearing?.clear_tool_inputs
    const indexes = uses.flatMap(({ tool, call, results }) =>
      inputs === true || lists(inputs, tool) ? [call, ...results] : results,
    )
    return [...new Set(indexes)].sort((a, b) => a - b)
  }
}
