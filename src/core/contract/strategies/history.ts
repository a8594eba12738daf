import type { Prices } from '../../base/cost.js'
import type { Locale } from '../../base/locale.js'
import type { OptionSchemas, OptionsOf } from '../../base/options.js'
import type { Item, ToolCall } from '../item.js'
import type { StrategyBase, StrategyContext, StrategyServices } from './base.js'

/** A long string among a call's arguments, such as the content of a file, that is still in sight. */
export interface ShownArgument {
  /** Its name, or the way to it, as in `edits.0.text`. Arguments that are not JSON are one `command`. */
  readonly field: string
  /** The string. */
  readonly text: string
  /** Its estimated tokens. */
  readonly tokens: number
  /** The indexes of the results that point into it. It may leave only together with them. */
  readonly pointers: readonly number[]
}

/** An item of the history, and how it stands. */
export interface HistoryEntry {
  /** The original. It is the same object from request to request, so it can key a `WeakMap`. */
  readonly item: Item
  /** For a result: its call, and the index of the entry that made it. */
  readonly call: (ToolCall & { readonly index: number }) | undefined
  /** `shown` is whole or as an entry strategy rewrote it; a `pointer` is shown as an earlier result. */
  readonly status: 'shown' | 'pointer' | 'stub' | 'removed' | 'carded'
  /** The text of its stub, if it has one. */
  readonly stub: string | undefined
  /** Estimated tokens as it is now sent. */
  readonly tokens: number
  /** It is pinned, holds the user's answer or refusal, or is the result of a protected tool. No edit may touch it. */
  readonly locked: boolean
  /** The indexes of the pointers that stand for it. It may leave only together with them. */
  readonly pointers: readonly number[]
  /** The model has asked for its original. */
  readonly recalled: boolean
  /** For a result, the arguments of its call that a stub may replace. There are none where the host cannot change calls. */
  readonly arguments?: readonly ShownArgument[]
}

/** The history before a request. */
export interface HistoryInput {
  /** The items, in order. */
  readonly entries: readonly HistoryEntry[]
  /** The edits that strategies of higher priority have planned for this request. */
  readonly plan: readonly Edit[]
  /** So many entries from the start are in the provider's cache. Editing later ones breaks nothing. */
  readonly cached: number
  /** What tokens cost. */
  readonly prices: Prices
  /** How many requests this conversation has made. Others in the same session do not count. */
  readonly requests: number
  /** The size of the whole request, and the size at which the host compacts, if that is known. */
  readonly pressure: { readonly tokens: number; readonly trigger: number } | undefined
  /** For each tool, how many markers its results got, and how many of those were recalled. */
  readonly recalls: ReadonlyMap<string, { readonly markers: number; readonly recalled: number }>
  /** The language for anything that the strategy writes. */
  readonly locale: Locale
}

/** Replaces the text of one result, or one argument of its call. The core adds the label, the marker and the exit status. */
export interface StubEdit {
  /** The edit's tag. */
  readonly form: 'stub'
  /** The result's index. */
  readonly index: number
  /** Its start, or another gist. A summary takes its place. */
  readonly preview: string
  /** What is likely to be wanted. It stays beside a summary. */
  readonly facts?: string
  /** The `field` of one of the entry's `arguments`, which is stubbed while the result stays. */
  readonly argument?: string
  /** Lines of the result that stay word for word: from, and up to but not including, counted from 0 inside the host's wrapping. */
  readonly lines?: readonly (readonly [number, number])[]
  /** If a rewind leaves fewer results than this after it, the edit is undone. */
  readonly keepLast?: number
  /** Why, in a few words for `explain`. It is stored, so it should quote nothing of the conversation. */
  readonly reason?: string
}

/** Takes out the entries from `from` up to but not including `to`. No call may be parted from its result. */
export interface SpanEdit {
  /** A `card` leaves `text` in their place, a `removal` nothing. */
  readonly form: 'removal' | 'card'
  /** The first index. */
  readonly from: number
  /** The index after the last. */
  readonly to: number
  /** The card. */
  readonly text?: string
  /** If a rewind leaves fewer results than this after it, the edit is undone. */
  readonly keepLast?: number
  /** Why, in a few words for `explain`. It is stored, so it should quote nothing of the conversation. */
  readonly reason?: string
}

/** Says what some results held that are stubs or removed. It stands in the first new stub, or where the first call was. */
export interface SummaryEdit {
  /** The edit's tag. */
  readonly form: 'summary'
  /** The results' indexes, in order. */
  readonly indexes: readonly number[]
  /** The summary. */
  readonly text: string
}

/** A change to the history. Every figure and identifier in its text must be in what it stands for. */
export type Edit = StubEdit | SpanEdit | SummaryEdit

/** Plans changes to the history before a request. */
export interface HistoryStrategy<Schemas = OptionSchemas, Needs extends keyof StrategyServices = keyof StrategyServices>
  extends StrategyBase<Schemas, Needs> {
  /** When it runs. */
  readonly phase: 'history'
  /** Returns the whole plan, refined, or nothing to leave it as it is. The gate drops each edit that breaks a rule. */
  refine(
    input: HistoryInput,
    context: StrategyContext<OptionsOf<Schemas>, Needs>,
  ): readonly Edit[] | undefined | Promise<readonly Edit[] | undefined>
}

/** The indexes that an edit takes out of sight. */
export function indexesOf(edit: Edit): number[] {
  if (edit.form === 'summary' || (edit.form === 'stub' && edit.argument !== undefined)) return []
  return edit.form === 'stub'
    ? [edit.index]
    : Array.from({ length: edit.to - edit.from }, (_, offset) => edit.from + offset)
}

/** The model can read the entry: whole, as it was rewritten, or through a pointer. */
export function isInSight({ status }: HistoryEntry): boolean {
  return status === 'shown' || status === 'pointer'
}

/** As the paper words it. It stays in English, because tools and people search for it. */
export const SUMMARY_OPENING = 'Summary of previous tool calls:'
