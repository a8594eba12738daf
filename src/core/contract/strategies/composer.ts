import type { OptionSchemas, OptionsOf } from '../../base/options.js'
import type { Row } from '../../content/document.js'
import type { Lines } from '../../content/split.js'
import type { StrategyBase, StrategyContext } from './base.js'
import type { EntryStrategy } from './entry.js'
import type { Strategy } from './strategy.js'

/** The lines of a longer result are not looked up, and none is pointed to. */
export const MOST_POINTED_CHARS = 400_000

/** How a reader finds an earlier result or argument. */
export interface SourceName {
  /** The tool, and its file or command. */
  readonly call: string
  /** It is so many such calls back. 0 is the call that the new result answers. */
  readonly back: number
  /** The argument, if it is not the result. */
  readonly field?: string
  /** The id in its marker, if it has one and is not plainly the previous such call. */
  readonly marker?: string
}

/** A text that the model can read: an earlier result, or a long argument of a call. */
export interface Source {
  /** The key of the result, also for an argument of its call. */
  readonly key: string
  /** How a pointer names it. */
  readonly name: SourceName
  /** Its lines. */
  readonly rows: readonly Row[]
  /** It went out as a rewrite. */
  readonly isRewritten: boolean
  /** Changes when a pointer to it would have to. */
  readonly version: string
  /** The row is shown word for word. */
  shows(row: number): boolean
}

/** What is in sight at one place of a history. */
export interface Sources {
  /** Where a line is shown, the nearest first. Short lines are not looked up. */
  placesOf(text: string): { readonly source: Source; readonly row: number }[]
  /** A result by its key, or with `field` an argument of its call. */
  get(key: string, field?: string): Source | undefined
  /** A call has changed a file by line number. */
  readonly editsByLine: boolean
}

/** Rows that equal those of `source` from `at` on. */
export interface Run extends Lines {
  /** Where they are shown. */
  readonly source: Source
  /** The index of the first of them among its rows. */
  readonly at: number
}

/** A result, as the strategies before have left it. */
export interface Draft {
  /** Its lines. */
  readonly rows: readonly Row[]
  /** Some row has a number. Asking this makes no rows. */
  readonly hasNumbers: boolean
  /** The row is still shown word for word. */
  isOpen(row: number): boolean
  /** Absent where the host does not show us its history, or the result is too long to look its lines up. */
  readonly sources: Sources | undefined
  /** The host's tools edit by line number. */
  readonly editsByLine: boolean
}

/** Runs become pointers, or a line number stays on `every` so many lines. */
export type Refinement = { readonly runs: readonly Run[] } | { readonly every: number }

/** Shortens what the other entry strategies leave of a result, editable files included, and hides no text. */
export interface Composer<Schemas = OptionSchemas> extends StrategyBase<Schemas, 'tokens'> {
  /** Returns what to leave out, or nothing. */
  compose(draft: Draft, context: StrategyContext<OptionsOf<Schemas>, 'tokens'>): Refinement | undefined
}

/** Declares a composer. To the policy it is an entry strategy, which runs after those that propose. */
export function defineComposer<const Schemas extends OptionSchemas>(composer: Composer<Schemas>): Strategy {
  return { ...composer, phase: 'entry', propose: () => undefined } as unknown as Strategy
}

export function isComposer(strategy: EntryStrategy): strategy is EntryStrategy & Composer {
  return 'compose' in strategy && typeof strategy.compose === 'function'
}
