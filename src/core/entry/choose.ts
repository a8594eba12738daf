import { isNestedTooDeeply, limitPassedBy } from '../base/limits.js'
import { isRecallTool } from '../base/marker.js'
import { isBinary, isLarge } from '../base/text.js'
import type { ContentKind } from '../content/classify.js'
import { isTooDense } from '../content/density.js'
import type { Document } from '../content/document.js'
import { hasTooManyKeys, jsonOf } from '../content/json/parse.js'
import { namesOf } from '../content/scripts.js'
import type { Segment } from '../content/segments.js'
import type { Attempt } from '../contract/attempt.js'
import { isFault } from '../contract/attempt.js'
import type { SkipReason } from '../contract/events/session.js'
import type { Policy } from '../contract/policy.js'
import { matchesTool } from '../policy/rules.js'
import type { Circumstances, EntryRules } from './circumstances.js'
import type { Screened } from './rewrite.js'
import { rewrite } from './rewrite.js'
import type { Strategies, Winner } from './rewriting.js'
import { type Examined, examine, type KeyedResult } from './tool-result.js'

export type Choice = { readonly tokens: number; readonly content?: ContentKind; readonly attempts: Attempt[] } & (
  | { readonly winner: Winner }
  | { readonly reason: SkipReason }
)

const SMALL_CHARS = 600
const SMALL_TOKENS = 150

export function isProtected(tool: string, policy: Policy): boolean {
  return namesOf(tool).some(isRecallTool) || matchesTool(policy.protectedTools, tool)
}

/** Decides what becomes of a result, on the calling thread. Stores nothing. */
export async function choose(
  result: KeyedResult,
  now: Circumstances,
  rules: EntryRules,
  strategies: Strategies = rules.strategies.active('entry', { tool: result.tool, route: now.route }),
): Promise<Choice> {
  const tokens = rules.tokens.count(result.text)
  const screened = screen(result, tokens, now, rules.policy)
  if ('reason' in screened) return { tokens, attempts: [], ...screened }
  const { winner, attempts } = await rewrite(strategies, screened, now, rules)
  const { content } = screened.document
  return { tokens, content, attempts, ...(winner ? { winner } : { reason: reasonFor(screened.subject, attempts) }) }
}

/** Why a result passes before anyone has read it. */
export function whyNotRead({ text, tool }: KeyedResult, now: Circumstances, policy: Policy): SkipReason | undefined {
  if (isProtected(tool, policy)) return 'protected-tool'
  return now.withheld ?? (limitPassedBy(text) ? 'too-large' : undefined)
}

/** The result as strategies get it, or why none is asked. */
export function screen(
  result: KeyedResult,
  tokens: number,
  now: Circumstances,
  policy: Policy,
): Screened | { reason: SkipReason; content?: ContentKind } {
  const { text } = result
  const reason = whyNotRead(result, now, policy)
  if (reason) return { reason }
  if (text.length < SMALL_CHARS || tokens < SMALL_TOKENS) return { reason: 'small' }
  if (isBinary(text)) return { reason: 'binary' }
  if (isLarge(text) && isTooDense(text)) return { reason: 'too-dense' }
  const document = result.document()
  const segments = document.segments()
  const subject = examine(result, document, segments, now)
  const { input, editable } = subject
  const isSettled = !now.sources && input.identicalTo === undefined && segments.every(segment => segment.editable)
  if (editable && isSettled && !document.hasNumbers) return { reason: 'editable-file', content: input.content }
  const isJson = !editable && input.content === 'json'
  const isDense =
    isLarge(text) && (segments.some(segment => isDensePart(segment, document)) || (isJson && hasTooManyKeys(input)))
  if (isJson && (isDense || !jsonOf(input)) && isNestedTooDeeply(input.text))
    return { reason: 'too-large', content: 'json' }
  return isDense ? { reason: 'too-dense', content: input.content } : { result, tokens, document, segments, subject }
}

function isDensePart({ from, to, content, editable }: Segment, { lines, envelope }: Document): boolean {
  return !editable && isTooDense(to - from === lines.length ? envelope.body : lines.slice(from, to).join('\n'), content)
}

function reasonFor({ editable, input }: Examined, attempts: readonly Attempt[]): SkipReason {
  if (editable) return 'editable-file'
  if (attempts.some(isFault)) return 'rejected'
  for (const { verdict } of attempts) if (verdict === 'no-recall' || verdict === 'no-saving') return verdict
  return ['table', 'code', 'prose'].includes(input.content) ? 'kept-kind' : 'no-proposal'
}
