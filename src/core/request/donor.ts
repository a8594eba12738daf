import type { RequestSent } from '../contract/events/history.js'
import type { SessionEvent } from '../contract/events/session.js'
import type { EventStore } from '../contract/services.js'
import type { Known } from '../conversation/known.js'
import { headOf } from '../state/conversations.js'
import type { SessionState } from '../state/session-state.js'
import { rootsOf } from './roots.js'

/** Of the sessions that share a root, so many are read: the caller's own first, and then the most recent. */
const MOST_SESSIONS = 64

export interface Seeker {
  readonly session: string
  readonly owner: string
  /** The digest of the history's last answer, where signed reasoning binds it to the request that got it. */
  readonly answer: string | undefined
}

/** A session, as it was when it sent the start of a history. */
export interface Donor {
  readonly session: string
  /** Its log, up to and with that request. */
  readonly events: readonly SessionEvent[]
  readonly sent: RequestSent & { readonly at: number }
  /** It belongs to another credential. */
  readonly isForeign: boolean
  /** It is the request that got the history's last answer, or a later one, as far as can be told. */
  readonly isSure: boolean
}

interface Match extends Omit<Donor, 'isSure'> {
  readonly count: number
  /** The very answer is on record as its reply. */
  readonly gotAnswer: boolean
}

/** How many items a request had, if the history starts with all of them. Otherwise 0. */
export function startOf(known: readonly Known[], sent: RequestSent | undefined): number {
  const [count, chain] = sent ? headOf(sent) : [0, '']
  return known[count - 1]?.chain === chain ? count : 0
}

/**
 * Whose decisions a history should go out with, unless it simply goes on from this session's. That is the request that
 * got its last answer, since one history may have been sent in two ways. Failing a record of that, it is another
 * session's longest request that the history starts with.
 */
export async function findDonor(
  seeker: Seeker,
  known: readonly Known[],
  state: SessionState,
  store: EventStore,
): Promise<Donor | undefined> {
  const { opening, exchange, firstAsked, lastAsked } = rootsOf(known)
  const own = Math.max(0, ...state.tips.map(({ sent }) => startOf(known, sent)))
  const last = startOf(known, state.lastRequest)
  const goesOn =
    seeker.answer === undefined
      ? own >= lastAsked
      : last > lastAsked || (last === lastAsked && seeker.answer === state.lastAnswer)
  if (goesOn) return undefined

  const roots = [exchange ?? [], (firstAsked === lastAsked && opening) || []].flat()
  const isForeign = (id: string): boolean => !id.startsWith(`${seeker.owner}-`)
  const others = [...new Set((await Promise.all(roots.map(root => sessionsRooted(store, root)))).flat())]
    .filter(id => id !== seeker.session)
    .sort((a, b) => Number(isForeign(a)) - Number(isForeign(b)))
  if (others.length === 0 && seeker.answer === undefined) return undefined
  const matches: Match[] = []
  for (const session of [seeker.session, ...others.slice(0, MOST_SESSIONS)]) {
    const match = matchIn((await store.read(session, 0)).events, known, seeker.answer)
    const found = match && { ...match, session, isForeign: isForeign(session) }
    if (found?.gotAnswer && found.count >= lastAsked) return { ...found, isSure: true }
    if (found) matches.push(found)
  }
  const [best] = matches.toSorted((a, b) => precedence(b, a, firstAsked))
  const sentItself = matches.find(({ session }) => session === seeker.session)?.count ?? 0
  if (!best || best.count <= Math.max(own, sentItself)) return undefined

  // A session that has gone on by itself has nothing to learn from its own ancestors.
  const isNews =
    best.sent.at > (state.lastRequest?.at ?? 0) ||
    known.slice(0, best.count).some(({ key, result }) => result && !state.decisions.has(key))
  return isNews ? { ...best, isSure: best.count >= lastAsked && best.count > firstAsked } : undefined
}

function matchIn(
  events: readonly SessionEvent[],
  known: readonly Known[],
  answer: string | undefined,
): Omit<Match, 'session' | 'isForeign'> | undefined {
  const counts = events.map(event => (event.type === 'request-sent' ? startOf(known, event) : 0))
  const requestOf = (replyAt: number, head: string | undefined): number =>
    events.findLastIndex(
      (event, at) => at < replyAt && event.type === 'request-sent' && (!head || head === headOf(event)[1]),
    )
  const asked = events
    .flatMap((event, at) =>
      event.type === 'usage-reported' && answer && event.answer === answer ? requestOf(at, event.request) : [],
    )
    .findLast(at => counts[at])
  const end = asked ?? counts.lastIndexOf(counts.reduce((most, count) => Math.max(most, count), 0))
  const [sent, count = 0] = [events[end], counts[end]]
  if (sent?.type !== 'request-sent' || count === 0) return undefined
  return { events: events.slice(0, end + 1), sent, count, gotAnswer: asked !== undefined }
}

/** Of two that sent the same, the first did so for real and the second repeated it. But a bare opening recurs by chance. */
function precedence(a: Match, b: Match, firstAsked: number): number {
  return (
    a.count - b.count ||
    Number(b.isForeign) - Number(a.isForeign) ||
    (a.count > firstAsked ? b.sent.at - a.sent.at : a.sent.at - b.sent.at)
  )
}

export async function sessionsRooted(store: EventStore, root: string): Promise<string[]> {
  if (store.rooted) return store.rooted(root)
  const found: string[] = []
  for (const session of await store.sessions()) {
    const { events } = await store.read(session, 0)
    if (events.some(event => event.type === 'history-rooted' && event.root === root)) found.push(session)
  }
  return found
}
