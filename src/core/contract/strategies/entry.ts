import type { Locale } from '../../base/locale.js'
import type { OptionSchemas, OptionsOf } from '../../base/options.js'
import type { ContentKind } from '../../content/classify.js'
import type { StrategyBase, StrategyContext, StrategyServices } from './base.js'
import type { Proposal } from './proposal.js'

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
