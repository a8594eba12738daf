import type { ModelAsked } from '../contract/events/history.js'
import type { EventBody } from '../contract/events/session.js'
import type { Compaction } from '../contract/host-session.js'
import type { Item } from '../contract/item.js'
import { unlessErased } from '../contract/storage.js'
import { ANCHOR_TOOL } from '../contract/tools.js'
import type { Known } from '../conversation/known.js'
import { answersIn } from '../premises/answers.js'
import { compactionEvents } from '../premises/compaction.js'
import { readingOf } from '../premises/documents.js'
import { holdsHostSummary } from '../premises/own-words.js'
import { summaryDigest } from '../premises/passages.js'
import type { SessionState } from '../state/session-state.js'
import { evolveWarnings } from '../state/session-state.js'
import { whyWithheld } from '../state/withheld.js'
import type { Frame, Notices, Step } from './frame.js'
import { reminder } from './remind.js'

// For a host that reports no compaction. What may hold a premise is archived as it arrives, since the process that
// meets the summary may never have seen what it replaced.

const SUMMARY_TALK = /\b(?:summary|summari[sz]ed|compacted|recap)\b|摘要|总结|概要|压缩/i
const OPENING_CHARS = 600

/** The notices that hold for this request, once a compaction or an undo that it shows has been dealt with. */
export async function watch(frame: Frame, asked: ModelAsked[]): Promise<Step<Notices>> {
  if (frame.request.aside === 'compaction') return { value: withOwnPlaces(frame), events: [] }
  const events =
    (await providersCompaction(frame, asked)) ?? (frame.may.watch ? await changesSinceLast(frame, asked) : [])
  const written = events.some(({ type }) => type === 'compacted') ? undefined : await reminder(frame)
  if (written) events.push(written)
  const notices = withOwnPlaces(frame)
  for (const event of events) evolveWarnings(notices, event)
  return { value: notices, events }
}

/** Conversations that share a session each keep a notice where they first got it, or it would move at every turn. */
function withOwnPlaces({ state, memo, known }: Frame): Map<string, string | undefined> {
  const notices = new Map(state.warnings)
  for (const [id, places] of state.carried.places) {
    const own = places.find(key => (memo.conversation.indexOf(key) ?? Infinity) < known.length)
    if (own !== undefined && notices.has(id)) notices.set(id, own)
  }
  return notices
}

/** A provider's own compaction stands in the history. The client may go on sending what it replaced, which is ignored. */
async function providersCompaction(frame: Frame, asked: ModelAsked[]): Promise<EventBody[] | undefined> {
  const { state, known, shared, failure } = frame
  const found = known.slice(shared).findLastIndex(({ item }) => item.summary !== undefined)
  const { summary, text = '', ...block } = known[shared + found]?.item ?? {}
  if (found === -1 || failure || !summary?.trim() || state.summaries.has(summaryDigest(summary))) return undefined
  const at = shared + found
  const start = known.slice(0, at).findLastIndex(({ item }) => item.summary !== undefined)
  const replaced = known.slice(Math.max(0, start), at).filter(({ item }) => item.role !== 'system')
  const [before, stays] = [
    new Set(known.slice(0, at).map(({ key }) => key)),
    new Set(known.slice(at).map(({ key }) => key)),
  ]
  const dropped = [...state.candidates.keys()].filter(key => !stays.has(key))
  const compaction: Compaction = {
    hidden: [
      ...(await archived(
        dropped.filter(key => !before.has(key)),
        frame,
      )),
      ...replaced.map(({ item }) => item),
    ],
    summary,
    head: 0,
    kept: [
      { ...block, role: 'assistant', text: text.replace(summary, '') },
      ...known.slice(at + 1).map(({ item }) => item),
    ],
  }
  const { events } = await compactionEvents(compaction, frame.request, frame, asked)
  const added = frame.may.watch ? await archiveCandidates(frame, at) : []
  return frame.may.watch ? [...events, { type: 'candidates-noted', added, dropped }] : [...events]
}

