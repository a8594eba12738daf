import type { PriceSetting, Prices } from '../base/cost.js'
import { hasExpired, pricesFor } from '../base/cost.js'
import type { ConversationEntered, RequestSent } from '../contract/events/history.js'
import type { Abilities, RequestFacts } from '../contract/host-session.js'
import type { Route } from '../contract/route.js'
import type { Known } from '../conversation/known.js'
import type { Edits, Tip } from '../state/conversations.js'
import { editsOf, headOf, nextConversation } from '../state/conversations.js'
import type { SessionState } from '../state/session-state.js'
import { sharedItems } from './checkpoints.js'

/** One step seldom adds more to a history. */
const MOST_NEW_ITEMS = 16

type Request = RequestFacts & { readonly route: Route; readonly can: Abilities }

/** Where a request stands among the conversations that share its session. */
export interface Lineage {
  /** Nothing if it is of the conversation that spoke last. */
  readonly entered: ConversationEntered | undefined
  /** How many requests its conversation has made before it. */
  readonly requests: number
  /** Its history was sent before, and can go out as it did then. */
  readonly isRetry: boolean
  /** It goes on from a request before the last, so what it lacks of the last is no loss. */
  readonly resumes: boolean
  /** The earlier request that its history starts with, if there is one. */
  readonly continues: RequestSent | undefined
  /** The first item that it shares with its conversation's last request and that no longer goes out as it did, or infinity. */
  readonly firstOutdated: number
  /** So many items from the start would be in the provider's cache without us. */
  readonly cachedRaw: number
  /** So many are in it as they now go out, behind tools of ours of so many tokens. */
  readonly cached: number
  readonly cachedSchema: number | undefined
}

interface Match {
  readonly tip: Tip
  readonly shared: number
}

/** What the request says of its cache's lifetime counts before what the provider last reported. */
export function pricesAt(route: Route, setting: PriceSetting, { cacheTtl }: SessionState): Prices {
  return pricesFor(setting, { cacheTtl, ...route })
}

/** A request continues the longest history of its model that it starts with. Any other opens a conversation. */
export function lineageOf(
  known: readonly Known[],
  { route, can, restoreOnly }: Request,
  state: SessionState,
  setting: PriceSetting,
  now: number,
): Lineage {
  // A host that keeps our changes has one history.
  const tips = can.keepChanges ? state.tips.slice(-1) : state.tips
  const matches = tips.map((tip): Match => ({ tip, shared: sharedItems(known, tip) }))
  const isOwnModel = ({ tip }: Match): boolean => tip.sent.route.model === route.model
  const isWhole = ({ tip, shared }: Match): boolean => shared === headOf(tip.sent)[0]
  const last = matches.at(-1)
  const close = matches.filter(match => match === last || isClose(match, known))
  const most = longest(close)?.shared
  const closest = close.filter(({ shared }) => shared === most)
  const continued = closest.findLast(match => isWhole(match) && isOwnModel(match))
  const source = continued ?? closest.findLast(isWhole) ?? closest.at(-1)
  const warm = matches
    .filter(isOwnModel)
    .filter(({ tip: { sent } }) => !hasExpired(pricesAt(sent.route, setting, state), now - sent.at))
  const edits = editsOf(state, source?.tip.id ?? state.speaking.id)
  const asSent = (match: Match): Match => ({ ...match, shared: unchangedItems(known, match, edits, state) })
  const cached = longest(
    [...new Set([longest(warm), warm.find(match => match === source)])].flatMap(match => (match ? asSent(match) : [])),
  )
  const isRepeat = source !== undefined && isWhole(source) && source.shared === known.length
  const requests = !source
    ? 0
    : isWhole(source)
      ? source.tip.requests - Number(isRepeat)
      : requestsBehind(known, source.tip)
  const entered =
    source && (continued ? { id: source.tip.id } : { id: nextConversation(state), from: source.tip.id, requests })
  const unchanged = source ? asSent(source).shared : 0
  return {
    entered:
      entered && entered.id !== state.speaking.id && !restoreOnly
        ? { type: 'conversation-entered', ...entered }
        : undefined,
    requests,
    isRetry: isRepeat && unchanged === known.length,
    resumes: source !== last && source !== undefined && isWhole(source),
    continues: source && isWhole(source) ? source.tip.sent : undefined,
    firstOutdated: source && unchanged < source.shared ? unchanged : Infinity,
    cachedRaw: longest(warm)?.shared ?? 0,
    cached: cached?.shared ?? 0,
    cachedSchema: cached?.tip.sent.tokens.schema,
  }
}

/** A history that shares only its start with an earlier conversation is more likely the last one, edited by its host. */
function isClose({ tip, shared }: Match, known: readonly Known[]): boolean {
  return shared * 2 >= headOf(tip.sent)[0] && known.length - shared <= Math.max(shared, MOST_NEW_ITEMS)
}

/** Of equals, the newest. */
function longest(matches: readonly Match[]): Match | undefined {
  return matches.reduce<Match | undefined>((best, next) => (best && best.shared > next.shared ? best : next), undefined)
}

/** For a history that branches off: each answer in it took a request. A compaction takes the answers, not the age. */
function requestsBehind(known: readonly Known[], { requests, wasCompacted }: Tip): number {
  return wasCompacted ? requests : Math.min(requests, known.filter(({ item }) => item.role === 'assistant').length)
}

/** How many of the shared items go out under `ours` as they did in that request. */
function unchangedItems(known: readonly Known[], { tip, shared }: Match, ours: Edits, state: SessionState): number {
  const theirs = editsOf(state, tip.id)
  if (theirs.edits === ours.edits && tip.changed.size === 0) return shared
  const summaries = theirs.summary === ours.summary ? [] : [theirs.summary?.keys[0], ours.summary?.keys[0]]
  const differs = ({ key }: Known): boolean =>
    tip.changed.has(key) ||
    summaries.includes(key) ||
    theirs.edits.get(key) !== ours.edits.get(key) ||
    theirs.stubbedArguments.get(key) !== ours.stubbedArguments.get(key)
  const first = known.slice(0, shared).findIndex(differs)
  return first === -1 ? shared : first
}
