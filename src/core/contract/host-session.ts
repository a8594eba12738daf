import type { Locale } from '../base/locale.js'
import type { RequestSent, UsageReport } from './events/history.js'
import type { HistoryDiverged } from './events/kin.js'
import type { Item } from './item.js'
import type { SessionSnapshot } from './ledger.js'
import type { Compressed, ToolResult } from './result.js'
import type { Route } from './route.js'
import type { Model } from './services.js'
import type { Origin } from './status.js'
import type { Proposal } from './strategies/proposal.js'
import type { HostTools, ToolDefinition } from './tools.js'
import type { Guarded } from './warnings.js'

/** What a host lets us do. */
export interface Abilities {
  /** The model can be given `density_recall`. If not, only lossless rewrites happen. */
  readonly recall: boolean
  /** What a request may change: `nothing`, the results that are `new` in it, or `all` of the history. */
  readonly edit: 'nothing' | 'new' | 'all'
  /** The host writes our changes into its own history, and takes warnings through `notices`. */
  readonly keepChanges: boolean
  /** When the host settles its list of tools. */
  readonly listTools: 'each-request' | 'a-step-ahead' | 'once'
  /** `inferred` ones are told from how requests follow each other. `unseen` ones cannot be told at all. */
  readonly compactions: 'reported' | 'inferred' | 'unseen'
}

export interface SessionSetup {
  readonly origin?: Origin | undefined
  /** The session that this one was forked from or is a subagent of. */
  readonly parent?: string | undefined
  /** What stands in the user's role was written by another agent. */
  readonly isSubagent?: boolean | undefined
  /** The host's own model, for as long as the policy names none. */
  readonly model?: Model | undefined
  /** Something that the user wrote, from which `locale: auto` takes the language. */
  readonly userText?: string | undefined
  /** The credential that it belongs to, with which its id starts. Its stored anchor list counts beside the files. */
  readonly owner?: string | undefined
  /** Where the host differs from one that can do everything. */
  readonly can?: Partial<Abilities>
}

/** What the host would show in place of an oversized result. It goes out unless a rewrite fits `mostChars`. */
export interface Cut {
  readonly text: string
  readonly mostChars: number
}

/** What holds for one request only. */
export interface RequestFacts {
  /** Signed reasoning binds what was sent before it: `now` if the history holds some, `later` if it may come to. */
  readonly prefixBound?: 'now' | 'later' | undefined
  /** `false` if the recall tool is missing from a list that is settled already. */
  readonly hasRecall?: boolean
  /** One of the request's tools changes files by line number. */
  readonly editsByLine?: boolean
  /** No request follows: only bring the history in line with the decisions. */
  readonly restoreOnly?: boolean
  /** The history's last answer, by the digest that its usage was reported with. */
  readonly answer?: string | undefined
  /** It is no step of the conversation: the provider is to `count` its tokens, or to make a `compaction` of it. */
  readonly aside?: 'count' | 'compaction' | undefined
  /** The provider takes earlier results out of the model's sight, so no new pointer may stand on one. */
  readonly serverHides?: boolean
}

/** How the item at `index` goes out differently from how it came in. */
export interface Change {
  readonly index: number
  /** Its new text, and what kind of text that is. */
  readonly text?: string
  readonly kind?: Proposal['kind'] | 'stub'
  readonly removed?: true
  /** The arguments of each of its calls, if any of them holds a stub. */
  readonly calls?: readonly string[]
  /** A card or a summary, which goes before it in the assistant's role. */
  readonly before?: string
  /** Warnings, which follow it in the user's role. */
  readonly after?: readonly string[]
}

export interface RequestAccount {
  readonly sent: RequestSent
  /** So many items from the start go out exactly as in this process's last request. */
  readonly unchanged: number
  /** The history was edited for this request. */
  readonly edited: boolean
  /** What strategies spent on the model for this request. */
  readonly modelTokens: number
  /** Why signed reasoning in this session may be bound to other bytes than those that go out, if it may. */
  readonly divergence?: HistoryDiverged['cause'] | undefined
  /** The share of `sent` that the items at these indexes have: some of the history as it came, and some as it goes out. */
  shareOf(raw: readonly number[], sent: readonly number[]): NonNullable<UsageReport['unread']>
}

export interface PreparedRequest {
  /** In the order of the items. */
  readonly changes: readonly Change[]
  /** The tools that the request needs of us. */
  readonly tools: readonly ToolDefinition[]
  readonly locale: Locale
  /** Absent if a fault left the request as it came. `changes` then says nothing of earlier decisions either. */
  readonly account?: RequestAccount
}

/** A compaction by the host. */
export interface Compaction {
  readonly hidden: readonly Item[]
  /** The items that the model still sees. */
  readonly kept: readonly Item[]
  /** So many of `kept` come before the hidden items. The others follow them. Absent if that is not known. */
  readonly head?: number
  readonly summary: string
  /** The host's own name for the range, such as `seq 12-40`. */
  readonly label?: string | undefined
}

export interface CommandAnswer {
  readonly ok: boolean
  readonly text: string
}

/** One conversation, as every host drives it. It shields the host: on a fault it reports, and returns what it was given. */
export interface HostSession extends HostTools {
  readonly id: string
  /** A tool result is about to reach the model. */
  result(result: ToolResult, cut?: Cut): Promise<Compressed>
  /** A call is about to run. Gives what to answer instead, if it would write one of the session's stubs to a file. */
  refusalOf(call: Pick<ToolResult, 'tool' | 'args'>): Promise<string | undefined>
  /** A request is about to go out. `items` are the whole history, with its original results. */
  request(items: readonly Item[], route: Route, now?: RequestFacts): Promise<PreparedRequest>
  compacted(compaction: Compaction): Promise<Guarded>
  /** Whether a compaction with this summary has been reported, by any process. */
  knowsSummary(summary: string): Promise<boolean>
  /** Takes the warnings that wait, for a host that keeps our changes. */
  notices(): Promise<string[]>
  /** Whether a notice that such a host took has been replaced since: at once, from the last known state. */
  isReplaced(notice: string): boolean
  /** What to add to the host's request for a summary, if anything. */
  summaryNote(): Promise<string | undefined>
  /** The original of a result that this session or its parent rewrote to exactly `shown`, or else `shown`. */
  originalOf(shown: string, callId: string): Promise<string>
  usage(usage: UsageReport): Promise<void>
  /** The tools that the model should have by now: at once, from the last known state. `inSight` is what it can read. */
  tools(inSight?: () => readonly Item[]): ToolDefinition[]
  /** Takes in what is stored, so that the last known state is the present one. */
  catchUp(): Promise<void>
  /** `/anchor` or `/density`, as a person types it. */
  command(name: 'anchor' | 'density', line: string): Promise<CommandAnswer>
  /** It rejects if the store cannot be read. */
  snapshot(): Promise<SessionSnapshot>
}
