import type { TokenCounter } from '../base/tokens/counter.js'
import type { Cut } from '../contract/host-session.js'
import type { Compressed } from '../contract/result.js'

/**
 * The answer for a result of which the host would show only a part. The model would never have read the whole, so the
 * decision's `tokens` are those of the part, and its saving may be negative.
 */
export function asCut(whole: Compressed, cut: Cut | undefined, counter: TokenCounter): Compressed {
  if (!cut) return whole
  const { text, decision } = whole
  const tokens = counter.count(cut.text)
  if (decision.type !== 'result-rewritten') return { text: cut.text, decision: { ...decision, tokens } }
  if (text.length <= cut.mostChars) return { text, decision: { ...decision, tokens, wasCut: true } }
  const { key, tool, digest, bytes, attempts } = decision
  return {
    text: cut.text,
    decision: { type: 'result-passed', key, tool, digest, bytes, tokens, attempts, reason: 'no-saving' },
  }
}
