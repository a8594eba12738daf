import type { CacheTtl } from '../base/cost.js'
import type { Locale } from '../base/locale.js'
import { countsAgainstStrategy } from '../contract/attempt.js'
import type { HistoryEdited, ModelAsked, RequestSent, UsageReported } from '../contract/events/history.js'
import { argumentKey } from '../contract/events/history.js'
import type { HistoryDiverged } from '../contract/events/kin.js'
import type { EntryDecision, EventBody, SessionEvent, TextsErased } from '../contract/events/session.js'
import { pointsElsewhere } from '../contract/events/session.js'
import type { Origin } from '../contract/status.js'
import { type Carried, evolveCarried, nothingCarried } from './carried.js'
import type { Conversations } from './conversations.js'
import { evolveConversations, headOf } from './conversations.js'

/** All that decisions need to know of a session's past: a fold over its events. */
export interface SessionState extends Conversations {
  /** Counts the events that change how earlier items go out. */
  revision: number
  locale: Locale | undefined
  origin: Origin | undefined
  parent: string | undefined
  readonly children: Set<string>
  /** The starts of its histories by which other sessions can find it. */
  readonly roots: Set<string>
  divergence: HistoryDiverged['cause'] | undefined
  /** By result key. */
  readonly decisions: Map<string, EntryDecision>
  /** Digest to key, for the results that one which arrives without its history may point to. */
  readonly inSight: Map<string, string>
  /** The archive ids whose markers this session handed out, each with its tool if it is one result. */
  readonly markers: Map<string, string | undefined>
  /** The archive ids of what compactions hid. They may be recalled, though no marker need have named them. */
  readonly compactions: Set<string>
  readonly recalled: Set<string>
  /** The keys of the items whose texts were erased. They are not edited again. */
  readonly erased: Set<string>
  readonly recallsByTool: Map<string, { readonly markers: number; readonly recalled: number }>
  /** How often each strategy threw, overran or was rejected. */
  readonly faults: Map<string, number>
  /** What was said of each edit that the gate dropped, so that it is said once. */
  readonly dropped: Set<string>
  /** How often a recall has found a text missing or damaged. */
  losses: number
  requests: number
  lastRequest: (RequestSent & { readonly at: number }) | undefined
  /** The digest of the answer to that request, while the session stands where it left it. */
  lastAnswer: string | undefined
  /** The cache lifetime that the provider last reported. */
  cacheTtl: CacheTtl | undefined
  /** What the provider counts beyond the messages that we see: its system prompt, tools and images. */
  unseenTokens: number
  /** Digests of the host's summaries, and of the manual anchors that a compaction has met. */
  readonly summaries: Set<string>
  readonly watched: Set<string>
  /** Warnings by the archive id of their text, each with the key of the item that it follows, or waiting for a place. */
  readonly warnings: Map<string, string | undefined>
  readonly carried: Carried
  /** Archive ids by item key, in order of arrival: see `CandidatesNoted`. */
  readonly candidates: Map<string, string>
  /** The history has not grown since it was last compacted. */
  justCompacted: boolean
  /** Archive id of a stored anchor list. */
  anchorList: string | undefined
  /** By the digest of the question. */
  readonly answers: Map<string, ModelAsked>
  /** Failures in a row, and how many requests had been made at the last. */
  modelFailures: { readonly count: number; readonly atRequest: number }
}

export function emptyState(): SessionState {
  return {
    revision: 0,
    locale: undefined,
    origin: undefined,
    parent: undefined,
    children: new Set(),
    roots: new Set(),
    divergence: undefined,
    decisions: new Map(),
    inSight: new Map(),
    markers: new Map(),
    compactions: new Set(),
    recalled: new Set(),
    erased: new Set(),
    recallsByTool: new Map(),
    faults: new Map(),
    edits: new Map(),
    stubbedArguments: new Map(),
    measured: new Map(),
    dropped: new Set(),
    summary: undefined,
    losses: 0,
    requests: 0,
    lastRequest: undefined,
    lastAnswer: undefined,
    tips: [],
    speaking: { id: 0 },
    silent: new Map(),
    cacheTtl: undefined,
    unseenTokens: 0,
    summaries: new Set(),
    watched: new Set(),
    warnings: new Map(),
    carried: nothingCarried(),
    candidates: new Map(),
    justCompacted: false,
    anchorList: undefined,
    answers: new Map(),
    modelFailures: { count: 0, atRequest: 0 },
  }
}

