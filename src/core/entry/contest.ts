import { isLarge } from '../base/text.js'
import type { Attempt } from '../contract/attempt.js'
import type { EntryStrategy } from '../contract/strategies/entry.js'
import type { Proposal } from '../contract/strategies/proposal.js'
import { isLossless } from '../contract/strategies/proposal.js'
import { askEach } from '../gate/ask-each.js'
import { admit } from '../gate/gate.js'
import type { ActiveStrategy } from '../policy/registry.js'
import type { Circumstances, EntryRules } from './circumstances.js'
import type { Examined } from './tool-result.js'

/** A text that strategies compete for. */
export interface Contest {
  readonly subject: Examined
  readonly tokens: number
  /** The marker that a rewrite of it would carry, for which it must pay too. */
  readonly marker: string
}

/** A proposal that passed the gate and saves enough. */
export interface Passed {
  readonly strategy: string
  readonly proposal: Proposal
  readonly text: string
  readonly tokensAfter: number
}

/** Least share of the tokens that a rewrite must save. Losing lines has to buy more; a diff's context is cheap to lose. */
const LEAST_SAVING = { lossless: 0.04, lossy: 0.15 }
export const LEAST_SAVED_TOKENS = 20

/** Asks the strategies in order, until a proposal passes the gate and saves enough. */
export async function firstToPass(
  strategies: readonly ActiveStrategy<EntryStrategy>[],
  { subject, tokens, marker }: Contest,
  { canRecall, faults }: Circumstances,
  rules: EntryRules,
): Promise<{ passed: Passed | undefined; attempts: Attempt[] }> {
  let passed: Passed | undefined
  const attempts = await askEach(strategies, {
    faults,
    deadlineMs: rules.policy.deadlineMs,
    isHeavy: !rules.onTurn && isLarge(subject.input.text),
    onTurn: rules.onTurn,
    texts: () => [subject.input.text],
    ask: ({ strategy, context }) => strategy.propose(subject.input, context),
    take(proposal: Proposal | undefined, { strategy }) {
      // A pointer leaves the file's exact text in sight, so it is the one proposal that an editable file may get.
      if (!proposal || (subject.editable && proposal.kind !== 'pointer')) return undefined
      if (!canRecall && !isLossless(proposal.kind)) return { verdict: 'no-recall' }
      const text = admit(proposal, subject, marker)
      const tokensAfter = rules.tokens.count(text)
      const [saved, least] = [tokens - tokensAfter, Math.ceil(leastSaving(proposal, tokens))]
      if (saved < least) return { verdict: 'no-saving', detail: `it saves ${saved} tokens, and must save ${least}` }
      passed = { strategy: strategy.name, proposal, text, tokensAfter }
      return 'enough'
    },
  })
  return { passed, attempts }
}

function leastSaving(proposal: Proposal, tokens: number): number {
  const cheap = isLossless(proposal.kind) || (proposal.kind === 'excerpt' && proposal.gaps === 'count')
  return Math.max(LEAST_SAVED_TOKENS, tokens * (cheap ? LEAST_SAVING.lossless : LEAST_SAVING.lossy))
}
