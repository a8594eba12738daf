import { randomUUID } from 'node:crypto'
import { hasExpired } from '../../core/cost.js'
import type { Engine } from '../../core/engine.js'
import { fullText, type Item } from '../../core/history/item.js'
import type { Slot } from '../../core/history/view.js'
import type { LostPremise } from '../../core/premises/strategy.js'
import type { Clock, TokenCounter } from '../../core/services.js'
import { chat } from '../messages/chat.js'
import { submitCompaction } from '../messages/compaction.js'
import { type Prepared, prepareMessages } from '../messages/prepare.js'
import type { Wire } from '../messages/wire.js'
import type { Transcript } from '../transcripts/transcript.js'
import { Meter, remembering } from './meter.js'
import { Needs } from './needs.js'

/** A starved step is charged as if the agent had recalled this much, in one more request. */
const RECALL_TOKENS = 1500

export interface ReplayStep {
  readonly raw: number
  readonly sent: number
  readonly edited: boolean
  /** The host compacted just before it. */
  readonly compacted: boolean
  readonly starved: boolean
}

export interface SessionReplay {
  readonly tokens: { readonly before: number; readonly after: number }
  readonly bill: { readonly before: number; readonly after: number }
  /** Steps whose calls used something that only a tool result had told. */
  readonly needySteps: number
  /** Estimated tokens that each strategy took off all requests. */
  readonly savedBy: Readonly<Record<string, number>>
  readonly compactions: readonly { readonly beforeStep: number; readonly lost: readonly LostPremise[] }[]
  readonly steps: readonly ReplayStep[]
}

/** The recording's own time, so that a pause in it lets the cache go cold. */
export class ReplayClock implements Clock {
  time = 0

  now(): number {
    return this.time
  }
}

export interface ReplayTools {
  readonly engine: Engine
  readonly clock: ReplayClock
  readonly counter: TokenCounter
  onRequest(request: Prepared<Wire> & { readonly summaryTokens: number }): void
}

/** Takes a recording through the real pipeline. Each request is made from the messages before it, and no others. */
export async function replaySession(
  { steps: recorded, route }: Transcript,
  { engine, clock, counter, onRequest }: ReplayTools,
): Promise<SessionReplay> {
  const session = randomUUID()
  const counts = remembering(counter)
  const [before, after] = [new Meter(counts), new Meter(counts)]
  const requests = recorded.filter(step => 'message' in step && step.message.role === 'assistant').length
  const steps: ReplayStep[] = []
  const compactions: SessionReplay['compactions'][number][] = []
  const savedBy = new Map<string, number>()
  let [history, needs, needySteps, compacted, lastRequestAt]: [Wire[], Needs, number, boolean, number] = [
    [],
    new Needs(),
    0,
    false,
    0,
  ]
  clock.time = 0
  for (const step of recorded) {
    if (!('message' in step)) {
      const { lost } = await submitCompaction(engine, session, { format: 'chat', ...step, kept: step.history }, true)
      compactions.push({ beforeStep: steps.length + 1, lost })
      ;[history, needs, compacted] = [[...step.history], new Needs(), true]
      continue
    }
    if (step.message.role === 'assistant') {
      const { prepared, request } = await prepareMessages(engine, session, history, { format: 'chat', ...route }, true)
      const { slots, sent, modelTokens } = request
      onRequest({ ...prepared, summaryTokens: modelTokens })
      const isCold = hasExpired(sent.prices, clock.time - lastRequestAt)
      const raw = before.add(
        slots.map(({ known }) => textOf(known.item)),
        sent.prices,
        isCold,
      )
      const size = after.add(
        [...prepared.tools.map(tool => JSON.stringify(tool)), ...slots.flatMap(sentTexts)],
        sent.prices,
        isCold,
      )
      const verdict = needs.judge(slots, chat.read(step.message)[0] as Item)
      const { cached, uncached } = sent.prices
      const recall = size * cached + RECALL_TOKENS * (uncached + cached * (requests - steps.length - 1))
      after.bill += modelTokens + (verdict === 'starved' ? recall : 0)
      after.tokens += modelTokens
      if (verdict !== 'none') needySteps++
      for (const [strategy, saved] of Object.entries(sent.savedBy))
        savedBy.set(strategy, (savedBy.get(strategy) ?? 0) + saved)
      steps.push({ raw, sent: size, edited: request.edited, compacted, starved: verdict === 'starved' })
      ;[compacted, lastRequestAt] = [false, clock.time]
    }
    history.push(step.message)
    clock.time = Math.max(clock.time, step.at ?? 0)
  }
  return {
    tokens: { before: before.tokens, after: after.tokens },
    bill: { before: Math.round(before.bill), after: Math.round(after.bill) },
    needySteps,
    savedBy: Object.fromEntries(savedBy),
    compactions,
    steps,
  }
}

const texts = new WeakMap<Item, string>()

function textOf(item: Item): string {
  const text = texts.get(item) ?? fullText(item)
  texts.set(item, text)
  return text
}

function sentTexts({ known: { item }, text, before, after }: Slot): string[] {
  const own = text === undefined ? [] : [text === item.text ? textOf(item) : text]
  return [...(before ? [before.text] : []), ...own, ...after.map(notice => notice.text)]
}
