import type { SessionEvent } from '../core/contract/events/session.js'
import type { Settings } from '../core/contract/settings.js'
import { defineSink, type Sink } from '../core/contract/sink.js'
import { BUILT_IN_STRATEGIES } from '../strategies/built-in.js'
import type { Step } from './steps.js'
import { inTrial } from './trial.js'

/** How a sink is set up for a test. */
export interface SinkSetup {
  /** Its options, which are checked against its schemas. */
  readonly options?: Readonly<Record<string, unknown>>
  /** Further settings. Tests start from `recommended`, in English, with no cache to spare. */
  readonly settings?: Settings
  /** If given, the session ends in a compaction to this summary. */
  readonly summary?: string
}

/**
 * Takes a conversation through the real pipeline, with a request before each reply and one at its end. It resolves
 * once the sink has had all events, with those events, and rejects if the sink fails.
 */
export async function feedSink(
  sink: Sink,
  messages: readonly Step[],
  { options = {}, settings = {}, summary }: SinkSetup = {},
): Promise<SessionEvent[]> {
  const all: SessionEvent[] = []
  const witness = defineSink({ name: 'witness-of-the-test', write: (_, events) => void all.push(...events) })
  const own = { sinks: [sink, witness], settings: { ...settings, sinks: { [sink?.name]: { options } } } }
  await inTrial(own, BUILT_IN_STRATEGIES, async session => {
    for (let end = 1; end <= messages.length; end++)
      if (end === messages.length || messages[end]?.role === 'assistant')
        await session.prepare(messages.slice(0, end), { format: 'chat' })
    if (summary !== undefined) await session.compacted({ format: 'chat', hidden: messages, summary })
  })
  return all
}
