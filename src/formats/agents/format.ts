import type { MessageFormat } from '../messages/format.js'
import type { Wire } from '../wire.js'
import type { Logged } from './log.js'

/** An agent's own shape of messages. One that the agent does not send to the model has no items. */
export interface AgentFormat extends MessageFormat {
  /** The text, if the message is the summary of a compaction. */
  summaryIn(message: Wire): string | undefined
  /** Reads a session as the agent stores it. */
  readLog(records: readonly Wire[]): Logged[]
}
