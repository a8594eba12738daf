/**
 * The public API. What is exported here can never be taken back, so it is listed by hand and kept small.
 *
 * @module
 */
export type { GuardOptions } from './compose.js'
export { InputError } from './core/base/errors.js'
export type { Locale } from './core/base/locale.js'
export type { ContentKind } from './core/content/classify.js'
export { expand } from './core/content/codecs/lossless-form.js'
export type { EntryDecision, SessionEvent, SkipReason } from './core/contract/events/session.js'
export type { Archive, Clock, EventStore, Model, Services, TokenCounter } from './core/contract/services.js'
export type { Settings } from './core/contract/settings.js'
export { defineSink, type Sink } from './core/contract/sink.js'
export type { AnchorInput, Candidate, LostPremise } from './core/contract/strategies/anchors.js'
export type { Edit, HistoryEntry, HistoryInput } from './core/contract/strategies/history.js'
export { defineStrategy, type EntryInput, type Proposal, type Strategy } from './core/contract/strategies/strategy.js'
export type { Compressed } from './core/entry/decide.js'
export type { ToolResult } from './core/entry/tool-result.js'
export type { Guarded } from './core/premises/guard.js'
export type { RecallAnswer } from './core/recall/recall-asked.js'
export { type RecallRequest, recallTool, type ToolDefinition } from './core/recall/request.js'
export type { SessionSnapshot } from './core/state/ledger/snapshot.js'
export type { Notifications } from './core/state/notifier.js'
export type { CompactionReport } from './formats/messages/compaction.js'
export type { Prepared, PrepareOptions } from './formats/messages/prepare.js'
export { type AnchorAnswer, anchorTool } from './hosts/anchors/tool.js'
export { createGuard, type Guard } from './hosts/library/guard.js'
export type { Session, SessionOptions } from './hosts/library/session.js'
