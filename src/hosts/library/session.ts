import { InputError } from '../../core/base/errors.js'
import { LIMITS } from '../../core/base/limits.js'
import type { Engine } from '../../core/contract/engine.js'
import type { SessionSnapshot } from '../../core/contract/ledger.js'
import type { Compressed, ToolResult } from '../../core/contract/result.js'
import type { AnchorAnswer, RecallAnswer, RecallRequest } from '../../core/contract/tools.js'
import type { Guarded } from '../../core/contract/warnings.js'
import type { CompactionReport } from '../../formats/messages/compaction.js'
import { readCompaction } from '../../formats/messages/compaction.js'
import type { Prepared, PrepareOptions } from '../../formats/messages/prepare.js'
import { checkMessages, formatNamed, prepareWith, routeOf } from '../../formats/messages/prepare.js'
import { readUsage } from '../../formats/messages/usage.js'
import { fetchThrough } from './fetch.js'

/** What a guard needs to know about a conversation. */
export interface SessionOptions {
  /** Whether the model can call `density_recall`. If not, only lossless rewrites happen. `true` if absent. */
  readonly canRecall?: boolean
  /** The session that this one was forked from or is a subagent of. Each may recall the other's markers. */
  readonly parent?: string
  /** Something that the user wrote, from which `locale: auto` takes the language. */
  readonly userText?: string
}

/** One conversation. No fault of a strategy, sink or store makes a method reject: the original text stands instead. */
export interface Session {
  /** The id under which its events are stored. */
  readonly id: string
  /** Returns the text to give the model for a tool result. */
  compress(result: ToolResult): Promise<Compressed>
  /**
   * Returns the messages to send, and the tools to add, for a history in one of four formats.
   * Pass the whole history with its original results each time; it is not changed.
   *
   * @throws {@link InputError} if the messages are not in the stated format.
   */
  prepare<Message>(messages: readonly Message[], options: PrepareOptions): Promise<Prepared<Message>>
  /**
   * Returns a `fetch` for any SDK. It prepares the requests of Chat Completions, Messages and Responses, records their
   * usage, and hands all to `inner`. A request that does not declare the recall tool gets lossless rewrites only.
   */
  fetch(inner?: typeof fetch, limits?: Pick<PrepareOptions, 'contextWindow' | 'trigger'>): typeof fetch
  /** Ask before you run a call. If it would write one of our stubs to a file, answer it with this text instead. */
  refusalOf(call: { readonly tool: string; readonly args: unknown }): Promise<string | undefined>
  /** Records the `usage` of a provider's reply, in its own shape, for the ledger and for judging pressure. */
  reportUsage(usage: unknown): Promise<void>
  /** What the session has saved so far. It rejects if the store cannot be read. */
  snapshot(): Promise<SessionSnapshot>
  /** Answers a call of `density_recall`. Pass the model's arguments as they are: they are checked here. */
  recall(request: RecallRequest): Promise<RecallAnswer>
  /**
   * Reports a compaction, so that no later result points to what it removed. With `report`, it also finds the premises
   * that the summary lost. `prepare` then puts the warning into the next request.
   */
  compacted(report?: CompactionReport): Promise<Guarded>
  /** Answers a call of `premise_anchor`, on the workspace's list. */
  anchor(request: { action: 'list' | 'add' | 'remove'; content?: string }): Promise<AnchorAnswer>
}

export function openSession(
  engine: Engine,
  id: string,
  { canRecall = true, parent, userText }: SessionOptions,
): Session {
  if (typeof id !== 'string' || id === '' || id.length > LIMITS.sessionIdChars)
    throw new InputError(`a session id must be text, of 1 to ${LIMITS.sessionIdChars} characters`)
  const setup = { parent, userText, can: { recall: Boolean(canRecall) } }
  const session = engine.session(id, setup)
  return {
    id,
    async compress(result: ToolResult): Promise<Compressed> {
      if (typeof result?.text !== 'string') throw new InputError('a tool result needs its "text" as a string')
      return session.result(result)
    },
    async prepare<Message>(given: readonly Message[], options: PrepareOptions): Promise<Prepared<Message>> {
      const format = formatNamed(options?.format)
      const messages = checkMessages(given, format, options.format)
      return (await prepareWith(format, session, messages, routeOf(options))) as Prepared<Message>
    },
    async reportUsage(given: unknown): Promise<void> {
      const usage = readUsage(given)
      if (usage) await session.usage(usage)
    },
    fetch(inner = globalThis.fetch, limits = {}): typeof fetch {
      if (typeof inner !== 'function')
        throw new InputError('give an SDK `session.fetch()`, with the brackets; its argument is the fetch to call')
      return fetchThrough(engine, id, setup, inner, routeOf({ ...limits, format: '' }))
    },
    refusalOf: call => session.refusalOf(call),
    snapshot: () => session.snapshot(),
    recall: request => session.recall(request),
    compacted: async (report = { format: 'chat', hidden: [], summary: '' }) =>
      session.compacted(readCompaction(report)),
    anchor: request => session.anchor(request),
  }
}
