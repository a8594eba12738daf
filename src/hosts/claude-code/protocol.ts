import type { Locale } from '../../core/base/locale.js'
import type { Route } from '../../core/contract/route.js'
import type { ToolDefinition } from '../../core/contract/tools.js'
import type { ModMessage, ModResult } from '../../formats/messages/claude-code-mod.js'

/** Of so many conversations a process holds the history: those that it was last told of. */
export const MOST_HISTORIES = 16

/** What the mod asks of a hook's process, with the reply that each gets. */
export interface Operations {
  start: [object, { readonly tools: readonly ToolDefinition[]; readonly locale: Locale }]
  /** A request is about to go to the model. */
  step: [object, object]
  /** A turn begins. Gives what the model should be told first, such as a new anchor. */
  turn: [object, { readonly notices: readonly string[] }]
  summarizing: [object, { readonly note: string | undefined }]
  usage: [{ readonly usage: object }, object]
  /** `savedAt` is the file behind an oversized output, of which the result is the preview. */
  result: [{ readonly result: ModResult; readonly savedAt?: string | undefined }, { readonly text: string }]
  /**
   * `mended` has a new text for each result that was kept while its pointer's target was not, by the call's id.
   * `replaced` has the places in `after` of earlier notices, which must go.
   */
  compacted: [
    {
      readonly before: readonly ModMessage[]
      readonly after: readonly ModMessage[]
      readonly transcript?: string | undefined
    },
    {
      readonly notices: readonly string[]
      readonly replaced: readonly number[]
      readonly mended: readonly (readonly [string, string])[]
    },
  ]
  call: [{ readonly tool: string; readonly args: unknown }, { readonly text: string; readonly isError: boolean }]
  command: [{ readonly name: 'anchor' | 'density'; readonly line: string }, { readonly text: string }]
}

export type Operation = keyof Operations
export type Asked<Op extends Operation> = Operations[Op][0]
export type Answered<Op extends Operation> = Operations[Op][1]

/** The messages that the model sees: the first `keep` of those that the process was last told, and then `fresh`. */
export interface HistoryUpdate {
  readonly keep: number
  readonly fresh: readonly ModMessage[]
}

/** What every request says of its conversation. */
export interface Context {
  readonly v: 1
  /** Claude Code's own. */
  readonly version: string
  readonly workspace: string
  readonly session: string
  /** A subagent's id, and that of the subagent which started it. */
  readonly agent?: string | undefined
  readonly parentAgent?: string | undefined
  readonly canRecall: boolean
  readonly route?: Pick<Route, 'model' | 'contextWindow'> | undefined
  readonly history?: HistoryUpdate | undefined
  /** Why earlier requests got no reply, for the ledger. */
  readonly failures: readonly string[]
}

export type Reply<Op extends Operation> = Answered<Op> & { readonly problems: readonly string[] }