/** The `part` of the failure that says that the archive has lost a text. */
export const LOSS = 'archive'

const REVISING = new Set<EventBody['type']>([
  'history-edited',
  'argument-stubbed',
  'edit-measured',
  'edit-undone',
  'conversation-entered',
  'history-adopted',
  'compacted',
  'warning-placed',
  'notice-written',
  'recalled',
  'texts-erased',
])

function revises(state: SessionState, event: EventBody): boolean {
  return REVISING.has(event.type) || ('bytes' in event && state.decisions.has(event.key))
}

/** One step of the fold. It updates the accumulator in place, so that a step costs the same however long the past. */
export function evolve(state: SessionState, event: SessionEvent): SessionState {
  if (revises(state, event)) state.revision++
  for (const attempt of 'attempts' in event ? event.attempts : []) {
    const { strategy, detail, edit } = attempt
    if (countsAgainstStrategy(attempt)) state.faults.set(strategy, (state.faults.get(strategy) ?? 0) + 1)
    if (edit !== undefined) state.dropped.add(`${strategy} ${detail}`)
  }
  evolveConversations(state, event)
  evolveWarnings(state.warnings, event)
  evolveCarried(state.carried, event)
  switch (event.type) {
    case 'result-passed':
    case 'result-measured':
    case 'result-rewritten':
      noteDecision(state, event)
      break
    case 'history-edited':
      noteEdit(state, event)
      break
    case 'argument-stubbed':
      noteMarker(state, event.original, event.tool)
      state.stubbedArguments.set(event.key, [...(state.stubbedArguments.get(event.key) ?? []), event])
      break
    case 'edit-measured': {
      const key = event.keys[0] as string
      state.measured.set(key, [...(state.measured.get(key) ?? []), event])
      break
    }
    case 'edit-undone':
      undo(state, event.key)
      break
    case 'request-sent':
      state.requests++
      state.lastRequest = event
      state.lastAnswer = undefined
      break
    case 'usage-reported':
      noteUsage(state, event)
      break
    case 'model-asked':
      state.answers.set(event.digest, event)
      state.modelFailures = {
        count: event.reply === undefined ? state.modelFailures.count + 1 : 0,
        atRequest: state.requests,
      }
      break
    case 'recalled':
      if (event.original !== undefined && !state.recalled.has(event.original)) {
        state.recalled.add(event.original)
        countForTool(state, state.markers.get(event.original), 'recalled')
      }
      break
    case 'locale-chosen':
      state.locale ??= event.locale
      break
    case 'session-named':
      state.origin = event.origin
      break
    case 'session-linked':
      if (event.relation === 'parent') state.parent = event.session
      else state.children.add(event.session)
      break
    case 'compacted':
      state.inSight.clear()
      state.justCompacted = true
      if (event.summary !== undefined) state.summaries.add(event.summary)
      if (event.original !== undefined) state.compactions.add(event.original)
      break
    case 'premises-checked':
      for (const anchor of event.watched) state.watched.add(anchor)
      if (event.warning) noteMarker(state, event.warning.original, undefined)
      break
    case 'candidates-noted':
      for (const key of event.dropped ?? []) state.candidates.delete(key)
      for (const { key, text } of event.added) state.candidates.set(key, text)
      if (event.dropped) state.justCompacted = false
      break
    case 'texts-erased':
      noteErasure(state, event)
      break
    case 'anchors-listed':
      state.anchorList = event.text
      break
    case 'history-rooted':
      state.roots.add(event.root)
      break
    case 'history-diverged':
      state.divergence = event.cause
      break
    case 'history-adopted':
      state.lastAnswer = undefined
      for (const summary of event.summaries) state.summaries.add(summary)
      break
    case 'failed':
      if (event.part === LOSS) state.losses++
      break
    case 'conversation-entered':
    case 'words-carried':
    case 'notice-written':
    case 'warning-placed':
      break
    default:
      event satisfies never
  }
  return state
}

