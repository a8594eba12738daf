import { textsCitedBy } from '../contract/events/cited.js'
import type { HistoryAdopted } from '../contract/events/kin.js'
import type { EventBody, SessionEvent } from '../contract/events/session.js'
import type { EventStore } from '../contract/services.js'
import type { Known } from '../conversation/known.js'
import { isLossy } from '../entry/decide.js'
import { anchorDigest } from '../premises/guard.js'
import { summaryDigest } from '../premises/passages.js'
import { headOf, nextConversation } from '../state/conversations.js'
import type { SessionState } from '../state/session-state.js'
import { emptyState, evolve } from '../state/session-state.js'
import { findDonor } from './donor.js'
import type { Adoption, HostRequest } from './frame.js'
import { shareable } from './shareable.js'

/** What makes one item go out as it did, or a notice after it. It is taken whole or not at all. */
interface Part {
  readonly key: string
  /** The donor's events that cite its texts. */
  readonly sources: readonly EventBody[]
  readonly isLossy: boolean
  /** The session would send the same. */
  readonly isHeld: boolean
  readonly events: readonly EventBody[]
}

/**
 * A fork, a new key or another list of tools opens a new session for an old history. It takes over what the session
 * that sent the history had decided by then, since the provider has cached those bytes, and may have signed them.
 * So does a session that returns to a signed history which it has since sent otherwise.
 */
export async function adopt(
  { session, owner, manual, can, answer, prefixBound }: HostRequest,
  known: readonly Known[],
  state: SessionState,
  withLossy: boolean,
  store: EventStore,
): Promise<Adoption | undefined> {
  if (owner === undefined || can.edit !== 'all') return undefined
  const donor = await findDonor(
    { session, owner, answer: prefixBound === 'now' ? answer : undefined },
    known,
    state,
    store,
  )
  if (!donor) return undefined
  const theirs = donor.events.reduce(evolve, emptyState())
  const shared = known.slice(0, headOf(donor.sent)[0])
  const keys = new Set(shared.map(({ key }) => key))
  const parts = [...decisionsOf(theirs, keys, state), ...noticesOf(theirs, keys, donor.events, state)]
  const strays = [...state.warnings.keys()].filter(id => placeOf(id, state, keys) && !placeOf(id, theirs, keys))
  if (donor.session === session && strays.length === 0 && parts.every(({ isHeld }) => isHeld)) return undefined

  const open = shareable(donor.events, known, new Set((await manual()).map(anchorDigest)))
  const isOpen = ({ sources }: Part): boolean => sources.every(event => open.has(event))
  const withheld = parts.filter(part => donor.isForeign && !isOpen(part))
  const left = new Set([...withheld, ...parts.filter(part => part.isLossy && !withLossy)])
  const taken = parts.filter(part => !left.has(part))
  const book = donor.events.findLast(event => event.type === 'words-carried')
  const words = book && (!donor.isForeign || open.has(book)) ? [book] : []
  const adopted: HistoryAdopted = {
    type: 'history-adopted',
    id: nextConversation(state),
    requests: theirs.tips.at(-1)?.requests ?? 0,
    sent: { ...donor.sent, attempts: [] },
    changed: [...new Set([...left].map(({ key }) => key))],
    summaries: shared.flatMap(({ item }) => (item.summary === undefined ? [] : summaryDigest(item.summary))),
    ...(!(taken.every(isOpen) && words.every(event => open.has(event))) && { isPrivate: true }),
  }
  // The session's own notices are of another history, but for those that follow what the two share.
  const later = new Set(known.slice(shared.length).map(({ key }) => key))
  const replaces = donor.isForeign ? [] : [...state.warnings.keys()].filter(id => !placeOf(id, state, later))
  const events: EventBody[] = [
    adopted,
    ...(theirs.locale && !state.locale ? [{ type: 'locale-chosen', locale: theirs.locale } as const] : []),
    ...(replaces.length > 0 ? [{ type: 'notice-written', anchors: [], replaces, isWhole: true } as const] : []),
    ...words,
    ...taken.flatMap(part => part.events),
  ]
  const doubt = withheld.length > 0 ? 'withheld' : (theirs.divergence ?? (donor.isSure ? undefined : 'unknown'))
  return { events, doubt }
}

/** A copy that no ledger counts again, and that blames no strategy. */
function inherited<Event extends EventBody>(event: Event): Event {
  return { ...event, inherited: true, ...('attempts' in event && { attempts: [] }) }
}

function decisionsOf(theirs: SessionState, keys: ReadonlySet<string>, ours: SessionState): Part[] {
  const live = [...keys].filter(key => !ours.erased.has(key))
  const isAmong = (event: EventBody, held: readonly (EventBody | undefined)[] = []): boolean =>
    held.some(other => other && String(textsCitedBy(other)) === String(textsCitedBy(event)))
  const results = live.flatMap((key): Part | [] => {
    const decision = theirs.decisions.get(key)
    if (!decision) return []
    const isHeld = isAmong(decision, [ours.decisions.get(key)])
    return { key, sources: [decision], isLossy: isLossy(decision), isHeld, events: isHeld ? [] : [inherited(decision)] }
  })
  // Edits belong to a conversation, so the new one needs its own.
  const edit = (key: string, event: EventBody, held: Parameters<typeof isAmong>[1]): Part => ({
    key,
    sources: [event],
    isLossy: true,
    isHeld: isAmong(event, held),
    events: [inherited(event)],
  })
  const spans = [...live.flatMap(key => theirs.edits.get(key) ?? []), theirs.summary ?? []]
    .flat()
    .filter(event => event.keys.every(key => keys.has(key)))
    .map(event => edit(event.keys[0] as string, event, [ours.edits.get(event.keys[0] as string), ours.summary]))
  const stubs = live
    .flatMap(key => theirs.stubbedArguments.get(key) ?? [])
    .map(event => edit(event.key, event, ours.stubbedArguments.get(event.key)))
  return [...results, ...spans, ...stubs]
}

/** The key of the item that a notice follows, if that is one of `keys`. */
function placeOf(id: string, { warnings, carried }: SessionState, keys: ReadonlySet<string>): string | undefined {
  const places = warnings.has(id) ? [...(carried.places.get(id) ?? []), warnings.get(id)] : []
  return places.find(key => key !== undefined && keys.has(key))
}

function noticesOf(
  theirs: SessionState,
  keys: ReadonlySet<string>,
  log: readonly SessionEvent[],
  ours: SessionState,
): Part[] {
  return [...theirs.warnings.keys()].flatMap(text => {
    const after = placeOf(text, theirs, keys)
    const checked = log.findLast(event => event.type === 'premises-checked' && event.warning?.text === text)
    const written = log.findLast(event => event.type === 'notice-written' && event.text === text)
    if (after === undefined || !(checked ?? written)) return []
    const events: EventBody[] = [
      ...(checked ? [inherited(checked)] : []),
      // It replaces itself, which forgets where else it has stood.
      ...(written?.type === 'notice-written' ? [{ ...written, replaces: [text] }] : []),
      inherited({ type: 'warning-placed', text, after }),
    ]
    const sources = [checked ?? [], written ?? []].flat()
    return { key: after, sources, isLossy: false, isHeld: placeOf(text, ours, keys) === after, events }
  })
}
