/** Where a session runs. */
export interface Origin {
  /** Such as `dsh`, or `codex through the proxy`. */
  readonly host: string
  /** The agent's working folder, if the host says. */
  readonly folder?: string
  /** The host's own id for the conversation. */
  readonly name?: string
  /** The host's own id for the subagent, where that shares `name` with its parent. */
  readonly agent?: string
  /** The host's version, if this copy was never tested with it. */
  readonly untestedVersion?: string
}

/** Something that does not work in a session, in words for its user. */
export interface Off {
  /** What is off, such as `history edits`. */
  readonly what: string
  /** Why, as a clause. */
  readonly cause: string
  /** What to do about it, in a sentence or two. */
  readonly cure: string
}

/** Where a session runs, and what worked at its last request. */
export interface SessionStatus {
  /** Absent for a session of the library. */
  readonly origin?: Origin
  /** The id of the session that it was forked from or is a subagent of. */
  readonly parent?: string
  /** When it began, in milliseconds since 1970. */
  readonly startedAt: number
  /** Of entry rewrites, recall, history edits and the guard, those that work. */
  readonly on: readonly string[]
  /** All that does not. */
  readonly off: readonly Off[]
}
