import { randomUUID } from 'node:crypto'
import { InputError } from '../../core/base/errors.js'
import { LIMITS } from '../../core/base/limits.js'
import type { SessionSnapshot } from '../../core/contract/ledger.js'
import type { Compressed, ToolResult } from '../../core/contract/result.js'
import type { AnchorAnswer, RecallAnswer, RecallRequest } from '../../core/contract/tools.js'
import type { Guarded } from '../../core/contract/warnings.js'
import type { Engine } from '../../core/engine.js'
import { resultArrived } from '../../core/entry/result-arrived.js'
import { keyed } from '../../core/entry/tool-result.js'
import { recallAsked } from '../../core/recall/recall-asked.js'
import { snapshotOf } from '../../core/state/ledger/snapshot.js'
import { record } from '../../core/state/record.js'
import { localeAsked } from '../../core/state/session-locale.js'
import { type CompactionReport, submitCompaction } from '../../formats/messages/compaction.js'
import { type Prepared, type PrepareOptions, prepareMessages } from '../../formats/messages/prepare.js'
import { usageEvents } from '../../formats/messages/usage.js'
import { editAnchors } from '../anchors/tool.js'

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
   * Returns the messages to send, and the tools to add, for a history in Chat Completions or Anthropic Messages shape.
   * Pass the whole history with its original results each time; it is not changed.
   *
   * @throws {@link InputError} if the messages are not in the stated format.
   */
  prepare<Message>(messages: readonly Message[], options: PrepareOptions): Promise<Prepared<Message>>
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

export function openSession(engine: Engine, id: string, options: SessionOptions): Session {
  const { pipeline, runtime } = engine
  if (typeof id !== 'string' || id === '' || id.length > LIMITS.sessionIdChars)
    throw new InputError(`a session id must be text, of 1 to ${LIMITS.sessionIdChars} characters`)
  const { canRecall = true, parent, userText } = options
  const linked =
    parent === undefined
      ? undefined
      : Promise.all([
          pipeline.submit(
            id,
            record(state =>
              state.parent === parent ? [] : [{ type: 'session-linked', relation: 'parent', session: parent }],
            ),
          ),
          pipeline.submit(
            parent,
            record(state =>
              state.children.has(id) ? [] : [{ type: 'session-linked', relation: 'child', session: id }],
            ),
          ),
        ])
  return {
    id,
    async compress(given: ToolResult): Promise<Compressed> {
      if (typeof given?.text !== 'string') throw new InputError('a tool result needs its "text" as a string')
      const result = keyed(given, given.callId ?? randomUUID())
      const [compressed] = await Promise.all([
        pipeline.submit(id, resultArrived({ result, canRecall, model: given.model, conversation: userText }, runtime)),
        linked,
      ])
      return compressed
    },
    async prepare<Message>(messages: readonly Message[], prepareOptions: PrepareOptions): Promise<Prepared<Message>> {
      await linked
      return prepareMessages(engine, id, messages, prepareOptions, canRecall)
    },
    reportUsage: usage =>
      pipeline.submit(
        id,
        record(() => usageEvents(usage)),
      ),
    async snapshot(): Promise<SessionSnapshot> {
      await pipeline.submit(
        id,
        record(() => []),
      )
      return snapshotOf(id, (await runtime.store.read(id, 0)).events)
    },
    recall: request => pipeline.submit(id, recallAsked(id, request, runtime)),
    compacted: async (report = { format: 'chat', hidden: [], summary: '' }) =>
      submitCompaction(engine, id, report, canRecall),
    async anchor(request: unknown): Promise<AnchorAnswer> {
      const locale = await pipeline.submit(id, localeAsked(runtime.policy))
      return editAnchors(request, {
        scope: 'workspace',
        anchorsFile: runtime.policy.anchorsFile,
        workspace: engine.workspace,
        locale,
      })
    },
  }
}
