import { isNestedTooDeeply, limitPassedBy } from '../base/limits.js'
import type { Locale } from '../base/locale.js'
import { isRecallTool, SHORTEST_ID, writeMarker } from '../base/marker.js'
import { isBinary } from '../base/text.js'
import type { TokenCounter } from '../base/tokens/counter.js'
import type { ContentKind } from '../content/classify.js'
import { jsonOf } from '../content/json/parse.js'
import type { Attempt } from '../contract/attempt.js'
import { isFault } from '../contract/attempt.js'
import type { SkipReason } from '../contract/events/session.js'
import type { Policy } from '../contract/policy.js'
import type { Route } from '../contract/route.js'
import type { EntryStrategy } from '../contract/strategies/entry.js'
import type { Proposal } from '../contract/strategies/proposal.js'
import { isLossless } from '../contract/strategies/proposal.js'
import { askEach } from '../gate/ask-each.js'
import { admit } from '../gate/gate.js'
import type { ActiveStrategy, Registry } from '../policy/registry.js'
import { matchesAny } from '../policy/rules.js'
import type { whyWithheld } from '../state/withheld.js'
import { type Examined, examine, type KeyedResult } from './tool-result.js'

export interface EntryRules {
  readonly policy: Policy
  readonly strategies: Registry
  readonly tokens: TokenCounter
}

/** What the session adds to a decision. */
export interface Circumstances {
  readonly locale: Locale
  readonly route: Route
  readonly canRecall: boolean
  readonly identicalTo: string | undefined
  readonly faults: ReadonlyMap<string, number>
  readonly withheld: ReturnType<typeof whyWithheld>
}

export interface Winner {
  readonly strategy: string
  readonly proposal: Proposal
  readonly tokensAfter: number
  /** The text for the model, once the archive has given the original its id. */
  textFor(id: string): string
}

export type Choice = { readonly tokens: number; readonly content?: ContentKind; readonly attempts: Attempt[] } & (
  | { readonly winner: Winner }
  | { readonly reason: SkipReason }
)

const SMALL_CHARS = 600
const SMALL_TOKENS = 150
/** Least share of the tokens that a rewrite must save. Losing lines has to buy more; a diff's context is cheap to lose. */
const LEAST_SAVING = { lossless: 0.04, lossy: 0.15 }
const LEAST_SAVED_TOKENS = 20

export function isProtected(tool: string, policy: Policy): boolean {
  return isRecallTool(tool) || matchesAny(policy.protectedTools, tool)
}

/** Asks the strategies in order. The first proposal that passes the gate and saves enough wins. Stores nothing. */
export async function choose(result: KeyedResult, now: Circumstances, rules: EntryRules): Promise<Choice> {
  const tokens = rules.tokens.count(result.text)
  const screened = screen(result, tokens, now, rules.policy)
  if ('reason' in screened) return { tokens, attempts: [], ...screened }
  const { subject } = screened
  const { content } = subject.input
  const strategies = rules.strategies.active('entry', { tool: result.tool, route: now.route })
  const { winner, attempts } = await firstToPass(strategies, { result, subject, tokens }, now, rules)
  return { tokens, content, attempts, ...(winner ? { winner } : { reason: reasonFor(subject, attempts) }) }
}

/** The result as strategies get it, or why none is asked. */
export function screen(
  result: KeyedResult,
  tokens: number,
  { locale, identicalTo, withheld }: Circumstances,
  policy: Policy,
): { subject: Examined } | { reason: SkipReason; content?: ContentKind } {
  const { text, tool } = result
  if (isProtected(tool, policy)) return { reason: 'protected-tool' }
  if (withheld) return { reason: withheld }
  if (limitPassedBy(text)) return { reason: 'too-large' }
  if (text.length < SMALL_CHARS || tokens < SMALL_TOKENS) return { reason: 'small' }
  if (isBinary(text)) return { reason: 'binary' }
  const subject = examine(result, locale, identicalTo)
  const { input, editable } = subject
  if (editable && identicalTo === undefined) return { reason: 'editable-file', content: input.content }
  const isTooDeep = input.content === 'json' && !jsonOf(input) && isNestedTooDeeply(input.text)
  return isTooDeep ? { reason: 'too-large', content: 'json' } : { subject }
}

/** A result that has passed the screen. */
interface Contest {
  readonly result: KeyedResult
  readonly subject: Examined
  readonly tokens: number
}

export async function firstToPass(
  strategies: readonly ActiveStrategy<EntryStrategy>[],
  { result, subject, tokens }: Contest,
  { locale, canRecall, faults }: Circumstances,
  rules: EntryRules,
): Promise<{ winner: Winner | undefined; attempts: Attempt[] }> {
  let winner: Winner | undefined
  const attempts = await askEach(strategies, {
    faults,
    deadlineMs: rules.policy.deadlineMs,
    ask: ({ strategy, context }) => strategy.propose(subject.input, context),
    take(proposal: Proposal | undefined, { strategy }) {
      // A pointer leaves the file's exact text in sight, so it is the one rewrite that an editable file may get.
      if (!proposal || (subject.editable && proposal.kind !== 'pointer')) return undefined
      if (!canRecall && !isLossless(proposal.kind)) return { verdict: 'no-recall' }
      const bytes = Buffer.byteLength(result.text)
      const write = (id: string): string => admit(proposal, subject, writeMarker({ id, bytes, locale, canRecall }))
      const likelyId = result.digest.slice(0, SHORTEST_ID)
      const text = write(likelyId)
      const tokensAfter = rules.tokens.count(text)
      const [saved, least] = [tokens - tokensAfter, Math.ceil(leastSaving(proposal, tokens))]
      if (saved < least) return { verdict: 'no-saving', detail: `it saves ${saved} tokens, and must save ${least}` }
      winner = { strategy: strategy.name, proposal, tokensAfter, textFor: id => (id === likelyId ? text : write(id)) }
      return 'enough'
    },
  })
  return { winner, attempts }
}

function leastSaving(proposal: Proposal, tokens: number): number {
  const cheap = isLossless(proposal.kind) || (proposal.kind === 'excerpt' && proposal.gaps === 'count')
  return Math.max(LEAST_SAVED_TOKENS, tokens * (cheap ? LEAST_SAVING.lossless : LEAST_SAVING.lossy))
}

function reasonFor({ editable, input }: Examined, attempts: readonly Attempt[]): SkipReason {
  if (editable) return 'editable-file'
  if (attempts.some(isFault)) return 'rejected'
  for (const { verdict } of attempts) if (verdict === 'no-recall' || verdict === 'no-saving') return verdict
  return ['table', 'code', 'prose'].includes(input.content) ? 'kept-kind' : 'no-proposal'
}
