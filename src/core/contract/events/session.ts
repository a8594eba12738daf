import type { Locale } from '../../base/locale.js'
import type { ContentKind } from '../../content/classify.js'
import type { Attempt } from '../attempt.js'
import type { Origin } from '../status.js'
import type { Proposal } from '../strategies/proposal.js'
import type { HistoryEvent } from './history.js'
import type { KinEvent } from './kin.js'
import type {
  AnchorsListed,
  CandidatesNoted,
  NoticeWritten,
  PremisesChecked,
  WarningPlaced,
  WordsCarried,
} from './premises.js'

export const SKIP_REASONS = [
  'small',
  'too-large',
  'too-dense',
  'binary',
  'protected-tool',
  'editable-file',
  'kept-kind',
  'no-proposal',
  'no-saving',
  'no-recall',
  'rejected',
  'already-sent',
  'storage-failed',
  'not-stored',
  'erased',
] as const

/** Why a tool result was left as it was. */
export type SkipReason = (typeof SKIP_REASONS)[number]

/** What every event about a tool result says. */
export interface ResultFacts {
  /** Identifies the result within its session. */
  readonly key: string
  /** The tool's name. */
  readonly tool: string
  /** SHA-256 of the original. */
  readonly digest: string
  /** UTF-8 size of the original. */
  readonly bytes: number
  /** Estimated tokens of the original. */
  readonly tokens: number
  /** What the text was taken for, if it was looked at. */
  readonly content?: ContentKind
  /** The tries that failed before the decision. */
  readonly attempts: readonly Attempt[]
  /** It is a copy of another session's event, and is counted there. */
  readonly inherited?: boolean
}

/** A proposal that passed the gate. */
export interface RewriteFacts {
  /** The strategy that proposed it. Of several, the one that saved most. */
  readonly strategy: string
  /** The promise that the gate checked. Of several, the weakest. */
  readonly kind: Proposal['kind']
  /** Estimated tokens of the rewrite, marker included. */
  readonly tokensAfter: number
  /** The lines inside the host's wrapping that it shows word for word: from, and up to but not including, counted from 0. */
  readonly shown?: readonly (readonly [number, number])[]
  /** What its pointers stand on: a result, or with `field` an argument of its call. `version` changes with how that is named and shown. */
  readonly pointsTo?: readonly { readonly key: string; readonly field?: string; readonly version: string }[]
}

/** A tool result went to the model as it was. */
export interface ResultPassed extends ResultFacts {
  /** The event's tag. */
  readonly type: 'result-passed'
  /** Why. */
  readonly reason: SkipReason
}

/** A tool result went to the model as it was, because writing is off. The event says what would have been saved. */
export interface ResultMeasured extends ResultFacts, RewriteFacts {
  /** The event's tag. */
  readonly type: 'result-measured'
}

/** A tool result was archived and rewritten. */
export interface ResultRewritten extends ResultFacts, RewriteFacts {
  /** The event's tag. */
  readonly type: 'result-rewritten'
  /** Archive id of the original, as in its marker. */
  readonly original: string
  /** Archive id of the text that the model got. */
  readonly rewrite: string
  /** For a pointer, the key of the result that it points to. */
  readonly target?: string
  /** The host would have shown only a part of the original, and `tokens` are those of that part. */
  readonly wasCut?: true
}

/** The model asked for an original. */
export interface Recalled {
  /** The event's tag. */
  readonly type: 'recalled'
  /** Archive id of the original, if the session may read one by that marker. */
  readonly original?: string
  /** For a search of the whole session, how many lines it found. */
  readonly hits?: number
  /** Estimated tokens of the answer. */
  readonly tokens: number
}

/** Under `locale: auto`, the session's language was settled. */
export interface LocaleChosen {
  /** The event's tag. */
  readonly type: 'locale-chosen'
  /** The language from now on. */
  readonly locale: Locale
}

/** Another session is this one's parent or subagent, which lets each recall the other's markers. */
export interface SessionLinked {
  /** The event's tag. */
  readonly type: 'session-linked'
  /** What the other session is to this one. */
  readonly relation: 'parent' | 'child'
  /** The other session's id. */
  readonly session: string
}

/** The host said where the session runs, for the first time or anew. */
export interface SessionNamed {
  /** The event's tag. */
  readonly type: 'session-named'
  /** Where it runs from now on. */
  readonly origin: Origin
}

/** The host compacted its history, so earlier results are no longer in the model's sight. */
export interface Compacted {
  /** The event's tag. */
  readonly type: 'compacted'
  /** A digest by which the summary is known when it is compacted in its turn. */
  readonly summary?: string
  /** Archive id of what it hid, as a transcript. Absent where no conversation is stored. */
  readonly original?: string
  /** Estimated tokens of the summary and of the messages that stay, if the host reported them. */
  readonly left?: number
}

/** The owner erased texts that the session cites. What was decided with them no longer holds. */
export interface TextsErased {
  /** The event's tag. */
  readonly type: 'texts-erased'
  /** Their archive ids. */
  readonly ids: readonly string[]
  /** The keys of the items that they stood for. */
  readonly keys: readonly string[]
}

/** A part failed, and the host carried on without it. */
export interface Failed {
  /** The event's tag. */
  readonly type: 'failed'
  /** The part, such as `store` or `sink metrics`. */
  readonly part: string
  /** The cause, in a sentence. */
  readonly message: string
}

/** A decision on a tool result as it arrived. */
export type EntryDecision = ResultPassed | ResultMeasured | ResultRewritten

/** What happened, before the pipeline stamps it. */
export type EventBody =
  | EntryDecision
  | Recalled
  | LocaleChosen
  | SessionLinked
  | SessionNamed
  | Compacted
  | Failed
  | TextsErased
  | HistoryEvent
  | KinEvent
  | PremisesChecked
  | WordsCarried
  | NoticeWritten
  | WarningPlaced
  | CandidatesNoted
  | AnchorsListed

/**
 * A change of a session's state: `v` is the format's version and `at` the time in milliseconds since 1970.
 * Events hold digests and sizes, never conversation text. Later releases add types, so ignore those you do not know.
 */
export type SessionEvent = EventBody & { readonly v: 1; readonly at: number }

export const isInherited = (event: EventBody): boolean => 'inherited' in event

/** One pointer stands for all of the result. */
export function isPointer(decision: EntryDecision | undefined): boolean {
  return decision !== undefined && decision.type !== 'result-passed' && decision.kind === 'pointer' && !decision.shown
}

/** Pointers stand for the result, or for some of its lines. */
export function pointsElsewhere(decision: EntryDecision | undefined): boolean {
  return isPointer(decision) || (decision !== undefined && 'pointsTo' in decision)
}
