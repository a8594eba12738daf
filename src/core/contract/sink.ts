import type { OptionSchemas, OptionsOf } from '../base/options.js'
import type { SessionEvent } from './events/session.js'

/** What a sink gets beside the events. */
export interface SinkContext<Options> {
  /** The options from the policy, checked and with defaults filled in. */
  readonly options: Options
  /** The text under an archive id that an event cites, such as a warning's. Nothing if it is gone. */
  readText(id: string): Promise<string | undefined>
}

/** Is told of every event after it was stored. A sink trails the reply, so it can never hold up the host. */
export interface Sink<Schemas = OptionSchemas> {
  /** Its key under `sinks` in the policy file. */
  readonly name: string
  /** A schema for each option. */
  readonly options?: Schemas
  /** Takes the events of one append. Calls come one at a time, in order. One that fails is reported, and not repeated. */
  write(
    session: string,
    events: readonly SessionEvent[],
    context: SinkContext<OptionsOf<Schemas>>,
  ): void | Promise<void>
}

/** Declares a sink, and types its options from their schemas. */
export function defineSink<const Schemas extends OptionSchemas = Record<never, never>>(sink: Sink<Schemas>): Sink {
  return sink as unknown as Sink
}

/** A sink with its context. */
export interface BoundSink {
  readonly name: string
  write(session: string, events: readonly SessionEvent[]): void | Promise<void>
}
