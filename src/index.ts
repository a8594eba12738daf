/**
 * The public API. What is exported here can never be taken back, so it is listed by hand and kept small.
 *
 * @module
 */
export type { GuardOptions } from './compose.js'
export { expand } from './core/codecs/lossless-form.js'
export type { ContentKind } from './core/content/classify.js'
export type { Compressed } from './core/entry/decide.js'
export type { ToolResult } from './core/entry/tool-result.js'
export { InputError } from './core/errors.js'
export type { EntryDecision, SessionEvent, SkipReason } from './core/events.js'
export type { Edit, HistoryEntry, HistoryInput } from './core/history/strategy.js'
export type { SessionSnapshot } from './core/ledger/snapshot.js'
export type { Locale } from './core/locale.js'
export type { Notifications } from './core/notifications.js'
export type { Settings } from './core/policy/settings.js'
export type { Guarded } from './core/premises/guard.js'
export type { AnchorInput, Candidate, LostPremise } from './core/premises/strategy.js'
export type { RecallAnswer } from './core/recall/recall-asked.js'
export { type RecallRequest, recallTool, type ToolDefinition } from './core/recall/request.js'
export type { Archive, Clock, EventStore, Model, Services, TokenCounter } from './core/services.js'
export { defineSink, type Sink } from './core/sink.js'
export { defineStrategy, type EntryInput, type Proposal, type Strategy } from './core/strategy.js'
export { type AnchorAnswer, anchorTool } from './hosts/anchors/tool.js'
export { createGuard, type Guard } from './hosts/library/guard.js'
export type { Session, SessionOptions } from './hosts/library/session.js'
export type { CompactionReport } from './hosts/messages/compaction.js'
export type { Prepared, PrepareOptions } from './hosts/messages/prepare.js'
