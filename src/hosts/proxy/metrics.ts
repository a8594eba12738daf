import { Counter, Gauge, Histogram, Registry } from 'prom-client'
import type { Engine } from '../../core/contract/engine.js'

const PREFIX = 'density_'
const SECONDS = [0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.5, 2, 10]

/** No label holds a client's text, so their number is bounded. */
export class Metrics {
  readonly registry = new Registry()
  readonly requests = this.#counter('requests_total', 'Requests, by API and status.', 'api', 'status')
  readonly estimated = this.#counter(
    'estimated_tokens_total',
    'Estimated tokens of histories, as they came (raw) and went (sent).',
    'side',
  )
  readonly usage = this.#counter('usage_tokens_total', 'Tokens as the provider reported them.', 'kind')
  readonly inFlight = new Gauge({
    name: `${PREFIX}requests_in_flight`,
    help: 'Requests being served.',
    registers: [this.registry],
  })
  readonly rewriting = new Histogram({
    name: `${PREFIX}rewrite_seconds`,
    help: 'Time spent on a request before it goes upstream.',
    buckets: SECONDS,
    registers: [this.registry],
  })

  constructor(engine: Engine) {
    const decisions = this.#counter('results_total', 'Tool results, by what was decided.', 'decision')
    const edits = this.#counter('history_edits_total', 'Edits of the history, by form.', 'form')
    const recalls = this.#counter('recalls_total', 'Calls of density_recall.')
    const lost = this.#counter('lost_premises_total', 'Premises that a compaction lost.')
    const failures = this.#counter('failures_total', 'Failures that the proxy carried on from.', 'part')
    engine.on('decision', ({ type }) => decisions.inc({ decision: type.replace('result-', '') }))
    engine.on('edit', ({ form }) => edits.inc({ form }))
    engine.on('recall', () => recalls.inc())
    engine.on('premises', event => lost.inc(event.lost))
    engine.on('failure', ({ part }) => failures.inc({ part }))
  }

  #counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: PREFIX + name, help, labelNames, registers: [this.registry] })
  }
}
