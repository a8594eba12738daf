import { test } from 'node:test'
import { checkConformance, given, toolStep } from 'density-guard/testing'
import strategy from './history.mjs'

const snapshot = page => toolStep('browser_snapshot', {}, `A link on the ${page} page.\n`.repeat(60))
const history = [{ role: 'user', content: 'Buy the lamp.' }, ...snapshot('search'), ...snapshot('basket')]

test('only the newest snapshot stays', async () => {
  const outcome = await given(strategy).whenSent(history)
  outcome.thenShows('basket page').thenHides('search page').thenSaves(0.3)
})

test('it conforms', () => checkConformance(strategy, { samples: [history] }))
