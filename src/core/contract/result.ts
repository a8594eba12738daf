import type { EntryDecision } from './events/session.js'

/** What a tool returned. */
export interface ToolResult {
  /** The text that the model would get. */
  readonly text: string
  /** The tool's name. */
  readonly tool?: string | undefined
  /** The call's arguments, parsed or as JSON. They tell a read of an editable file from a read of data. */
  readonly args?: unknown
  /** The model that will read it, for the policy's `rules`. That of the session's last request if absent. */
  readonly model?: string | undefined
  /** The call's id. The same id and text get the same answer again, also after a restart or a change of policy. */
  readonly callId?: string | undefined
}

/** A tool result as the model gets it. */
export interface Compressed {
  /** The text to hand to the model. */
  readonly text: string
  /** What was decided, and why. */
  readonly decision: EntryDecision
}
