import { isNestedTooDeeply, limitPassedBy } from '../base/limits.js'
import type { Locale } from '../base/locale.js'
import { isRecallTool, SHORTEST_ID, writeMarker } from '../base/marker.js'
import { isBinary } from '../base/text.js'
import type { TokenCounter } from '../base/tokens/counter.js'
import type { ContentKind } from '../content/classify.js'
import { documentIn } from '../content/json/parse.js'
import type { Attempt } from '../contract/attempt.js'
import { FAULTS_BEFORE_SWITCH_OFF, isFault } from '../contract/attempt.js'
import type { SkipReason } from '../contract/events/session.js'
import type { Policy } from '../contract/policy.js'
import type { Route } from '../contract/route.js'
import type { EntryStrategy } from '../contract/strategies/entry.js'
import type { Proposal } from '../contract/strategies/proposal.js'
import { isLossless } from '../contract/strategies/proposal.js'
import { consult, failedAttempt } from '../gate/consult.js'
import { admit } from '../gate/gate.js'
import type { ActiveStrategy, Registry } from '../policy/registry.js'
import { matchesAny, mayArchive } from '../policy/rules.js'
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
  const attempts: Attempt[] = []
  const screened = screen(result, tokens, now, rules.policy)
  if ('reason' in screened) return { tokens, attempts, ...screened }
  const { subject } = screened
  const { content } = subject.input
  for (const active of rules.strategies.active('entry', { tool: result.tool, route: now.route })) {
    const outcome = await tryStrategy(active, { result, subject, tokens }, now, rules)
    if (outcome && 'proposal' in outcome) return { tokens, content, attempts, winner: outcome }
    if (outcome) attempts.push(outcome)
  }
  return { tokens, content, attempts, reason: reasonFor(subject, attempts) }
}

/** The result as strategies get it, or why none is asked. */
export function screen(
  result: KeyedResult,
  tokens: number,
  { locale, route, identicalTo }: Circumstances,
  policy: Policy,
): { subject: Examined } | { reason: SkipReason; content?: ContentKind } {
  const { text, tool } = result
  if (isProtected(tool, policy)) return { reason: 'protected-tool' }
  if (!mayArchive(policy, { tool, route })) return { reason: 'not-stored' }
  if (limitPassedBy(text)) return { reason: 'too-large' }
  if (text.length < SMALL_CHARS || tokens < SMALL_TOKENS) return { reason: 'small' }
  if (isBinary(text)) return { reason: 'binary' }
  const subject = examine(result, locale, identicalTo)
  const { input, editable } = subject
  if (editable && identicalTo === undefined) return { reason: 'editable-file', content: input.content }
  const isTooDeep = input.content === 'json' && !documentIn(input) && isNestedTooDeeply(input.text)
  return isTooDeep ? { reason: 'too-large', content: 'json' } : { subject }
}

export async function tryStrategy(
  { strategy, context }: ActiveStrategy<EntryStrategy>,
  { result, subject, tokens }: { result: KeyedResult; subject: Examined; tokens: number },
  { locale, canRecall, faults }: Circumstances,
  rules: EntryRules,
): Promise<Winner | Attempt | undefined> {
  const { name } = strategy
  if ((faults.get(name) ?? 0) >= FAULTS_BEFORE_SWITCH_OFF) return { strategy: name, verdict: 'switched-off' }
  try {
    const proposal = await consult(() => strategy.propose(subject.input, context), rules.policy.deadlineMs)
    // A pointer leaves the file's exact text in sight, so it is the one rewrite that an editable file may get.
    if (!proposal || (subject.editable && proposal.kind !== 'pointer')) return undefined
    if (!canRecall && !isLossless(proposal.kind)) return { strategy: name, verdict: 'no-recall' }
    const bytes = Buffer.byteLength(result.text)
    const render = (id: string): string => admit(proposal, subject, writeMarker({ id, bytes, locale, canRecall }))
    const likelyId = result.digest.slice(0, SHORTEST_ID)
    const text = render(likelyId)
    const tokensAfter = rules.tokens.count(text)
    const [saved, least] = [tokens - tokensAfter, Math.ceil(leastSaving(proposal, tokens))]
    if (saved < least)
      return { strategy: name, verdict: 'no-saving', detail: `it saves ${saved} tokens, and must save ${least}` }
    return { strategy: name, proposal, tokensAfter, textFor: id => (id === likelyId ? text : render(id)) }
  } catch (error) {
    return failedAttempt(name, error)
  }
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
