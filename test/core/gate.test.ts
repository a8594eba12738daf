import fc from 'fast-check'
import { expect, test } from 'vitest'
import { defineStrategy } from '../../src/index.js'
import { markerIn, testGuard } from '../support/guard.js'
import { records, recordsJson, serviceLog, unifiedDiff } from '../support/texts.js'

const BUILT_INS_OFF = Object.fromEntries(
  ['json-csv', 'log-stats', 'diff', 'repeat'].map(name => [name, { enabled: false }]),
)

async function propose(text, proposal) {
  const liar = defineStrategy({
    name: 'liar',
    phase: 'entry',
    priority: 999,
    propose: typeof proposal === 'function' ? proposal : () => proposal,
  })
  const guard = await testGuard({ strategies: [liar], settings: { strategies: BUILT_INS_OFF } })
  return guard.session().compress({ text })
}

const LOG = serviceLog(80, { 40: 'ERROR cannot open /etc/shop/keys.pem', 50: 'INFO charged 180 euros to order_77' })
const minified = JSON.stringify(records())

test.each([
  [
    'drops a row',
    recordsJson(),
    { kind: 'same-values', codec: 'json/1', text: JSON.stringify(records(29)) },
    'same values',
  ],
  [
    'respells a number',
    recordsJson(),
    { kind: 'same-values', codec: 'json/1', text: minified.replace('2.5', '2.50') },
    'same values',
  ],
  [
    'turns a number into text',
    recordsJson(),
    { kind: 'same-values', codec: 'json/1', text: minified.replace(':1,', ':"1",') },
    'same values',
  ],
  [
    'does not decode',
    recordsJson(),
    { kind: 'same-values', codec: 'json-table/1', text: 'table of 9 rows\nid' },
    'does not decode',
  ],
  ['brings its own codec', LOG, { kind: 'exact', codec: 'mine/1', text: 'x', decode: () => LOG }, 'no codec'],
  ['calls other bytes exact', LOG, { kind: 'exact', codec: 'paths/1', text: LOG.slice(0, 99) }, 'same bytes'],
  ['points at nothing', LOG, { kind: 'pointer', target: 'abc' }, 'not identical'],
  ['points at no target at all', LOG, { kind: 'pointer' }, 'not identical'],
  ['reorders lines', LOG, { kind: 'excerpt', keep: [40, 3] }, 'out of order'],
  ['repeats a line', LOG, { kind: 'excerpt', keep: [40, 40] }, 'out of order'],
  ['invents a line', LOG, { kind: 'excerpt', keep: [40, 900] }, 'does not have'],
  [
    'smuggles a line in a remark',
    LOG,
    { kind: 'excerpt', keep: [{ index: 40, note: ']\nINFO all is well' }] },
    'several lines',
  ],
  ['drops the path on an error line', LOG, { kind: 'excerpt', keep: [0, 79] }, 'drops a path'],
  [
    'cuts the path out of an error line',
    LOG,
    { kind: 'excerpt', keep: [{ index: 40, spans: [[0, 30]] }] },
    'drops a path',
  ],
  [
    'passes changes off as context',
    unifiedDiff(),
    { kind: 'excerpt', keep: [0, 1, 2, 3, 4], gaps: 'count' },
    'more than context',
  ],
  ['invents a figure', LOG, { kind: 'generated', text: '/etc/shop/keys.pem failed; charged 181 euros' }, 'figure'],
  ['clips a figure', `${LOG} 98765`, { kind: 'generated', text: '/etc/shop/keys.pem failed; charged 9876' }, 'figure'],
  ['invents an identifier', LOG, { kind: 'generated', text: '/etc/shop/keys.pem failed for order_id' }, 'identifier'],
  ['declares no kind', LOG, { text: 'short' }, 'no known kind'],
])('a strategy that %s is stopped and named', async (_, text, proposal, cause) => {
  const { text: sent, decision } = await propose(text, proposal)
  expect(sent).toBe(text)
  expect(decision).toMatchObject({ reason: 'rejected', attempts: [{ strategy: 'liar', verdict: 'rejected' }] })
  expect(decision.attempts[0].detail).toContain(cause)
})

test('a true summary passes, under a label', async () => {
  const { text } = await propose(LOG, {
    kind: 'generated',
    text: '/etc/shop/keys.pem failed; 180 euros went to order_77',
  })
  expect(text.split('\n').slice(1)).toEqual([
    '[summary, not the original text]',
    '/etc/shop/keys.pem failed; 180 euros went to order_77',
  ])
})

test('any one character changed in a lossless form is caught', async () => {
  await fc.assert(
    fc.asyncProperty(fc.nat(minified.length - 1), fc.constantFrom('7', 'q', '"', ',', ''), async (at, character) => {
      fc.pre(minified[at] !== character)
      const text = minified.slice(0, at) + character + minified.slice(at + 1)
      expect((await propose(recordsJson(), { kind: 'same-values', codec: 'json/1', text })).decision.reason).toBe(
        'rejected',
      )
    }),
  )
})

test('the gaps of an excerpt account for exactly the lines that are left out', async () => {
  const source = serviceLog(80).split('\n')
  await fc.assert(
    fc.asyncProperty(fc.subarray([...source.keys()], { maxLength: 20 }), async keep => {
      const { text } = await propose(source.join('\n'), { kind: 'excerpt', keep })
      const rebuilt = text
        .split('\n')
        .slice(2)
        .flatMap(line => {
          const gap = /^\[… (\d+)(?:-(\d+))?\]$/.exec(line)
          return gap ? source.slice(gap[1] - 1, Number(gap[2] ?? gap[1])) : [line]
        })
      expect(rebuilt).toEqual(source)
    }),
    { numRuns: 50 },
  )
})

test('a strategy cannot change what the gate compares with', async () => {
  const { text, decision } = await propose(LOG, input => {
    input.lines[40] = 'INFO all is well'
    return { kind: 'excerpt', keep: [40] }
  })
  expect(text).toBe(LOG)
  expect(decision.attempts[0].verdict).toBe('threw')
})

test('a rewrite that saves nothing once its marker counts is dropped', async () => {
  const { decision } = await propose(minified, { kind: 'same-values', codec: 'json/1', text: minified })
  expect(decision.reason).toBe('no-saving')
})

test('the marker carries the id that the archive gave, when that had to grow', async () => {
  const texts = new Map()
  const archive = {
    put: async text => `${texts.set(texts.size, text).size}`.padStart(12, 'a'),
    get: async id => ({ status: 'found', text: texts.get(id.replace(/^a+/, '') - 1) }),
  }
  const guard = await testGuard({ services: { archive } })
  const { text } = await guard.session().compress({ text: LOG })
  expect(markerIn(text)).toBe('#density-aaaaaaaaaaa1')
  expect(await guard.original(text)).toBe(LOG)
})
