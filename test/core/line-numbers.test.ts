import { expect, test } from 'vitest'
import { cli } from '../support/cli.js'
import { markerIn, testGuard } from '../support/guard.js'
import { numbered, serviceLog, taggedRead } from '../support/texts.js'

const LOG = serviceLog(100)
const GREPPED = numbered(LOG, n => `${n}: `, 501)
const itemsIn = text => Array.from(text.matchAll(/\/items\/(\d+) /g), match => Number(match[1]))
const hiddenBy = text => itemsIn(LOG).filter(item => !itemsIn(text).includes(item))
const gapIn = text => /\[… (\d+-\d+)\]/.exec(text)[1]

test.each([
  ['shell output whose lines start with numbers', { tool: 'bash', text: GREPPED }],
  ['the same inside a wrapping', { tool: 'bash', text: `Exit code 1\n${numbered(LOG, n => `${n}: `, 40)}` }],
  ['a read with a gutter', { tool: 'read', args: { path: 'app.log' }, text: GREPPED }],
  ["an editor's view", { tool: 'str_replace_editor', args: { command: 'view', path: 'app.log' }, text: GREPPED }],
  ['a window in tags', { tool: 'open', text: taggedRead('app.log', LOG, { from: 301 }) }],
])(
  'the range of a gap in %s recalls the lines that it hides, for a model and on the command line',
  async (_, result) => {
    const guard = await testGuard({ home: process.env.DENSITY_HOME })
    const { text } = await guard.session('s').compress(result)
    const [marker, lines] = [markerIn(text), gapIn(text)]
    const pages = [
      (await guard.session('s').recall({ marker, lines, maxTokens: 8192 })).text,
      (await guard.session('helper', { parent: 's' }).recall({ marker, lines, maxTokens: 8192 })).text,
      cli(['recall', marker, '--lines', lines, '--max-tokens', '8192']).out,
    ]
    expect(pages.map(itemsIn)).toEqual(pages.map(() => hiddenBy(text)))
  },
)

test('the gaps of an excerpt keep their meaning when another tool returns the same text', async () => {
  const session = (await testGuard()).session()
  const { text } = await session.compress({ tool: 'bash', text: GREPPED })
  expect((await session.compress({ tool: 'read', text: GREPPED })).decision.kind).toBe('pointer')
  const page = await session.recall({ marker: markerIn(text), lines: gapIn(text), maxTokens: 8192 })
  expect(itemsIn(page.text)).toEqual(hiddenBy(text))
})
