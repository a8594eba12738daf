import { digestOf } from '../base/text.js'
import type { EventBody, SessionEvent } from '../contract/events/session.js'
import { NOTICE_OPENING } from '../contract/warnings.js'
import type { Known } from '../conversation/known.js'
import type { Runtime } from '../state/runtime.js'
import type { SessionState } from '../state/session-state.js'
import { emptyState, evolve } from '../state/session-state.js'
import { holdsSummaryOf, readBook } from './book.js'

/** What a session carried between two compactions. */
type Era = Pick<SessionState, 'carried' | 'warnings'>

/**
 * The events with which a new session takes over the words and notices that its parent had where it was forked.
 * A subagent shares no history with its parent, and gets none. `hostKeeps`: notices stand in the host's own history.
 */
export async function inheritedWords(
  { parent, lastRequest, carried }: SessionState,
  known: readonly Known[],
  hostKeeps: boolean,
  { store, archive }: Pick<Runtime, 'store' | 'archive'>,
): Promise<EventBody[]> {
  if (parent === undefined || lastRequest || carried.words !== undefined) return []
  const keys = new Set(known.map(({ key }) => key))
  const ours = known.flatMap(({ item }) => (NOTICE_OPENING.test(item.text) ? digestOf(item.text) : []))
  const isShown = (id: string): boolean => ours.some(digest => digest.startsWith(id))
  const eras = erasOf((await store.read(parent, 0)).events).reverse()
  const books = await Promise.all(eras.map(({ carried: { words } }) => words && readBook(archive, words)))
  const hasSummary = (nth: number): boolean => {
    const book = books[nth]
    return Boolean(book && known.some(({ item }) => item.role !== 'tool' && holdsSummaryOf(book, item.text)))
  }
  const hasNotice = ({ carried: { notices }, warnings }: Era): boolean =>
    [...notices].some(isShown) || [...warnings.values()].some(after => keys.has(after ?? ''))
  // Summaries of one session often start alike, and messages such as "Go on" recur, so both signs together come first.
  const era =
    eras.find((each, nth) => hasSummary(nth) && hasNotice(each)) ??
    eras.find((_, nth) => hasSummary(nth)) ??
    eras.find((each, nth) => hasNotice(each) && !(books[nth] || undefined)?.summary)
  if (!era) return []

  const { words, notices, anchors, isStale } = era.carried
  const events: EventBody[] = words === undefined ? [] : [{ type: 'words-carried', words, ...(isStale && { isStale }) }]
  const texts = [...new Set([...notices, ...era.warnings.keys()])].filter(
    id => notices.has(id) || keys.has(era.warnings.get(id) ?? ''),
  )
  for (const text of texts.length > 0 ? texts : [undefined]) {
    events.push({
      type: 'notice-written',
      ...(text && { text }),
      anchors: [...anchors],
      replaces: [],
      isWhole: !isStale,
    })
    const after = text && era.warnings.get(text)
    if (text && (hostKeeps ? isShown(text) : after && keys.has(after)))
      events.push({ type: 'warning-placed', text, ...(!hostKeeps && after && { after }) })
  }
  return events
}

function erasOf(events: readonly SessionEvent[]): Era[] {
  const state = emptyState()
  const now = (): Era => structuredClone({ carried: state.carried, warnings: state.warnings })
  const eras: Era[] = []
  for (const event of events) {
    if (event.type === 'compacted') eras.push(now())
    evolve(state, event)
  }
  return [...eras, now()]
}
