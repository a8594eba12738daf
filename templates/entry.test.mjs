import { test } from 'node:test'
import { checkConformance, given } from 'density-guard/testing'
import strategy from './entry.mjs'

const beats = Array.from({ length: 50 }, (_, n) => `2026-01-05 10:00:${n + 10} INFO heartbeat ${n} ok`)
const log = [...beats, '2026-01-05 10:01:00 ERROR heartbeat lost'].join('\n')

test('the noise goes and the error stays', async () => {
  const outcome = await given(strategy).whenToolReturns(log)
  outcome.thenShows('ERROR heartbeat lost').thenHides('heartbeat 7 ok').thenSaves(0.8)
})

test('a log without that noise is left to the next strategy', async () => {
  const outcome = await given(strategy, { options: { noise: 'ping' } }).whenToolReturns(log)
  outcome.thenDoesNothing()
})

test('it conforms', () => checkConformance(strategy, { samples: [log] }))
