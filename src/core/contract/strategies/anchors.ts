import type { OptionSchemas, OptionsOf } from '../../base/options.js'
import type { Item } from '../item.js'
import type { StrategyBase, StrategyContext, StrategyServices } from './base.js'

/** A stretch of conversation that may hold premises. */
export interface Passage {
  /**
   * Whose words they are. A `document` is what a tool read to be followed, `reference` what it read for other reasons,
   * and a `summary` that of an earlier compaction.
   */
  readonly voice: 'user' | 'assistant' | 'document' | 'reference' | 'summary'
  /** The text, without a host's wrapping. */
  readonly text: string
  /** Its sentences, as they stand in `text`. Code blocks are left out, and a `reference` has none. */
  readonly sentences: readonly string[]
  /** For what a tool read, the file or the tool. */
  readonly source: string | undefined
  /** It is leaving the model's sight. The others are there for context. */
  readonly hidden: boolean
  /** The item that it comes from. */
  readonly item: Item
}

/** What leaves the model's sight in a compaction, and what stands around it. */
export interface AnchorInput {
  /** The conversation, in order. */
  readonly passages: readonly Passage[]
  /** The user's own list. */
  readonly manual: readonly string[]
  /** The fewest characters that a phrase must have. */
  readonly minAnchorLength: number
}

/** Points at words that may be a premise. The core quotes the sentence around them, so a strategy cannot write one. */
export interface Candidate {
  /** The passage's index. */
  readonly passage: number
  /** Words of that passage. */
  readonly text: string
  /** Each strategy's weight for a sentence is added up, and 1 makes it a premise. The lightest are left out first. */
  readonly weight: number
  /** The entry of the user's list that this is. It is quoted as the user wrote it, ahead of all others. */
  readonly manual?: string
}

/** Marks on the scale of weights. */
export const WEIGHTS = {
  premise: 1,
  question: -3,
  /** What a machine printed. */
  pasted: -6,
} as const

/** Finds candidate premises after a compaction. */
export interface AnchorStrategy<Schemas = OptionSchemas, Needs extends keyof StrategyServices = keyof StrategyServices>
  extends StrategyBase<Schemas, Needs> {
  /** When it runs. */
  readonly phase: 'anchors'
  /** Returns its candidates. Those in passages that stay in sight are ignored. */
  extract(
    input: AnchorInput,
    context: StrategyContext<OptionsOf<Schemas>, Needs>,
  ): readonly Candidate[] | Promise<readonly Candidate[]>
}

/** A premise that is no longer in the model's sight. */
export interface LostPremise {
  /** The words that stated it: 200 characters at most. */
  readonly text: string
  /** Whose words they were. `manual` is the user's list. */
  readonly voice: Exclude<Passage['voice'], 'reference'> | 'manual'
  /** For a document, the file or the tool. */
  readonly source?: string
  /** It is `missing`, or the summary has it with another `number` or the opposite `negation`. */
  readonly change: 'missing' | 'number' | 'negation'
}
