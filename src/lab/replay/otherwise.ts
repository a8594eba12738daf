import { type Locale, say } from '../../core/base/locale.js'
import type { Transcript } from '../../formats/transcripts/transcript.js'
import { formatPercent, percent } from '../table.js'
import type { Supposing } from './host-terms.js'
import { type ReplayTools, replaySession, type SessionReplay } from './replay.js'

/** The savings of a session under other terms than its own, in percent. */
export interface Otherwise {
  readonly supposing: Supposing
  readonly tokensSaved: number | null
  readonly billSaved: number | null
}

export function savingsOf({ tokens, bill }: SessionReplay): Omit<Otherwise, 'supposing'> {
  return {
    tokensSaved: percent(tokens.before - tokens.after, tokens.before),
    billSaved: percent(bill.before - bill.after, bill.before),
  }
}

function whatElse({ format }: Transcript, { signer, steps }: SessionReplay): Supposing | undefined {
  if (signer !== undefined) return 'another-model'
  return format === 'claude-code' && steps.some(step => step.edited) ? 'plugin-only' : undefined
}

/** Replays once more where the choice of a model, or of a way to install, changes the figures. */
export async function replayOtherwise(
  transcript: Transcript,
  first: SessionReplay,
  { engine, clock, counter, contextWindow }: ReplayTools,
): Promise<Otherwise | undefined> {
  const supposing = whatElse(transcript, first)
  if (!supposing) return undefined
  const second = await replaySession(transcript, { engine, clock, counter, contextWindow, supposing, onStep: () => {} })
  return second.tokens.after === first.tokens.after ? undefined : { supposing, ...savingsOf(second) }
}

/** Why a session got what it got, and what it would get otherwise. */
export function termsNote(signer: string | undefined, other: Otherwise | undefined, locale: Locale): string {
  const [tokens, bill] = [formatPercent(other?.tokensSaved ?? null), formatPercent(other?.billSaved ?? null)]
  if (other?.supposing === 'plugin-only')
    return say(
      locale,
      `history edits need \`density-guard run -- claude\`. With \`install claude-code\` alone: ${tokens} of the tokens and ${bill} of the bill.`,
      `编辑历史需要用 \`density-guard run -- claude\`。只用 \`install claude-code\`：token 节省 ${tokens}，费用节省 ${bill}。`,
    )
  if (signer === undefined) return ''
  const off = say(
    locale,
    `history edits off: this model signs its thinking (${signer}).`,
    `裁剪旧结果未启用：该模型会对思考内容签名（${signer}）。`,
  )
  const more = say(
    locale,
    ` With a model that does not, at the same prices: ${tokens} of the tokens and ${bill} of the bill.`,
    `换用不签名的模型（价格相同）：token 节省 ${tokens}，费用节省 ${bill}。`,
  )
  return other ? off + more : off
}
