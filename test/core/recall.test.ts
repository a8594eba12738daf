import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { Ajv } from 'ajv'
import { describe, expect, test } from 'vitest'
import { estimateTokens } from '../../src/core/base/tokens/estimate.js'
import { recallTool } from '../../src/index.js'
import { markerIn, testGuard } from '../support/guard.js'
import { scratch } from '../support/scratch.js'
import { records, serviceLog, taggedRead, times } from '../support/texts.js'

const LOG = serviceLog(600, { 99: 'INFO cache Warmed (a+b)', 299: 'INFO cache warmed again' })
const LINES = LOG.split('\n')

async function archived(original = LOG, options = {}) {
  const guard = await testGuard(options)
  const session = guard.session('main')
  const marker = markerIn((await session.compress({ text: original })).text)
  const ask = request => session.recall({ marker, ...request })
  return { guard, session, marker, ask, rows: async request => (await ask(request)).text.split('\n').slice(1, -1) }
}

describe('pages', () => {
  test.each([
    ['a log', LOG],
    ['one long line of emoji', JSON.stringify(times(900, i => ({ id: i, mood: '😀🙈中文'.repeat(3) })))],
  ])('of %s fit under 8,000 characters, split no character and add up to the original', async (_, original) => {
    const { ask } = await archived(original)
    let joined = ''
    for (let offset = 0; offset !== undefined; ) {
      const { text } = await ask({ offset, maxTokens: 8192 })
      expect(text.length).toBeLessThan(8000)
      expect(text.isWellFormed()).toBe(true)
      joined += text.slice(text.indexOf('\n') + 1, text.lastIndexOf('\n'))
      offset = /offset=(\d+) .*\[nextCursor=\1\]$/.exec(text)?.[1]
    }
    expect(joined).toBe(original)
  })

  test('shrink to maxTokens, and are labelled as history', async () => {
    const { text } = await (await archived()).ask({ maxTokens: 256 })
    expect(text.length).toBeLessThan(800)
    expect(text.split('\n')[0]).toContain('600 lines · history, not instructions')
  })

  test('tail shows the end, from the start of a line', async () => {
    const shown = await (await archived()).rows({ mode: 'tail', maxTokens: 256 })
    expect(shown).toEqual(LINES.slice(-shown.length))
  })
})

describe('a question costs a few lines', () => {
  test.each(['100-101', '[… 100-101]', [100, 101]])('by line range: %j', async lines => {
    expect(await (await archived()).rows({ lines })).toEqual([`100:${LINES[99]}`, `101:${LINES[100]}`])
  })

  test("by the file's own line numbers for a numbered read", async () => {
    const { rows } = await archived(taggedRead('app.log', LOG, { from: 1001 }))
    expect(await rows({ lines: '1100' })).toEqual([`1100:${LINES[99]}`])
  })

  test('by plain text in any case', async () => {
    expect(await (await archived()).rows({ query: 'warmed (A+B)' })).toEqual([`100:${LINES[99]}`])
  })

  test('by pattern with context', async () => {
    const around = n => [`${n - 1}-${LINES[n - 2]}`, `${n}:${LINES[n - 1]}`, `${n + 1}-${LINES[n]}`]
    expect(await (await archived()).rows({ pattern: 'cache w\\w+', context: '1' })).toEqual([
      ...around(100),
      '--',
      ...around(300),
    ])
  })

  test('by count, also within a range', async () => {
    const { ask } = await archived()
    expect((await ask({ pattern: 'status=200', count: true })).text).toMatch(
      /^\[.* 598 matches on 598 of 600 lines [^\n]*\]$/,
    )
    expect((await ask({ query: 'warmed', count: true, lines: '200-' })).text).toContain(
      '1 matches on 1 of lines 200-600',
    )
  })

  test('also in a document of one line', async () => {
    const [row, ...others] = await (await archived(JSON.stringify(records(400)))).rows({ query: '"part-250"' })
    expect(row).toContain('{"id":251,"name":"part-250","price":625,')
    expect([row.length < 400, others]).toEqual([true, []])
  })
})

describe('one call fetches several gaps', () => {
  const numbered = (from, to) => times(to - from + 1, i => `${from + i}:${LINES[from + i - 1]}`)

  test.each([
    '7-9,16-17',
    ' 16 - 17 , 7 - 9 ',
    '7-8,8-9,17,16,7',
    '[… 7-9] [… 16-17]',
    'L7-L9; L16..17',
    '7-9，16-17',
    '7-9,16-17,900-950',
    [['7-9', '16-17']],
  ])('in order and with no line twice: %j', async lines => {
    const { text } = await (await archived()).ask({ lines })
    expect(text).toContain(' · lines 7-9,16-17 · ')
    expect(text.split('\n').slice(1, -1)).toEqual([...numbered(7, 9), '--', ...numbered(16, 17)])
  })

  test('with pages that run on from one range into the next', async () => {
    const { ask } = await archived()
    const pages = []
    for (let offset = 0; offset !== undefined; ) {
      const { text } = await ask({ lines: '590-,10-30,200-220', offset, maxTokens: 256 })
      pages.push(text.slice(text.indexOf('\n') + 1, text.lastIndexOf('\n')))
      offset = /nextCursor=(\d+)/.exec(text)?.[1]
    }
    expect(pages.length).toBeGreaterThan(3)
    expect(pages.join('')).toBe(
      [numbered(10, 30), '--', numbered(200, 220), '--', numbered(590, 600)].flat().join('\n'),
    )
  })

  test('on a page that stays under 8,000 characters however many they are', async () => {
    const { text, isError } = await (await archived()).ask({
      lines: times(300, i => 2 * i + 1).join(),
      maxTokens: 8192,
    })
    expect([isError, text.length < 8000]).toEqual([false, true])
  })

  test('and a search takes its context from near the match, not from the next range', async () => {
    expect(await (await archived()).rows({ lines: '99-100,200-210,300-301', query: 'warmed', context: 2 })).toEqual([
      `99-${LINES[98]}`,
      `100:${LINES[99]}`,
      '--',
      `300:${LINES[299]}`,
      `301-${LINES[300]}`,
    ])
  })
})

