import { MESSAGE_TOKENS } from '../base/tokens/counter.js'
import { argumentOf, withArgument } from '../content/call-arguments.js'
import type { ArgumentStubbed, HistoryEdited } from '../contract/events/history.js'
import type { EntryDecision } from '../contract/events/session.js'
import { isPointer } from '../contract/events/session.js'
import type { Change } from '../contract/host-session.js'
import type { Item, ToolCall } from '../contract/item.js'
import { renderItems } from '../contract/item.js'
import type { HistoryEntry } from '../contract/strategies/history.js'
import type { Known } from './known.js'

/** A message of ours, which goes before an item. */
export interface Insertion {
  readonly form: 'card' | 'summary'
  readonly text: string
  readonly tokens: number
  readonly strategy: string
}

/** A stub in the arguments of one of an item's calls. */
export interface ArgumentStub {
  readonly call: number
  readonly field: string
  readonly strategy: string
  readonly saved: number
  /** Nothing if it is only measured. */
  readonly text: string | undefined
}

/** How one item goes out. */
export interface Slot {
  readonly known: Known
  readonly status: HistoryEntry['status']
  /** Nothing if the item is taken out. */
  readonly text: string | undefined
  readonly tokens: number
  readonly decision: EntryDecision | undefined
  /** The history strategy that edited it, and the tokens that it had until then. */
  readonly editedBy: { readonly strategy: string; readonly tokens: number } | undefined
  readonly stubs: readonly ArgumentStub[]
  readonly before: Insertion | undefined
  /** Warnings, which follow the item in the user's role. */
  readonly after: readonly Pick<Insertion, 'text' | 'tokens'>[]
}

/** A history as it goes out. It never changes: a stage makes another with `with`. */
export class View {
  readonly slots: readonly Slot[]
  /** So many slots from the start are the very ones of this process's last request. */
  readonly reused: number
  /** The first item that goes out differently from last time by our doing, and so misses the provider's cache. */
  readonly firstChange: number

  private constructor(slots: readonly Slot[], reused: number, firstChange: number) {
    this.slots = slots
    this.reused = reused
    this.firstChange = firstChange
  }

  /** The items as they came in, after the slots of an earlier view whose history they continue. */
  static of(known: readonly Known[], earlier: View | undefined): View {
    const kept = earlier?.slots ?? []
    return new View(kept.concat(known.slice(kept.length).map(slotOf)), kept.length, known.length)
  }

  /** The view with other slots. `changedAt` is the first whose bytes now differ from what was sent, if any does. */
  with(slots: readonly Slot[], changedAt = Infinity): View {
    let reused = 0
    while (reused < this.reused && slots[reused] === this.slots[reused]) reused++
    return new View(slots, reused, Math.min(this.firstChange, changedAt))
  }
}

const NONE: readonly never[] = []

function slotOf(known: Known): Slot {
  const { item, tokens } = known
  return {
    known,
    status: 'shown',
    text: item.text,
    tokens,
    decision: undefined,
    editedBy: undefined,
    stubs: NONE,
    before: undefined,
    after: NONE,
  }
}

export function decided(slot: Slot, decision: EntryDecision, text: string): Slot {
  if (decision.type !== 'result-rewritten') return { ...slot, decision }
  const status = isPointer(decision) ? 'pointer' : 'shown'
  return { ...slot, decision, status, text, tokens: MESSAGE_TOKENS + decision.tokensAfter }
}

/** One of the slots that an edit covers, once it is edited. `text` is the one that the edit cites. */
export function edited(
  slot: Slot,
  { form, strategy, tokensAfter, keys }: Pick<HistoryEdited, 'form' | 'strategy' | 'tokensAfter' | 'keys'>,
  text: string | undefined,
): Slot {
  const opens = slot.known.key === keys[0] && text !== undefined && (form === 'card' || form === 'summary')
  const before = opens ? { form, text, tokens: tokensAfter, strategy } : form === 'card' ? undefined : slot.before
  if (form === 'summary') return { ...slot, before }
  const editedBy = { strategy, tokens: slot.editedBy?.tokens ?? slot.tokens }
  if (form === 'stub') return { ...slot, editedBy, status: 'stub', text, tokens: tokensAfter }
  return { ...slot, editedBy, before, status: form === 'card' ? 'carded' : 'removed', text: undefined, tokens: 0 }
}

/** The slot that made a call, once an argument of that call is stubbed. */
export function withArgumentStub(
  slot: Slot,
  {
    call,
    field,
    strategy,
    tokens,
    tokensAfter,
  }: Pick<ArgumentStubbed, 'call' | 'field' | 'strategy' | 'tokens' | 'tokensAfter'>,
  text: string | undefined,
): Slot {
  const saved = tokens - tokensAfter
  return { ...slot, tokens: slot.tokens - saved, stubs: [...slot.stubs, { call, field, strategy, saved, text }] }
}

export function isStubbed({ stubs }: Slot, call: number, field: string): boolean {
  return stubs.some(stub => stub.call === call && stub.field === field)
}

/** The item's calls as they go out. */
export function sentCalls({ known: { item }, stubs }: Slot): ToolCall[] {
  return (item.calls ?? []).map((call, nth) => {
    const replace = (args: string, { field, text }: ArgumentStub): string =>
      withArgument(args, argumentOf(call, field) as string, text as string)
    return { ...call, args: stubs.filter(stub => stub.call === nth).reduce(replace, call.args) }
  })
}

export function sentTokens({ tokens, before }: Slot): number {
  return tokens + (before?.tokens ?? 0)
}

/** A slot in a host's terms. Nothing if its item goes out as it came. */
export function changeOf(slot: Slot, index: number): Change | undefined {
  const { status, text, decision, stubs, before, after } = slot
  const kind = status === 'stub' ? status : decision?.type === 'result-rewritten' ? decision.kind : undefined
  if (text !== undefined && !kind && !before && after.length === 0 && stubs.length === 0) return undefined
  return {
    index,
    ...(text === undefined ? { removed: true } : kind && { text, kind }),
    ...(text !== undefined && stubs.length > 0 && { calls: sentCalls(slot).map(({ args }) => args) }),
    ...(before && { before: before.text }),
    ...(after.length > 0 && { after: after.map(notice => notice.text) }),
  }
}

/** What an edit of these slots archives: a stubbed result as it is, anything else as a transcript. */
export function sourceOfEdit(form: HistoryEdited['form'], slots: readonly Slot[]): string {
  const items = slots.map(slot => slot.known.item)
  return form === 'stub' ? (items[0] as Item).text : renderItems(items)
}
