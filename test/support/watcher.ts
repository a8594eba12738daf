import { defineStrategy } from '../../src/index.js'

/** Options for a guard whose clock the test moves, with a history strategy that notes what it is told. */
export function watcher() {
  const seen = []
  const clock = { seconds: 0, now: () => clock.seconds * 1000 }
  const strategy = defineStrategy({
    name: 'watcher',
    phase: 'history',
    priority: 1,
    refine: ({ cached, requests, prices, pressure }) => void seen.push({ cached, requests, prices, pressure }),
  })
  return { seen, clock, options: { strategies: [strategy], services: { clock } } }
}
