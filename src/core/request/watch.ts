import type { EventBody } from '../contract/events/session.js'
import type { Item } from '../contract/item.js'
import { unlessErased } from '../contract/storage.js'
import { ANCHOR_TOOL } from '../contract/tools.js'
import type { Known } from '../conversation/known.js'
import { compactionEvents } from '../premises/compaction.js'
import { isDocument } from '../premises/passages.js'
import type { SessionState } from '../state/session-state.js'
import { evolveWarnings } from '../state/session-state.js'
import { whyWithheld } from '../state/withheld.js'
import type { Frame, Notices, Step } from './frame.js'

// For a host that reports no compaction. What may hold a premise is archived as it arrives, since the process that
// meets the summary may never have seen what it replaced.

const SUMMARY_TALK = /\b(?:summary|summari[sz]ed|compacted|recap)\b|摘要|总结|概要|压缩/i
const OPENING_CHARS = 600

/** The warnings that hold for this request, once a compaction or an undo that it shows has been dealt with. */
export async function watch(frame: Frame): Promise<Step<Notices>> {
  const events = frame.may.watch ? await changesSinceLast(frame) : []
  if (events.length === 0) return { value: frame.state.warnings, events }
  const notices = new Map(frame.state.warnings)
  for (const event of events) evolveWarnings(notices, event)
  return { value: notices, events }
}

/** The events for what this request adds to the last one, or takes from it. */
async function changesSinceLast(frame: Frame): Promise<EventBody[]> {
  const { state, runtime, known, shared } = frame
  const grew = shared === (state.lastRequest?.checkpoints[0]?.[0] ?? 0)
  const added = await archiveCandidates(frame)
  const noted = (dropped?: string[]): EventBody[] =>
    added.length > 0 || dropped ? [{ type: 'candidates-noted', added, ...(dropped && { dropped }) }] : []
  if (grew && !(state.justCompacted && shared < known.length)) return noted()

  const keys = new Set(known.map(({ key }) => key))
  const gone = [...state.candidates.keys()].filter(key => !keys.has(key))
  // Only now is it sure that the session went on from the summary, and that this was no request on the side.
  if (grew) return noted(gone)
  const opening = unseenOpening(known, state)
  if (frame.lineage.resumes || !isCompaction(known, gone, opening, state)) {
    const strays = [...state.warnings].filter(([, after]) => after !== undefined && !keys.has(after))
    return [...noted(gone), ...strays.map(([text]): EventBody => ({ type: 'warning-placed', text }))]
  }
  const held = await Promise.all(gone.map(key => runtime.archive.get(state.candidates.get(key) as string)))
  const compaction = {
    hidden: held.flatMap(entry => (entry.status === 'found' ? (JSON.parse(entry.text) as Item[]) : [])),
    summary: opening.map(({ item }) => item.text).join('\n'),
    kept: known.filter(entry => !opening.includes(entry)).map(({ item }) => item),
  }
  return [...noted(), ...(await compactionEvents(compaction, frame.request.manual, frame)).events]
}

/** The user's words, the answer that they respond to, documents, and what the model put on the anchor list. */
async function archiveCandidates(frame: Frame): Promise<{ key: string; text: string }[]> {
  const { state, runtime, known, shared } = frame
  const added: { key: string; text: string }[] = []
  for (let index = shared; index < known.length; index++) {
    const [entry, before] = [known[index] as Known, known[index - 1]]
    if (whyWithheld(entry, frame) || state.candidates.has(entry.key)) continue
    const items = candidateAt(entry, before && !whyWithheld(before, frame) ? before.item : undefined)
    const text = items.length > 0 && (await unlessErased(runtime.archive.put(JSON.stringify(items))))
    if (text) added.push({ key: entry.key, text })
  }
  return added
}

function candidateAt(entry: Known, before: Item | undefined): Item[] {
  const { item, call } = entry
  if (item.role === 'user')
    return [...(before?.role === 'assistant' ? [{ role: before.role, text: before.text }] : []), item]
  if (!call || !(call.tool.endsWith(ANCHOR_TOOL) || isDocument(entry))) return []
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
    opening.some(({ item }) => SUMMARY_TALK.test(item.text.slice(0, OPENING_CHARS))) ||
    (firstGone === 0 && wasAnswered) ||
    order.slice(firstGone).some(key => !lost.has(key)) ||
    after.some(({ key }) => state.decisions.has(key))
  )
}
