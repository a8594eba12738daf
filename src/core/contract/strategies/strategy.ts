import type { Locale } from '../../base/locale.js'
import type { OptionSchemas, OptionsOf } from '../../base/options.js'
import type { ContentKind } from '../../content/classify.js'
import type { Cleanup } from '../../content/cleanups.js'
import type { Services } from '../services.js'
import type { AnchorStrategy } from './anchors.js'
import type { HistoryStrategy } from './history.js'

/** A tool result as a strategy sees it: frozen, and without the host's wrapping. */
export interface EntryInput {
  /** The text inside the wrapping, without line-number gutters. */
  readonly text: string
  /** `text` split at line feeds. An excerpt refers to these by index. */
  readonly lines: readonly string[]
  /** The number by which the model knows `lines[0]`. */
  readonly firstLine: number
  /** What the text is. */
  readonly content: ContentKind
  /** The host cut or windowed the text, so it is not a whole document. */
  readonly partial: boolean
  /** The tool's name. */
  readonly tool: string
  /** The language for anything that the strategy writes. */
  readonly locale: Locale
  /** The key of an identical result that the model can still see, if there is one. */
  readonly identicalTo?: string
}

/** A lossless form. The core decodes it with the named codec and compares. */
export interface LosslessProposal {
  /** `exact` promises the same bytes; `same-values` the same JSON values, numbers as spelt. */
  readonly kind: 'exact' | 'same-values'
  /** One of the codecs that `expand` reads. */
  readonly codec: string
  /** The encoded text. */
  readonly text: string
}

/** Stands for an identical result that is still in sight. */
export interface PointerProposal {
  /** The promise. */
  readonly kind: 'pointer'
  /** The input's `identicalTo`. */
  readonly target: string
}

/** A line that an excerpt keeps, with a remark or only in part. */
export interface KeptLine {
  /** Index into the input's `lines`. */
  readonly index: number
  /** A remark such as a count, shown after the line in square brackets. */
  readonly note?: string
  /** The character ranges to keep, from and to, counted after the clean-ups. All of the line if absent. */
  readonly spans?: readonly (readonly [number, number])[]
}

/** A choice of lines. The core copies them from the source and marks the gaps, so neither can be falsified. */
export interface ExcerptProposal {
  /** The promise. */
  readonly kind: 'excerpt'
  /** The lines to keep, by index, in rising order. */
  readonly keep: readonly (number | KeptLine)[]
  /** Gaps show their line range. `count` shows a bare count, and is for the unchanged lines of a diff. */
  readonly gaps?: 'range' | 'count'
  /** What to take out of the kept lines. */
  readonly cleanups?: readonly Cleanup[]
  /** One line of figures about the whole text, shown after `[统计]`. */
  readonly statistics?: string
}

/** Text of the strategy's own. Every figure and identifier in it must be in the source. */
export interface GeneratedProposal {
  /** The promise. */
  readonly kind: 'generated'
  /** The text. The core labels it as a summary. */
  readonly text: string
}

/** A rewrite, with the promise that the gate checks. */
export type Proposal = LosslessProposal | PointerProposal | ExcerptProposal | GeneratedProposal

/** How much a rewrite may lose. Each level also runs the strategies of those before it. */
export type PolicyLevel = 'strict' | 'quality' | 'aggressive'

/** The services that a strategy may ask for. Only history strategies get a model. */
export type StrategyServices = Pick<Services, 'clock' | 'tokens' | 'model'>

/** What a strategy gets beside its input. */
export interface StrategyContext<Options, Needs extends keyof StrategyServices> {
  /** The options from the policy, checked and with defaults filled in. */
  readonly options: Readonly<Options>
  /** The services that the strategy named in `needs`. */
  readonly services: Pick<StrategyServices, Needs>
}

/** What strategies of every phase declare. */
export interface StrategyBase<Schemas, Needs> {
  /** Its key under `strategies` in the policy file. */
  readonly name: string
  /** Higher runs first. */
  readonly priority: number
  /** The lowest level of `policy` at which it runs. `quality` if absent. */
  readonly policy?: PolicyLevel
  /** `false` for a strategy that runs only once the policy enables it. */
  readonly enabled?: boolean
  /** A schema for each option. */
  readonly options?: Schemas
  /** The services that it wants. */
  readonly needs?: readonly Needs[]
}

/** Proposes a shorter form of a tool result as it arrives. */
export interface EntryStrategy<Schemas = OptionSchemas, Needs extends keyof StrategyServices = keyof StrategyServices>
  extends StrategyBase<Schemas, Needs> {
  /** When it runs. */
  readonly phase: 'entry'
  /** Returns a proposal, or nothing to leave the result to the next strategy. */
  propose(
    input: EntryInput,
    context: StrategyContext<OptionsOf<Schemas>, Needs>,
  ): Proposal | undefined | Promise<Proposal | undefined>
}

/** A strategy of any phase. */
export type Strategy = EntryStrategy | HistoryStrategy | AnchorStrategy

/** Declares a strategy, and types its options from their schemas and its services from `needs`. */
export function defineStrategy<
  const Schemas extends OptionSchemas = Record<never, never>,
  Needs extends keyof StrategyServices = never,
>(
  strategy: EntryStrategy<Schemas, Needs> | HistoryStrategy<Schemas, Needs> | AnchorStrategy<Schemas, Needs>,
): Strategy {
  return strategy as unknown as Strategy
}
