import { readFileSync } from 'node:fs'
import { describe, expect, test, vi } from 'vitest'
import germanAnchors from '../../examples/strategies/german-anchors.mjs'
import terraformPlan from '../../examples/strategies/terraform-plan.mjs'
import { defineStrategy } from '../../src/index.js'
import { BUILT_IN_STRATEGIES } from '../../src/strategies/built-in.js'
import { checkConformance, given } from '../../src/testing/index.js'
import { ROOT } from '../support/cli.js'
import { testGuard } from '../support/guard.js'
import { scratch } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const entry = propose => defineStrategy({ name: 'mine', phase: 'entry', priority: 1, propose })
const all = ({ lines }) => ({ kind: 'excerpt', keep: [...lines.keys()] })

// A composer proposes nothing, and has property tests of its own.
test.each(BUILT_IN_STRATEGIES.filter(strategy => !('compose' in strategy)).map(strategy => [strategy.name, strategy]))(
  'the built-in %s conforms',
  async (_, strategy) => {
    const anchorsFile = `${scratch({ 'anchors.md': '- port 8443' })}/anchors.md`
    await expect(checkConformance(strategy, { settings: { anchorsFile } })).resolves.toBeUndefined()
  },
)

let calls = 0
test.each([
  ['keeps state', entry(input => (calls++ % 5 === 0 ? undefined : all(input))), /not deterministic/],
  ['sorts its input', entry(input => input.lines.sort() && all(input)), /read only|not extensible/],
  ['fails on empty text', entry(input => input.lines[0].length && all(input)), /emptied: Cannot read/],
  ['fails on Chinese', entry(input => btoa(input.text) && all(input)), /with Chinese: /],
  [
    'cuts an emoji in two',
    entry(({ text }) => (text.includes('🚀') ? { kind: 'generated', text: '🚀'[0] } : undefined)),
    /with emoji: /,
  ],
  ['invents a figure', entry(() => ({ kind: 'generated', text: 'It took 987654 ms' })), /figure/],
  ['never acts', entry(() => undefined), /acted on none/],
  [
    'writes to a map of the history',
    defineStrategy({ name: 'mine', phase: 'history', priority: 1, refine: ({ recalls }) => void recalls.set('a', {}) }),
    /changes its input/,
  ],
])('a strategy that %s does not conform', async (_, strategy, cause) => {
  await expect(checkConformance(strategy)).rejects.toThrow(cause)
})

test('each check of an outcome can fail, and says why', async () => {
  const outcome = await given(entry(() => ({ kind: 'excerpt', keep: [0] }))).whenToolReturns(serviceLog())
  expect(() => outcome.thenShows('/items/7 ')).toThrow(/Expected to find.*\n\[density/)
  expect(() => outcome.thenHides(/items\/0/)).toThrow('to be gone')
  expect(() => outcome.thenHides('a typo')).toThrow('not in the input')
  expect(() => outcome.thenSaves(0.999)).toThrow('Expected a saving')
  expect(() => outcome.thenDoesNothing()).toThrow('Expected nothing')
  const small = await given(entry(all)).whenToolReturns('ok')
  expect(() => small.thenSaves(0.1)).toThrow('it is small')
  await expect(given(entry(() => [].pop().x)).whenToolReturns(serviceLog())).rejects.toThrow('strategy mine threw')
})

describe('the examples', () => {
  test('terraform-plan keeps every change and the totals', async () => {
    const plan = readFileSync(`${ROOT}examples/strategies/terraform-plan.txt`, 'utf8')
    const outcome = await given(terraformPlan).whenToolReturns(plan)
    outcome.thenShows(
      '24 resources refreshed',
      'forces replacement',
      '-> (known after apply)',
      '"shop-exports"',
      '1 to destroy',
    )
    outcome.thenHides('Refreshing state', 'hosted_zone_id').thenSaves(0.6)
    await checkConformance(terraformPlan, { samples: [plan] })
  })

  test('german-anchors reports the rule that was lost, and neither the one kept nor small talk', async () => {
    const history = [
      user(
        'Die Rechnungsnummer darf höchstens 12 Zeichen haben. Alle Preise müssen in Euro stehen. Ich muss gleich zum Zahnarzt.',
      ),
    ]
    const outcome = await given(germanAnchors).whenCompacted(history, 'Alle Preise müssen in Euro stehen.')
    expect(outcome.text).toBe('Die Rechnungsnummer darf höchstens 12 Zeichen haben.')
    await checkConformance(germanAnchors, { samples: [history] })
  })

  test('warning-webhook, loaded by the examples’ policy, posts the warning with its text escaped', async () => {
    const { url, received } = await scriptedServer(() => ({}))
    vi.stubEnv('DENSITY_WEBHOOK_URL', url)
    const guard = await testGuard({ configFile: `${ROOT}examples/strategies/strategies.yml` })
    const hidden = [user('Der Export muss immer an <!channel> gehen, höchstens 3 Mal am Tag.')]
    await guard.session('s').compacted({ format: 'chat', hidden, summary: 'Es wurde gearbeitet.' })
    await guard.close()
    expect(received.map(({ body }) => body.text)).toEqual([expect.stringMatching(/^s\n⚠️.*&lt;!channel&gt;/s)])
  })
})