/** The part of the fold that keeps the warnings. */
export function evolveWarnings(warnings: SessionState['warnings'], event: EventBody): void {
  // A warning that the model has read went with the history. One that is waiting still waits.
  if (event.type === 'compacted') for (const [text, after] of warnings) if (after !== undefined) warnings.delete(text)
  if (event.type === 'premises-checked' && event.warning) warnings.set(event.warning.text, undefined)
  if (event.type === 'notice-written') {
    for (const id of event.replaces) warnings.delete(id)
    if (event.text !== undefined) warnings.set(event.text, undefined)
  }
  if (event.type === 'texts-erased') for (const id of event.ids) warnings.delete(id)
  if (event.type !== 'warning-placed') return
  if (event.after === undefined) warnings.delete(event.text)
  else warnings.set(event.text, event.after)
}

function noteUsage(
  state: SessionState,
  { input, context = input, unread, request, answer, cacheTtl }: UsageReported,
): void {
  const sent =
    request === undefined ? state.lastRequest : state.tips.findLast(tip => headOf(tip.sent)[1] === request)?.sent
  if (sent) state.unseenTokens = Math.max(0, context - sent.tokens.sent + (unread?.tokens.sent ?? 0))
  if (request === undefined) state.lastAnswer = answer
  state.cacheTtl = cacheTtl ?? state.cacheTtl
}

function noteDecision(state: SessionState, decision: EntryDecision): void {
  state.decisions.set(decision.key, decision)
  if (!pointsElsewhere(decision)) state.inSight.set(decision.digest, decision.key)
  if (decision.type === 'result-rewritten') noteMarker(state, decision.original, decision.tool)
}

function noteEdit(state: SessionState, edit: HistoryEdited): void {
  noteMarker(state, edit.original, edit.tool)
  if (edit.form === 'summary') {
    state.summary = edit
    return
  }
  state.edits.set(edit.keys[0] as string, edit)
  for (const key of edit.keys) {
    const digest = state.decisions.get(key)?.digest
    if (digest !== undefined && state.inSight.get(digest) === key) state.inSight.delete(digest)
  }
}

function undo({ edits, stubbedArguments }: SessionState, undone: string): void {
  edits.delete(undone)
  const key = undone.split('/', 1)[0] as string
  const left = stubbedArguments.get(key)?.filter(stub => argumentKey(stub) !== undone)
  if (left) stubbedArguments.set(key, left)
}

function noteErasure(state: SessionState, { ids, keys }: TextsErased): void {
  for (const key of keys) {
    state.erased.add(key)
    state.decisions.delete(key)
  }
  for (const one of [state, ...state.silent.values()]) {
    for (const key of keys) {
      one.edits.delete(key)
      one.stubbedArguments.delete(key)
    }
    if (one.summary && ids.includes(one.summary.original)) one.summary = undefined
  }
}

function noteMarker(state: SessionState, id: string, tool: string | undefined): void {
  if (!state.markers.has(id)) countForTool(state, tool, 'markers')
  state.markers.set(id, tool)
}

function countForTool(state: SessionState, tool: string | undefined, what: 'markers' | 'recalled'): void {
  if (tool === undefined) return
  const counts = state.recallsByTool.get(tool) ?? { markers: 0, recalled: 0 }
  state.recallsByTool.set(tool, Object.freeze({ ...counts, [what]: counts[what] + 1 }))
}