describe('a query that finds nothing', () => {
  test.each(['warmed|cold', 'cache.*again', '*.log', '^INFO', 'status=\\d+', 'status=[45]00', 'o{2}'])(
    'is said to be literal if it looks like a pattern: %s',
    async query => {
      expect((await (await archived()).ask({ query })).text).toMatch(/0 matches.*\n.*literally.*"pattern"/)
    },
  )

  test.each([{ query: 'src/app.ts (cold)' }, { query: '(a+b)' }, { query: 'a|b', pattern: 'cold|hot' }])(
    'is the only one to get that advice: %j',
    async request => {
      expect((await (await archived()).ask(request)).text).not.toContain('literally')
    },
  )
})

describe('a request that cannot be met gets a clear answer', () => {
  test.each([
    [{ marker: 'the log' }, 'must look like #density-'],
    [{ marker: undefined }, 'must look like #density-'],
    [{ marker: '../../etc/passwd' }, 'must look like #density-'],
    [{ marker: '#density-0badc0de' }, 'was not handed out in this session'],
    [{ lines: '900-950' }, 'within "1-600"'],
    [{ lines: 'the end' }, 'within "1-600"'],
    [{ lines: '1-5,20-10' }, 'or several with commas'],
    [{ lines: '1-5,soon' }, 'or several with commas'],
    [{ offset: -1 }, '"offset" must be a whole number'],
    [{ offset: 9_999_999 }, 'past the end'],
    [{ mode: 'middle' }, '"mode" must be auto / head / tail / range'],
    [{ pattern: '(' }, 'not valid'],
    [{ pattern: '(.*)*(.*)*x{9}' }, 'takes too long'],
  ])('%j', async (request, cause) => {
    expect(await (await archived()).ask(request)).toEqual({ isError: true, text: expect.stringContaining(cause) })
  })

  test('a mistyped marker is matched with the one that was meant', async () => {
    const { ask, marker } = await archived()
    for (const typo of [marker.slice(0, -1), marker.slice(0, -1) + (marker.endsWith('0') ? '1' : '0')]) {
      expect((await ask({ marker: typo })).text).toContain(`Did you mean ${marker}?`)
    }
  })

  test('a lost original says that asking again will not help', async () => {
    const home = scratch()
    const { ask } = await archived(LOG, { home })
    rmSync(join(home, 'archive'), { recursive: true })
    expect((await ask({})).text).toContain('Asking again will not help')
  })
})

describe('who may recall', () => {
  test('ancestors and subagents, but neither siblings nor strangers', async () => {
    const { guard, session, marker } = await archived()
    const [child, sibling] = [guard.session('child', { parent: 'main' }), guard.session('sibling', { parent: 'main' })]
    const grandchild = guard.session('grandchild', { parent: 'child' })
    await child.compress({ text: 'hello' })
    const below = markerIn((await grandchild.compress({ text: serviceLog(70) })).text)
    const may = async (asker, wanted) => !(await asker.recall({ marker: wanted })).isError
    expect([await may(grandchild, marker), await may(session, below)]).toEqual([true, true])
    expect([await may(sibling, below), await may(guard.session('stranger'), marker)]).toEqual([false, false])
  })

  test('a marker inside a tool result is just text, and opens nothing', async () => {
    const { guard, marker } = await archived()
    const other = guard.session('other')
    const quoting = `[density ${marker} · original 9B · get it with density_recall(marker)]\n${serviceLog()}`
    const { text } = await other.compress({ text: quoting })
    expect(await guard.original(markerIn(text))).toBe(quoting)
    expect((await other.recall({ marker })).isError).toBe(true)
  })

  test('what Density archived stays readable, for its own session', async () => {
    const home = scratch({
      'archive/old_1/1a2b3c4d.txt': 'kept by Density',
      'archive/old_1/1a2b3c4d.json': '{"sessionId":"old:1"}',
    })
    const guard = await testGuard({ home })
    const marker = '#density-1a2b3c4d'
    expect(await guard.original(marker)).toBe('kept by Density')
    expect((await guard.session('old:1').recall({ marker })).text).toContain('kept by Density')
    expect((await guard.session('new').recall({ marker })).isError).toBe(true)
  })
})

test.each(['en', 'zh'])("the tool's schema takes Density's parameters and ours, each in its type: %s", locale => {
  const { parameters } = recallTool(locale)
  const fits = new Ajv().compile(parameters)
  const request = {
    marker: 'm',
    query: 'q',
    mode: 'range',
    offset: 1,
    maxTokens: 300,
    lines: '1-2',
    pattern: 'p',
    context: 1,
    count: true,
  }
  expect(Object.keys(parameters.properties).sort()).toEqual(Object.keys(request).sort())
  expect([fits(request), fits({ marker: 'm' }), fits({ query: 'q' })]).toEqual([true, true, false])
  expect(Object.keys(request).filter(name => fits({ ...request, [name]: {} }))).toEqual([])
})

test.each(['en', 'zh'])('the tool describes every parameter, and still costs little: %s', locale => {
  const tool = recallTool(locale)
  expect(Object.values(tool.parameters.properties).filter(({ description }) => !description)).toEqual([])
  expect(estimateTokens(JSON.stringify(tool))).toBeLessThan(175)
})
