import type { CacheTtl, Prices } from '../../base/cost.js'
import type { Attempt } from '../attempt.js'
import type { Route } from '../route.js'

/** Items that the model had seen were archived, and replaced or taken out. */
export interface HistoryEdited {
  /** The event's tag. */
  readonly type: 'history-edited'
  /** A `summary` stands for removed calls, until the next takes over. The others last. */
  readonly form: 'stub' | 'removal' | 'card' | 'summary'
  /** The strategy that planned it. */
  readonly strategy: string
  /** The keys of the items, in order. */
  readonly keys: readonly string[]
  /** Archive id of what they held. */
  readonly original: string
  /** Archive id of the text in their place, if there is one. */
  readonly text?: string
  /** For a stub, the result's tool. */
  readonly tool?: string
  /** The edit holds only while at least this many results follow it, so a rewind brings recent results back. */
  readonly keepLast: number
  /** Estimated tokens before. */
  readonly tokens: number
  /** Estimated tokens after. */
  readonly tokensAfter: number
  /** It is a copy of another session's event, and is counted there. */
  readonly inherited?: boolean
  /** Why, if the strategy said. */
  readonly reason?: string
}

/** A long argument of a call that the model had made was archived, and replaced by a stub. */
export interface ArgumentStubbed
  extends Pick<HistoryEdited, 'strategy' | 'original' | 'keepLast' | 'tokens' | 'tokensAfter' | 'reason'> {
  /** The event's tag. */
  readonly type: 'argument-stubbed'
  /** The key of the item that made the call. */
  readonly key: string
  /** The call's place among that item's calls, counted from 0. */
  readonly call: number
  /** The call's tool. */
  readonly tool: string
  /** The argument's name. */
  readonly field: string
  /** Archive id of the stub. */
  readonly text: string
  /** It is a copy of another session's event, and is counted there. */
  readonly inherited?: boolean
}

/** An edit would have been made, had writing been on. It has the sizes of the real event, and no text. */
export interface EditMeasured
  extends Pick<HistoryEdited, 'form' | 'strategy' | 'keys' | 'tool' | 'keepLast' | 'tokens' | 'tokensAfter'> {
  /** The event's tag. */
  readonly type: 'edit-measured'
  /** Which argument of the item's calls, if the edit is of one. */
  readonly argument?: Pick<ArgumentStubbed, 'call' | 'field'>
}

/** An edit no longer holds, and its items are in sight again. */
export interface EditUndone {
  /** The event's tag. */
  readonly type: 'edit-undone'
  /** The key of the edit's first item, or for an argument, that key with its call's place and its name. */
  readonly key: string
}

/** The edits and requests that follow are of another of the conversations that share the session. The first has the id 0. */
export interface ConversationEntered {
  /** The event's tag. */
  readonly type: 'conversation-entered'
  /** Its number in the session. */
  readonly id: number
  /** For a new one, the conversation whose edits it starts with. */
  readonly from?: number
  /** For a new one, how many requests its history has behind it. */
  readonly requests?: number
}

/** The estimated size of a request, in tokens. */
export interface RequestTokens {
  /** The messages as the host gave them. */
  readonly raw: number
  /** The messages as they went out. */
  readonly sent: number
  /** The tools that we added. */
  readonly schema: number
  /** The part of both `raw` and `sent` that is recalled text. */
  readonly recall: number
  /** The part of `sent` that is our notices. */
  readonly notice: number
  /** What of `raw`, less `recall`, would have missed the cache. */
  readonly rawUncached: number
  /** What of `sent` and `schema` missed the cache. */
  readonly sentUncached: number
  /** What rewrites and edits would have saved, had writing been on. */
  readonly wouldSave: number
  /** The size of the request had writing been on, the recall tool included, and what of it would have missed the cache. */
  readonly would?: { readonly sent: number; readonly uncached: number }
}

/** A request went to the model. */
export interface RequestSent {
  /** The event's tag. */
  readonly type: 'request-sent'
  /** Where it went. */
  readonly route: Route
  /** The prices in force. */
  readonly prices: Prices
  /** Its size. */
  readonly tokens: RequestTokens
  /** Tokens that each strategy took off it. */
  readonly savedBy: Readonly<Record<string, number>>
  /** It only carries the answer to a recall, so without us it would not have been made. */
  readonly forRecall: boolean
  /** Item counts, longest first, each with the digest of that many items. They show what the next request shares. */
  readonly checkpoints: readonly (readonly [number, string])[]
  /** The history strategies that failed. */
  readonly attempts: readonly Attempt[]
  /** The causes of all that was off in it, such as `signed-thinking`. The first release did not record them. */
  readonly off?: readonly string[]
}

/** A provider's own count for one request. */
export interface Usage {
  /** All input tokens, cached ones included. */
  readonly input: number
  /** Input tokens that were read from the cache. */
  readonly cacheRead: number
  /** Input tokens that were written to the cache. */
  readonly cacheWrite: number
  /** Output tokens. */
  readonly output: number
}

/** The provider reported the usage of a request: the last, unless it names another. */
export interface UsageReported extends Usage {
  /** The event's tag. */
  readonly type: 'usage-reported'
  /** The lifetime of what was written to the cache, if the provider says. */
  readonly cacheTtl?: CacheTtl
  /** The digest of the request's first checkpoint, if another request has gone out since. */
  readonly request?: string
  /** A digest of what sets the reply apart from any other, by which a history that holds it finds this request. */
  readonly answer?: string
  /** The size of the context, where `input` sums several passes of the model over it. */
  readonly context?: number
  /** The part of the request's figures that is void, since the provider took it out before the model read it, or would have. */
  readonly unread?: Pick<RequestSent, 'tokens' | 'prices' | 'forRecall'>
}

export type UsageReport = Omit<UsageReported, 'type'>

/** A strategy asked the model something. */
export interface ModelAsked {
  /** The event's tag. */
  readonly type: 'model-asked'
  /** SHA-256 of the question. */
  readonly digest: string
  /** Archive id of the reply, if one came whole. */
  readonly reply?: string
  /** Why none did. */
  readonly failure?: string
  /** Input and output tokens, as reported or else estimated. */
  readonly tokens: number
}

/** What happens to a session's history. */
export type HistoryEvent =
  | HistoryEdited
  | ArgumentStubbed
  | EditMeasured
  | EditUndone
  | ConversationEntered
  | RequestSent
  | UsageReported
  | ModelAsked

/** Names one argument of one item's calls. */
export function argumentKey({ key, call, field }: Pick<ArgumentStubbed, 'key' | 'call' | 'field'>): string {
  return `${key}/${call}/${field}`
}
