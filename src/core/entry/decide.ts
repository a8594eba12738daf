import { pauseIfHuge } from '../base/deadline.js'
import { advisesRecall } from '../base/marker.js'
import type { TokenCounter } from '../base/tokens/counter.js'
import type { EntryDecision, ResultFacts, SkipReason } from '../contract/events/session.js'
import { rewritesEntries } from '../contract/policy.js'
import type { Compressed } from '../contract/result.js'
import type { Archive } from '../contract/services.js'
import { unlessErased } from '../contract/storage.js'
import { isLossless } from '../contract/strategies/proposal.js'
import type { Runtime } from '../state/runtime.js'
import { chooseApart } from './choose-apart.js'
import type { Circumstances } from './circumstances.js'
import type { KeyedResult } from './tool-result.js'

function factsOf({ key, tool, digest, text }: KeyedResult, tokens: number): ResultFacts {
  return { key, tool, digest, bytes: Buffer.byteLength(text), tokens, attempts: [] }
}

export const isLossy = (decision: EntryDecision | undefined): boolean =>
  decision?.type === 'result-rewritten' && !isLossless(decision.kind)

/** Whether a rewrite is only for a model that can recall: it leaves something out, or its marker names the tool. */
export function needsRecall({ text, decision }: Compressed): boolean {
  return decision.type === 'result-rewritten' && (isLossy(decision) || advisesRecall(text, decision.original))
}

/** Decides on a new result. If it is rewritten, both texts are in the archive when this returns. */
export async function decideEntry(result: KeyedResult, now: Circumstances, runtime: Runtime): Promise<Compressed> {
  // A pointer to an excerpt leaves out as much as the excerpt does.
  const twin = now.canRecall || !isLossy(now.twin?.decision) ? now.twin : undefined
  await pauseIfHuge(result.text.length)
  const choice = await chooseApart(result, { ...now, twin }, runtime)
  const { content, attempts } = choice
  const facts = { ...factsOf(result, choice.tokens), attempts, ...(content && { content }) }
  if ('reason' in choice)
    return { text: result.text, decision: { type: 'result-passed', ...facts, reason: choice.reason } }
  const { target, textFor } = choice.winner
  const won = { ...facts, ...choice.winner.facts }
  if (!rewritesEntries(runtime.policy)) return { text: result.text, decision: { type: 'result-measured', ...won } }
  const original = await unlessErased(runtime.archive.put(result.text))
  await pauseIfHuge(result.text.length)
  const text = original && textFor(original)
  const rewrite = text && (await unlessErased(runtime.archive.put(text)))
  if (!original || !text || !rewrite)
    return { text: result.text, decision: { type: 'result-passed', ...facts, reason: 'erased' } }
  return {
    text,
    decision: { type: 'result-rewritten', ...won, original, rewrite, ...(target !== undefined && { target }) },
  }
}

/**
 * The bytes that an earlier decision gave. Returns nothing if the archive has lost the rewrite or the original that
 * its marker promises, and the original cannot be put back.
 */
export async function repeatDecision(
  result: KeyedResult,
  decision: EntryDecision,
  archive: Archive,
): Promise<Compressed | undefined> {
  if (decision.type !== 'result-rewritten') return { text: result.text, decision }
  const rewrite = await archive.get(decision.rewrite)
  if (
    rewrite.status !== 'found' ||
    (await unlessErased(archive.put(result.text, decision.original))) !== decision.original
  )
    return undefined
  return { text: rewrite.text, decision }
}

/** Lets a result through without asking the strategies. */
export function passUndecided(result: KeyedResult, reason: SkipReason, tokens: TokenCounter): Compressed {
  return {
    text: result.text,
    decision: { type: 'result-passed', ...factsOf(result, tokens.count(result.text)), reason },
  }
}