/** The events for what this request adds to the last one, or takes from it. */
async function changesSinceLast(frame: Frame, asked: ModelAsked[]): Promise<EventBody[]> {
  const { state, known, shared } = frame
  const grew = shared === (state.lastRequest?.checkpoints[0]?.[0] ?? 0)
  const added = await archiveCandidates(frame, shared)
  const noted = (dropped?: string[]): EventBody[] =>
    added.length > 0 || dropped ? [{ type: 'candidates-noted', added, ...(dropped && { dropped }) }] : []
  if (grew && !(state.justCompacted && shared < known.length)) return noted()

  const keys = new Set(known.map(({ key }) => key))
  const gone = [...state.candidates.keys()].filter(key => !keys.has(key))
  // Only now is it sure that the session went on from the summary, and that this was no request on the side.
  if (grew) return noted(gone)
  const opening = unseenOpening(known, state)
  // Codex keeps the user's messages, so that nothing which was archived need be gone.
  const announced = known.slice(shared).findLast(entry => isNewSummary(entry, state))
  if (frame.lineage.resumes || !(announced || isCompaction(known, gone, opening, state))) {
    // Carried words and anchors outlast an undo, and get a new place.
    const strays = [...state.warnings].filter(
      ([id, after]) => after !== undefined && !keys.has(after) && !state.carried.notices.has(id),
    )
    return [...noted(gone), ...strays.map(([text]): EventBody => ({ type: 'warning-placed', text }))]
  }
  // The user's next message is unseen too.
  const summary = announced ?? opening.find(talksOfSummary) ?? opening[0]
  const order = [...state.candidates.keys()]
  const earlier = new Set(gone[0] === undefined ? order : order.slice(0, order.indexOf(gone[0])))
  const kept = known.filter(entry => entry !== summary)
  const compaction = {
    hidden: await archived(gone, frame),
    summary: summary?.item.text ?? '',
    kept: kept.map(({ item }) => item),
    head: kept.findLastIndex(({ key }) => earlier.has(key)) + 1,
  }
  return [...noted(), ...(await compactionEvents(compaction, frame.request, frame, asked)).events]
}

async function archived(keys: readonly string[], { state, runtime }: Frame): Promise<Item[]> {
  const held = await Promise.all(keys.map(key => runtime.archive.get(state.candidates.get(key) as string)))
  return held.flatMap(entry => (entry.status === 'found' ? (JSON.parse(entry.text) as Item[]) : []))
}

const isNewSummary = ({ item, key }: Known, { candidates, summaries }: SessionState): boolean =>
  (item.role === 'user' || item.role === 'system') &&
  holdsHostSummary(item.text) &&
  !candidates.has(key) &&
  !summaries.has(summaryDigest(item.text))

const talksOfSummary = ({ item }: Known): boolean => SUMMARY_TALK.test(item.text.slice(0, OPENING_CHARS))

/** The user's words and answers, what they respond to, documents, and what the model put on the anchor list. */
async function archiveCandidates(frame: Frame, from: number): Promise<{ key: string; text: string }[]> {
  const { state, runtime, known } = frame
  const added: { key: string; text: string }[] = []
  let request = known.findLast(({ item }, index) => index < from && item.role === 'user')?.item.text ?? ''
  for (let index = from; index < known.length; index++) {
    const [entry, before] = [known[index] as Known, known[index - 1]]
    if (entry.item.role === 'user') request = entry.item.text
    if (whyWithheld(entry, frame) || state.candidates.has(entry.key)) continue
    const items = candidateAt(entry, before && !whyWithheld(before, frame) ? before.item : undefined, request)
    const text = items.length > 0 && (await unlessErased(runtime.archive.put(JSON.stringify(items))))
    if (text) added.push({ key: entry.key, text })
  }
  return added
}

function candidateAt(entry: Known, before: Item | undefined, request: string): Item[] {
  const { item, call } = entry
  if (item.role === 'user')
    return [...(before?.role === 'assistant' ? [{ role: before.role, text: before.text }] : []), item]
  if (!call) return []
  const isDocument = (): boolean => {
    const { sentences, isBinding } = readingOf(entry, request)
    return isBinding || sentences.length > 0
  }
  if (!(call.tool.endsWith(ANCHOR_TOOL) || answersIn(entry).length > 0 || isDocument())) return []
  return [{ role: 'assistant', text: '', calls: [{ id: call.id, tool: call.tool, args: call.args }] }, item]
}

/** The first run of messages that the session has not met, which is where a summary stands. */
function unseenOpening(known: readonly Known[], { candidates }: SessionState): Known[] {
  const isUnseen = ({ item, key }: Known): boolean =>
    item.role === 'user'
      ? !candidates.has(key)
      : item.role !== 'tool' && !item.calls?.length && SUMMARY_TALK.test(item.text.slice(0, OPENING_CHARS))
  const start = known.findIndex((entry, index) => isUnseen(entry) && (index > 0 || entry.item.role !== 'system'))
  const end = known.findIndex((entry, index) => index > start && !isUnseen(entry))
  return start === -1 ? [] : known.slice(start, end === -1 ? undefined : end)
}

/** An undo or an edit takes the end off a history. A compaction takes its start or its middle, or says what it is. */
function isCompaction(
  known: readonly Known[],
  gone: readonly string[],
  opening: readonly Known[],
  state: SessionState,
): boolean {
  const order = [...state.candidates.keys()]
  const [firstGone, lost] = [order.indexOf(gone[0] as string), new Set(gone)]
  if (firstGone === -1) return false
  const wasAnswered = (state.lastRequest?.checkpoints[0]?.[0] ?? 0) > 2
  const after = known.slice(opening[0] ? known.indexOf(opening[0]) : known.length)
  return (
    opening.some(entry => talksOfSummary(entry) || holdsHostSummary(entry.item.text)) ||
    (firstGone === 0 && wasAnswered) ||
    order.slice(firstGone).some(key => !lost.has(key)) ||
    after.some(({ key }) => state.decisions.has(key))
  )
}
