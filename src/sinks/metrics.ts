import { join } from 'node:path'
import type { SessionEvent } from '../core/events.js'
import type { Sink } from '../core/services.js'
import { appendPrivately, sessionFileName } from '../core/store/private-files.js'

type Metric = { readonly kind: string } & Record<string, unknown>

/** The kinds `entry`, `entry-applied` and `recall` mean what they meant in Density. Token figures are estimates. */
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
    case 'recalled':
      return { kind: 'recall', found: event.original !== undefined, tokens: event.tokens }
    case 'failed':
      return { kind: 'failure', part: event.part, message: event.message }
    default:
      return undefined
  }
}

/** Writes `<folder>/<session>.jsonl`: a line for every decision, recall and failure. */
export function metricsSink(folder: string): Sink {
  return {
    name: 'metrics',
    write(session: string, events: readonly SessionEvent[]): void {
      const lines = events.flatMap(event => {
        const metric = metricOf(event)
        return metric ? [`${JSON.stringify({ v: 1, at: event.at, sessionId: session, ...metric })}\n`] : []
      })
      if (lines.length > 0) appendPrivately(join(folder, sessionFileName(session)), lines.join(''))
    },
  }
}
