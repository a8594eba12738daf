import { MESSAGE_TOKENS } from '../base/tokens/counter.js'
import type { HistoryEdited } from '../contract/events/history.js'
import type { EntryDecision } from '../contract/events/session.js'
import type { HistoryEntry } from '../contract/strategies/history.js'
import type { Known } from './conversation.js'

/** A message of ours, which goes before an item. */
export interface Insertion {
  readonly form: 'card' | 'summary'
  readonly text: string
  readonly tokens: number
  readonly strategy: string
}

/** How one item goes out. */
export interface Slot {
  readonly known: Known
  status: HistoryEntry['status']
  /** Nothing if the item is taken out. */
  text: string | undefined
  tokens: number
  decision: EntryDecision | undefined
  /** The history strategy that edited it, and the tokens that it had until then. */
  editedBy: { readonly strategy: string; readonly tokens: number } | undefined
  before: Insertion | undefined
  /** Warnings, which follow the item in the user's role. */
  after: readonly Pick<Insertion, 'text' | 'tokens'>[]
}

const NONE: Slot['after'] = []

export function slotOf(known: Known): Slot {
  return {
    known,
    status: 'shown',
    text: known.item.text,
    tokens: known.tokens,
    decision: undefined,
    editedBy: undefined,
    before: undefined,
    after: NONE,
  }
}

export function applyDecision(slot: Slot, decision: EntryDecision, text: string): void {
  slot.decision = decision
  if (decision.type !== 'result-rewritten') return
  slot.status = decision.kind === 'pointer' ? 'pointer' : 'shown'
  slot.text = text
  slot.tokens = MESSAGE_TOKENS + decision.tokensAfter
}

/** Applies an edit whose first item is at `start`. `text` is the one that it cites. */
export function applyEdit(slots: readonly Slot[], start: number, edit: HistoryEdited, text: string | undefined): void {
  const { form, strategy, tokensAfter } = edit
  const first = slots[start] as Slot
  if (form !== 'summary') {
    for (const slot of slots.slice(start, start + edit.keys.length)) {
      slot.editedBy = { strategy, tokens: slot.editedBy?.tokens ?? slot.tokens }
      slot.status = form === 'stub' ? 'stub' : form === 'card' ? 'carded' : 'removed'
      slot.text = form === 'stub' ? text : undefined
      slot.tokens = form === 'stub' ? tokensAfter : 0
      if (form === 'card') slot.before = undefined
    }
  }
  if (text !== undefined && (form === 'card' || form === 'summary'))
    first.before = { form, text, tokens: tokensAfter, strategy }
}

export function sentTokens({ tokens, before }: Slot): number {
  return tokens + (before?.tokens ?? 0)
}
