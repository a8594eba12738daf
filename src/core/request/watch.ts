import type { ModelAsked } from '../contract/events/history.js'
import type { EventBody } from '../contract/events/session.js'
import type { Item } from '../contract/item.js'
import { unlessErased } from '../contract/storage.js'
import type { Known } from '../conversation/conversation.js'
import { mayArchive } from '../policy/rules.js'
import { compactionEvents, type ManualAnchors } from '../premises/guard.js'
import { isDocument } from '../premises/passages.js'
import type { SessionState } from '../state/session-state.js'
import type { Setting } from './restore.js'

// For a host that reports no compaction. What may hold a premise is archived as it arrives, since the process that
// meets the summary may never have seen what it replaced.

const SUMMARY_TALK = /\b(?:summary|summari[sz]ed|compacted|recap)\b|摘要|总结|概要|压缩/i
const OPENING_CHARS = 600

/** The events for what this request adds to the last one, or takes from it. `shared` items were in that one too. */
export async function watchHistory(
  known: readonly Known[],
  shared: number,
  manual: ManualAnchors,
  asked: ModelAsked[],
  setting: Setting,
): Promise<EventBody[]> {
  const { state, runtime } = setting
  const grew = shared === (state.lastRequest?.checkpoints[0]?.[0] ?? 0)
  const added = await archiveCandidates(known, shared, setting)
  const noted = (dropped?: string[]): EventBody[] =>
    added.length > 0 || dropped ? [{ type: 'candidates-noted', added, ...(dropped && { dropped }) }] : []
  if (grew && !(state.justCompacted && shared < known.length)) return noted()

  const keys = new Set(known.map(({ key }) => key))
  const gone = [...state.candidates.keys()].filter(key => !keys.has(key))
  // Only now is it sure that the session went on from the summary, and that this was no request on the side.
  if (grew) return noted(gone)
  const opening = unseenOpening(known, state)
  if (!isCompaction(known, gone, opening, state)) {
    const strays = [...state.warnings].filter(([, after]) => after !== undefined && !keys.has(after))
    return [...noted(gone), ...strays.map(([text]): EventBody => ({ type: 'warning-placed', text }))]
  }
  const held = await Promise.all(gone.map(key => runtime.archive.get(state.candidates.get(key) as string)))
  const compaction = {
    hidden: held.flatMap(entry => (entry.status === 'found' ? (JSON.parse(entry.text) as Item[]) : [])),
    summary: opening.map(({ item }) => item.text).join('\n'),
    kept: known.filter(entry => !opening.includes(entry)).map(({ item }) => item),
    manual: await manual(),
  }
  return [...noted(), ...(await compactionEvents(compaction, { ...setting, asked })).events]
}

/** The user's words, the answer that they respond to, documents, and what the model put on the anchor list. */
async function archiveCandidates(
  known: readonly Known[],
  from: number,
  { state, runtime, route }: Setting,
): Promise<{ key: string; text: string }[]> {
  const added: { key: string; text: string }[] = []
  for (let index = from; index < known.length; index++) {
    const entry = known[index] as Known
    const isKeptOut = entry.result && !mayArchive(runtime.policy, { tool: entry.result.tool, route })
    const items = isKeptOut || state.candidates.has(entry.key) ? [] : candidateAt(entry, known[index - 1]?.item)
    const text = items.length > 0 && (await unlessErased(runtime.archive.put(JSON.stringify(items))))
    if (text) added.push({ key: entry.key, text })
  }
  return added
}

function candidateAt(entry: Known, before: Item | undefined): Item[] {
  const { item, call } = entry
  if (item.role === 'user')
    return [...(before?.role === 'assistant' ? [{ role: before.role, text: before.text }] : []), item]
  if (!call || !(call.tool.endsWith('premise_anchor') || isDocument(entry))) return []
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
