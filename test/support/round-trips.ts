import fc from 'fast-check'
import { expect } from 'vitest'
import { expand } from '../../src/index.js'
import { testGuard } from './guard.js'

/** Puts stray lines into a text, and holds that no exact form is rejected or wrong. Returns how often `codec` won. */
export async function roundTrips(original: string, strays: string[], codec: string): Promise<number> {
  const guard = await testGuard({ settings: { strategies: { 'log-stats': { enabled: false } } } })
  const insertions = fc.array(fc.tuple(fc.nat(80), fc.constantFrom(...strays)), { maxLength: 3 })
  let [wins, runs] = [0, 0]
  await fc.assert(
    fc.asyncProperty(insertions, fc.constantFrom('\n', '\r\n'), fc.boolean(), async (inserted, ending, isEnded) => {
      const lines = original.split('\n')
      for (const [at, line] of inserted) lines.splice(at, 0, line)
      const given = lines.join(ending) + (isEnded ? ending : '')
      const { text, decision } = await guard.session(`run-${runs++}`).compress({ text: given })
      expect(decision.attempts.filter(({ verdict }) => verdict !== 'no-saving')).toEqual([])
      expect(text === given ? text : expand(text)).toBe(given)
      if (text.includes(`[${codec}: `)) wins++
    }),
    { seed: 7, numRuns: 150 },
  )
  return wins
}
