import type { Document } from '../content/document.js'
import type { Segment } from '../content/segments.js'
import type { Attempt } from '../contract/attempt.js'
import { isComposer } from '../contract/strategies/composer.js'
import type { Circumstances, EntryRules } from './circumstances.js'
import type { Strategies, Winner } from './rewriting.js'
import { Rewriting } from './rewriting.js'
import type { Examined, KeyedResult } from './tool-result.js'

/** A result that has passed the screen. */
export interface Screened {
  readonly result: KeyedResult
  readonly tokens: number
  readonly document: Document
  readonly segments: readonly Segment[]
  /** All of it as one text. */
  readonly subject: Examined
}

/** The best that these strategies make of a result. Stores nothing. */
export async function rewrite(
  strategies: Strategies,
  { result, tokens, document, segments, subject }: Screened,
  now: Circumstances,
  rules: EntryRules,
): Promise<{ winner: Winner | undefined; attempts: Attempt[] }> {
  const work = new Rewriting(result, document, tokens, now, rules)
  const composers = strategies.filter(({ strategy }) => isComposer(strategy))
  const proposers = strategies.filter(({ strategy }) => !isComposer(strategy))
  const hasTwin = subject.input.identicalTo !== undefined
  const byParts = segments.length > 1 && !hasTwin && (await work.askForParts(proposers, segments))
  const proposal = byParts || (subject.editable && !hasTwin) ? undefined : await work.askForWhole(proposers, subject)
  if (!proposal && hasTwin && segments.length > 1) await work.askForParts(proposers, segments)
  if (!proposal || (proposal.kind === 'excerpt' && now.sources)) await work.compose(composers)
  const winner = work.winner()
  if (!now.sources || !work.hasParts || winner?.target !== undefined) return { winner, attempts: work.attempts }
  // Pointers alone may do better than a form that leaves them no lines to stand for.
  const plain = new Rewriting(result, document, tokens, now, rules)
  await plain.compose(composers)
  const rival = plain.winner()
  const isBetter = rival?.facts.pointsTo && rival.facts.tokensAfter < (winner?.facts.tokensAfter ?? Infinity)
  return { winner: isBetter ? rival : winner, attempts: work.attempts }
}
