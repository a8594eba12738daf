import type { Cleanup } from '../../content/cleanups.js'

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

export function isLossless(kind: Proposal['kind']): boolean {
  return kind === 'exact' || kind === 'same-values' || kind === 'pointer'
}
