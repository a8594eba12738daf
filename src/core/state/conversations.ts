import type {
  ArgumentStubbed,
  ConversationEntered,
  EditMeasured,
  HistoryEdited,
  RequestSent,
} from '../contract/events/history.js'
import type { HistoryAdopted } from '../contract/events/kin.js'
import type { SessionEvent } from '../contract/events/session.js'
import { isInherited } from '../contract/events/session.js'

/** Every rewind and side request leaves one behind, so those that were silent longest are forgotten. */
const MOST_CONVERSATIONS = 256

/** The edits of one conversation. Were they shared, one that lags behind would undo the other's at each request. */
export interface Edits {
  /** By the key of their first item. */
  readonly edits: Map<string, HistoryEdited>
  /** By the key of the item that made the calls. */
  readonly stubbedArguments: Map<string, readonly ArgumentStubbed[]>
  /** The edits that writing would have made, by the key of their first item. */
  readonly measured: Map<string, readonly EditMeasured[]>
  summary: HistoryEdited | undefined
}

/** The newest request of a conversation. */
export interface Tip {
  readonly id: number
  readonly sent: RequestSent & { readonly at: number }
  /** Its own, and the end of the request that it continued: if it was one on the side, the conversation goes on from there. */
  readonly checkpoints: RequestSent['checkpoints']
  /** How many requests the conversation had made with it. */
  readonly requests: number
  /** The keys of the items that would no longer go out as they did. */
  readonly changed: Set<string>
  /** A compaction followed it, so a history that does not continue it may still be its conversation's. */
  wasCompacted: boolean
}

/** The part of a session's state that keeps its conversations apart. The edits are those of the one that speaks. */
export interface Conversations extends Edits {
  speaking: Pick<ConversationEntered, 'id' | 'requests'>
  /** The one that spoke last is at the end. */
  tips: readonly Tip[]
  /** The edits of the others, by id. */
  readonly silent: Map<number, Edits>
}

interface Past extends Conversations {
  readonly warnings: ReadonlyMap<string, string | undefined>
  readonly decisions: ReadonlyMap<string, unknown>
}

export function headOf({ checkpoints }: RequestSent): readonly [count: number, chain: string] {
  return checkpoints[0] ?? [0, '']
}

export function editsOf(state: Conversations, id: number): Edits {
  const { edits, stubbedArguments, measured, summary } = state.silent.get(id) ?? state
  return { edits, stubbedArguments, measured, summary }
}

/** The part of the fold that keeps the conversations apart. It runs before the rest of the state has taken the event in. */
export function evolveConversations(state: Past, event: SessionEvent): void {
  const last = state.tips.at(-1)
  const own = last?.id === state.speaking.id ? last : undefined
  // What is inherited was part of the adopted request already.
  const spared = isInherited(event) ? own : undefined
  for (const key of spared ? [] : keysEditedBy(state, event)) if (key !== undefined) own?.changed.add(key)
  for (const key of keysChangedForAll(state, event))
    if (key !== undefined) for (const tip of state.tips) if (tip !== spared) tip.changed.add(key)
  if (event.type === 'compacted' && last) last.wasCompacted = true
  if (event.type === 'conversation-entered') enter(state, event)
  if (event.type === 'history-adopted') adopt(state, event)
  if (event.type === 'request-sent') advance(state, event)
}

export function nextConversation({ tips, speaking }: Conversations): number {
  return Math.max(speaking.id, ...tips.map(({ id }) => id)) + 1
}

function adopt(state: Conversations, { id, requests, sent, changed }: HistoryAdopted): void {
  state.silent.set(state.speaking.id, editsOf(state, state.speaking.id))
  const none: Edits = { edits: new Map(), stubbedArguments: new Map(), measured: new Map(), summary: undefined }
  const tip: Tip = { id, sent, checkpoints: sent.checkpoints, requests, changed: new Set(changed), wasCompacted: false }
  Object.assign(state, none, { speaking: { id }, tips: [...state.tips, tip] })
}

function enter(state: Conversations, { id, from, requests }: ConversationEntered): void {
  const { edits, stubbedArguments, measured, summary } = editsOf(state, from ?? id)
  state.silent.set(state.speaking.id, editsOf(state, state.speaking.id))
  state.silent.delete(id)
  const copy: Edits = {
    edits: new Map(edits),
    stubbedArguments: new Map(stubbedArguments),
    measured: new Map(measured),
    summary,
  }
  Object.assign(state, copy, { speaking: { id, ...(requests !== undefined && { requests }) } })
}

function advance(state: Conversations, sent: Tip['sent']): void {
  const [{ id, requests: inherited = 0 }, last, [count, chain]] = [state.speaking, state.tips.at(-1), headOf(sent)]
  const before = state.tips.find(tip => tip.id === id)
  const end = before && headOf(before.sent)
  // A compaction that the host does not report is found only after the conversation was entered.
  const made = before?.requests ?? (last?.wasCompacted ? last.requests : inherited)
  const tip: Tip = {
    id,
    sent,
    checkpoints: [...sent.checkpoints, ...(end && end[0] < count ? [end] : [])].sort(([a], [b]) => b - a),
    requests: end?.[1] === chain ? made : made + 1,
    changed: new Set(),
    wasCompacted: false,
  }
  const tips = [...state.tips.filter(other => other !== before), tip]
  for (const forgotten of tips.slice(0, -MOST_CONVERSATIONS)) state.silent.delete(forgotten.id)
  state.tips = tips.slice(-MOST_CONVERSATIONS)
}

function keysEditedBy({ summary }: Edits, event: SessionEvent): readonly (string | undefined)[] {
  if (event.type === 'history-edited') return [event.keys[0], event.form === 'summary' ? summary?.keys[0] : undefined]
  // An argument's key starts with its item's.
  return event.type === 'argument-stubbed' || event.type === 'edit-undone' ? event.key.split('/', 1) : []
}

/** Decisions on results, warnings and erasures are the session's, and reach each conversation that holds the item. */
function keysChangedForAll({ warnings, decisions }: Past, event: SessionEvent): readonly (string | undefined)[] {
  if (event.type === 'texts-erased') return event.keys
  if (event.type === 'warning-placed') return [event.after, warnings.get(event.text)]
  if (event.type === 'compacted') return [...warnings.values()]
  return 'bytes' in event && decisions.has(event.key) ? [event.key] : []
}
