import { join } from 'node:path'
import type { SessionEvent } from '../core/contract/events/session.js'
import { isInherited } from '../core/contract/events/session.js'
import type { EventStore } from '../core/contract/services.js'
import { appendPrivately, sessionFileName } from '../files/private-files.js'
import { asLines, type DerivedSink, replaceRecords } from './derived-file.js'

type Metric = { readonly kind: string } & Record<string, unknown>

/** The kinds `entry`, `entry-applied`, `turn-replace` and `recall` mean what they meant in Density. Token figures are estimates. */
function metricOf(event: SessionEvent): Metric | undefined {
  switch (event.type) {
    case 'result-passed': {
      const { tool, content, reason, tokens, attempts } = event
      return { kind: 'skip', tool, content, reason, tokens, attempts }
    }
    case 'result-measured':
    case 'result-rewritten': {
      const { tool, content, strategy, tokens, tokensAfter, attempts } = event
      const kind = event.type === 'result-measured' ? 'entry' : 'entry-applied'
      return { kind, tool, content, strategy, tokens, tokensAfter, saved: tokens - tokensAfter, attempts }
    }
    case 'history-edited': {
      const { form, strategy, tool, tokens, tokensAfter } = event
      return {
        kind: form === 'card' ? 'turn-replace' : form,
        strategy,
        tool,
        tokens,
        tokensAfter,
        saved: tokens - tokensAfter,
      }
    }
    case 'argument-stubbed':
    case 'edit-measured': {
      const { type, strategy, tool, tokens, tokensAfter } = event
      const kind = type === 'edit-measured' ? type : 'argument-stub'
      return { kind, strategy, tool, tokens, tokensAfter, saved: tokens - tokensAfter }
    }
    case 'model-asked':
      return { kind: 'model-call', tokens: event.tokens, failure: event.failure }
    case 'premises-checked':
      return { kind: 'premises', premises: event.premises, lost: event.lost, warned: event.warning !== undefined }
    case 'recalled':
      return { kind: 'recall', found: event.original !== undefined || Boolean(event.hits), tokens: event.tokens }
    case 'failed':
      return { kind: 'failure', part: event.part, message: event.message }
    default:
      return undefined
  }
}

/** Writes `<folder>/<session>.jsonl`: a line for every decision, edit, recall and failure. */
export function metricsSink(folder: string, store: EventStore): DerivedSink {
  const pathOf = (session: string): string => join(folder, sessionFileName(session))
  const recordsOf = (session: string, events: readonly SessionEvent[]): object[] =>
    events.flatMap(event => {
      const metric = isInherited(event) ? undefined : metricOf(event)
      return metric ? [{ v: 1, at: event.at, sessionId: session, ...metric }] : []
    })
  return {
    name: 'metrics',
    write(session: string, events: readonly SessionEvent[]): void {
      const records = recordsOf(session, events)
      if (records.length > 0) appendPrivately(pathOf(session), asLines(records))
    },
    async rebuild(session: string): Promise<void> {
      replaceRecords(pathOf(session), recordsOf(session, (await store.read(session, 0)).events))
    },
  }
}
