import { test } from 'node:test'
import { checkConformance, given } from 'density-guard/testing'
import strategy from './anchors.mjs'

const history = [{ role: 'user', content: 'The rollout waits for OPS-4182. Nice weather today.' }]

test('a ticket that the summary lost is reported', async () => {
  const outcome = await given(strategy).whenCompacted(history, 'The user made small talk.')
  outcome.thenShows('OPS-4182').thenHides('weather')
})

test('one that it kept is not', async () => {
  const outcome = await given(strategy).whenCompacted(history, 'The rollout waits for OPS-4182.')
  outcome.thenDoesNothing()
})

test('it conforms', () => checkConformance(strategy, { samples: [history] }))
