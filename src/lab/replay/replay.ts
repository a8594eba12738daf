import { randomUUID } from 'node:crypto'
import type { Assembly } from '../../compose.js'
import { hasExpired, type Prices } from '../../core/base/cost.js'
import type { TokenCounter } from '../../core/base/tokens/counter.js'
import type { SessionEvent } from '../../core/contract/events/session.js'
import type { Change } from '../../core/contract/host-session.js'
import type { Item } from '../../core/contract/item.js'
import type { Clock } from '../../core/contract/services.js'
import type { LostPremise } from '../../core/contract/strategies/anchors.js'
import { Conversation } from '../../core/conversation/conversation.js'
import type { Known } from '../../core/conversation/known.js'
import { Memo } from '../../core/request/memo.js'
import { type SwitchedOff, switchedOff } from '../../core/state/ledger/status.js'
import { chat } from '../../formats/messages/chat.js'
import { readCompaction } from '../../formats/messages/compaction.js'
import type { Prepared } from '../../formats/messages/prepare.js'
import { outgoing } from '../../formats/messages/prepare.js'
import { patched } from '../../formats/patch.js'
import { isAnswer, requestsIn, type Transcript } from '../../formats/transcripts/transcript.js'
import type { Wire } from '../../formats/wire.js'
import { HostTerms, type Supposing } from './host-terms.js'
import { Meter } from './meter.js'
import { type Need, Needs } from './needs.js'
import { sentText } from './sent-text.js'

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
  /** The model whose signed thinking ruled out history edits. */
  readonly signer?: string
  readonly switchedOff: readonly SwitchedOff[]
  /** Each model that answered, with its prices. */
  readonly priced: readonly { readonly model: string | undefined; readonly prices: Prices }[]
}

/** The recording's own time, so that a pause in it lets the cache go cold. */
export class ReplayClock implements Clock {
  time = 0

  now(): number {
    return this.time
  }
}

export interface ReplayTools {
  readonly engine: Assembly
  readonly clock: ReplayClock
  /** It is asked for the same texts again and again. */
  readonly counter: TokenCounter
  /** In place of the recorded window. It is the trigger too. */
  readonly contextWindow?: number | undefined
  readonly supposing?: Supposing
  onStep(share: number): void
  /** After each request: its history, and what the reply needed of that and did not see. */
  readonly onNeeds?: (history: readonly Known[], missed: readonly Need[]) => void
  readonly onEnd?: (events: readonly SessionEvent[]) => void
  readonly onRequest?: ((request: Prepared<Wire> & { readonly summaryTokens: number }) => void) | undefined
}

/** What is costly to learn of a recording's messages, for the trial of the next policy. */
interface Learnt {
  readonly conversation: Conversation
  readonly items: Map<Wire, Item>
}

const learnt = new WeakMap<Transcript, Learnt>()

/** Takes a recording through the real pipeline. Each request is made from the messages before it, and no others. */
export async function replaySession(
  transcript: Transcript,
  { engine, clock, counter, contextWindow, supposing, onStep, onRequest, onNeeds, onEnd }: ReplayTools,
): Promise<SessionReplay> {
  const { steps: recorded } = transcript
  const session = engine.session(randomUUID(), { can: { edit: supposing === 'plugin-only' ? 'new' : 'all' } })
  const terms = new HostTerms(transcript, contextWindow, supposing)
  const known: Learnt = learnt.get(transcript) ?? {
    conversation: new Conversation(engine.runtime.tokens),
    items: new Map(),
  }
  learnt.set(transcript, known)
  engine.memos.keep(session.id, new Memo(known.conversation), [])
  const [before, after] = [new Meter(counter), new Meter(counter)]
  const itemOf = (message: Wire): Item => {
    // DSH lets a plugin replace results, but not calls.
    if (!known.items.has(message))
      known.items.set(message, {
        ...(chat.read(message)[0] as Item),
        ...(transcript.format === 'dsh' && { callsMayChange: false }),
      })
    return known.items.get(message) as Item
  }
  let [items, tools]: [Item[], string] = [[], '']
  let signer: string | undefined
  const prices = new Map<string | undefined, Prices>()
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
      const { lost } = await session.compacted(readCompaction({ format: 'chat', ...step, kept: step.history }))
      terms.compacted()
      compactions.push({ beforeStep: steps.length + 1, lost })
      ;[history, items, needs, compacted] = [[...step.history], step.history.map(itemOf), new Needs(), true]
      continue
    }
    if (isAnswer(step)) {
      const { route, ...facts } = terms.of(step)
      const { changes, tools: offered, account } = await session.request(items, route, facts)
      if (!account) throw new Error(`request ${steps.length + 1} failed, so the replay has no figures`)
      const { sent, modelTokens, unchanged, edited } = account
      if (sent.off?.includes('signed-thinking')) signer ??= route.model
      prices.set(route.model, sent.prices)
      const declared = offered.map(chat.declare)
      onStep((steps.length + 1) / requests)
      onRequest?.({
        messages: patched(history, {
          elements: outgoing(
            chat,
            history,
            items.map(item => [item]),
            changes,
          ),
        }) as Wire[],
        tools: declared,
        summaryTokens: modelTokens,
      })
      const isCold = hasExpired(sent.prices, clock.time - lastRequestAt)
      const raw = before.add(unchanged, sentTexts(items, [], unchanged), sent.prices, isCold)
      const schemas = declared.map(tool => JSON.stringify(tool))
      const size =
        unchanged > 0 && schemas.join() === tools
          ? after.add(unchanged + 1, sentTexts(items, changes, unchanged), sent.prices, isCold)
          : after.add(0, [schemas, ...sentTexts(items, changes, 0)], sent.prices, isCold)
      tools = schemas.join()
      const { isNeedy, missed } = needs.judge(items, changes, itemOf(step.message))
      const starved = missed.length > 0
      onNeeds?.(known.conversation.index(items), missed)
      const { cached, uncached } = sent.prices
      const recall = size * cached + RECALL_TOKENS * (uncached + cached * (requests - steps.length - 1))
      after.bill += modelTokens + (starved ? recall : 0)
      after.tokens += modelTokens
      if (isNeedy) needySteps++
      for (const [strategy, saved] of Object.entries(sent.savedBy))
        savedBy.set(strategy, (savedBy.get(strategy) ?? 0) + saved)
      steps.push({ raw, sent: size, edited, compacted, starved })
      ;[compacted, lastRequestAt] = [false, clock.time]
    }
    history.push(step.message)
    items.push(itemOf(step.message))
    clock.time = Math.max(clock.time, step.at ?? 0)
  }
  const { events } = await engine.records.read(session.id, 0)
  onEnd?.(events)
  return {
    switchedOff: switchedOff(events),
    priced: [...prices].map(([model, prices]) => ({ model, prices })),
    tokens: { before: before.tokens, after: after.tokens },
    bill: { before: Math.round(before.bill), after: Math.round(after.bill) },
    needySteps,
    savedBy: Object.fromEntries(savedBy),
    compactions,
    steps,
    ...(signer && { signer }),
  }
}

/** For each item from `start` on, the messages that go out for it. */
function sentTexts(items: readonly Item[], changes: readonly Change[], start: number): string[][] {
  const changeAt = new Map(changes.filter(({ index }) => index >= start).map(change => [change.index, change]))
  return items.slice(start).map((item, nth) => {
    const change = changeAt.get(start + nth)
    return [change?.before ?? [], sentText(item, change) ?? [], change?.after ?? []].flat()
  })
}
