import { randomUUID } from 'node:crypto'
import { hasExpired } from '../../core/base/cost.js'
import type { TokenCounter } from '../../core/base/tokens/counter.js'
import { fullText, type Item } from '../../core/contract/item.js'
import type { Clock } from '../../core/contract/services.js'
import type { LostPremise } from '../../core/contract/strategies/anchors.js'
import { Conversation } from '../../core/conversation/conversation.js'
import type { Slot } from '../../core/conversation/view.js'
import type { Engine } from '../../core/engine.js'
import { chat } from '../../formats/messages/chat.js'
import { submitCompaction } from '../../formats/messages/compaction.js'
import { outgoing, type Prepared, routeOf, submitRequest } from '../../formats/messages/prepare.js'
import { readOnce } from '../../formats/messages/read-once.js'
import type { Wire } from '../../formats/messages/wire.js'
import type { Transcript } from '../../formats/transcripts/transcript.js'
import { manualAnchors } from '../../stores/anchor-lists.js'
import { Meter } from './meter.js'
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
  /** It is asked for the same texts again and again. */
  readonly counter: TokenCounter
  onStep(share: number): void
  readonly onRequest?: ((request: Prepared<Wire> & { readonly summaryTokens: number }) => void) | undefined
}

export function requestsIn({ steps }: Transcript): number {
  return steps.filter(step => 'message' in step && step.message.role === 'assistant').length
}

/** What is costly to learn of a recording's items, for the trial of the next policy. */
const conversations = new WeakMap<Transcript, Conversation>()

/** Takes a recording through the real pipeline. Each request is made from the messages before it, and no others. */
export async function replaySession(
  transcript: Transcript,
  { engine, clock, counter, onStep, onRequest }: ReplayTools,
): Promise<SessionReplay> {
  const { steps: recorded } = transcript
  const [session, route] = [randomUUID(), routeOf({ format: 'chat', ...transcript.route })]
  const conversation = conversations.get(transcript) ?? new Conversation(engine.runtime.tokens)
  conversations.set(transcript, conversation)
  engine.runtime.conversations.set(session, conversation)
  const [before, after] = [new Meter(counter), new Meter(counter)]
  const itemOf = (message: Wire): Item => readOnce(message, chat)[0] as Item
  let [items, tools]: [Item[], string] = [[], '']
  const requests = requestsIn(transcript)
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
      ;[history, items, needs, compacted] = [[...step.history], step.history.map(itemOf), new Needs(), true]
      continue
    }
    if (step.message.role === 'assistant') {
      const manual = (): string[] => manualAnchors(engine, session)
      const request = await submitRequest(engine, session, { items, route, canRecall: true, manual })
      const { slots, sent, modelTokens, unchanged } = request
      const declared = request.tools.map(chat.declare)
      onStep((steps.length + 1) / requests)
      onRequest?.({
        messages: outgoing(
          chat,
          history,
          items.map(item => [item]),
          slots,
        ).map(({ message }) => message),
        tools: declared,
        summaryTokens: modelTokens,
      })
      const isCold = hasExpired(sent.prices, clock.time - lastRequestAt)
      const raw = before.add(
        unchanged,
        slots.slice(unchanged).map(({ known }) => [textOf(known.item)]),
        sent.prices,
        isCold,
      )
      const schemas = declared.map(tool => JSON.stringify(tool))
      const size =
        unchanged > 0 && schemas.join() === tools
          ? after.add(unchanged + 1, slots.slice(unchanged).map(sentTexts), sent.prices, isCold)
          : after.add(0, [schemas, ...slots.map(sentTexts)], sent.prices, isCold)
      tools = schemas.join()
      const verdict = needs.judge(slots, itemOf(step.message))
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
    items.push(itemOf(step.message))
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
