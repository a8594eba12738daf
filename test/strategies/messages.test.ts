import { expect, test } from 'vitest'
import { expand } from '../../src/index.js'
import { bodyOf, compress } from '../support/guard.js'
import { roundTrips } from '../support/round-trips.js'
import { clock, linesOf } from '../support/texts.js'

const SAID = 'the value of this expression is computed and then never used'
const file = (i: number): string => `src/part${i >> 2}`
const colour = (code: number, text: string | number): string => `\x1b[${code}m${text}\x1b[0m`

const tsc = linesOf(24, i =>
  i % 2
    ? `${file(i)}.ts(${i},5): error TS2339: Property 'p${i}' does not exist on type 'A | B'.\n  Property 'p${i}' does not exist on type 'B'.`
    : `${file(i)}.ts(${i},9): error TS6133: ${SAID}`,
)
const pretty = linesOf(12, i =>
  [
    `${colour(96, `${file(i)}.ts`)}:${colour(93, i + 10)}:${colour(93, 3)} - ${colour(91, 'error')}${colour(90, ' TS6133: ')}${SAID}`,
    `\n${colour(7, i + 10)}   total(${i})\n${colour(7, '  ')} ${colour(91, '  ~~~~~')}\n`,
  ].join('\n'),
)
const eslint = linesOf(12, i => {
  const other = `Unexpected ${'very '.repeat(i + 10)}long line`
  return `/srv/${file(i * 4)}.js\n   3:1  warning  ${SAID.padEnd(other.length)}  no-unused\n  12:5  error    ${other}  max-len\n`
})
const gcc = linesOf(24, i => `${file(i)}.c:${i}:3: warning: ${SAID} [-Wunused]\n   ${i} |   a + ${i};\n      |   ^`)

test.each([
  ['tsc', tsc, 12],
  ['tsc --pretty', pretty, 12],
  ['ESLint', eslint, 12],
  ['gcc', gcc, 24],
  ['go vet', linesOf(24, i => `./${file(i)}.go:${i}:2: ${SAID}`), 24],
  ['mypy', linesOf(24, i => `${file(i)}.py:${i}: error: ${SAID}  [misc]`), 24],
  ['flake8', linesOf(24, i => `${file(i)}.py:${i}:1: B018 ${SAID}`), 24],
  ['rustc', linesOf(24, i => `warning: ${SAID}\n --> ${file(i)}.rs:${i}:1\n  |\n`), 24],
  ['kotlinc', linesOf(24, i => `w: file:///srv/${file(i)}.kt:${i}:9 ${SAID}`), 24],
  ['an older kotlinc', linesOf(24, i => `e: /srv/${file(i)}.kt: (${i}, 9): ${SAID}`), 24],
  ['javac', linesOf(24, i => `${file(i)}.java:${i}: error: ${SAID}\n    a + ${i};\n    ^`), 24],
  ['Maven', linesOf(24, i => `[ERROR] /srv/${file(i)}.java:[${i},9] ${SAID}`), 24],
  ['MSBuild', linesOf(24, i => `  1>C:\\My Shop\\P${i}.cs(${i},9): warning CS0219: ${SAID} [C:\\Shop.csproj]\r`), 24],
])('%s says a repeated message once, and comes back byte for byte', async (_, output, places) => {
  const { text, decision } = await compress(`${output}\n`)
  expect(decision.strategy).toBe('messages')
  expect(text.split(SAID)).toHaveLength(2)
  expect(text).toContain(`§1 ×${places} = `)
  expect(text.match(/ §1$/gm)).toHaveLength(places)
  expect(expand(text)).toBe(`${output}\n`)
})

test('every place keeps its file, its order, its severity and the name that sets it apart', async () => {
  expect(bodyOf((await compress(tsc)).text).split('\n', 10)).toEqual([
    `§1 ×12 = TS6133: ${SAID}`,
    "§2(x) ×12 = TS2339: Property '{x}' does not exist on type 'A | B'.",
    "  Property '{x}' does not exist on type 'B'.",
    '',
    'src/part0.ts',
    ' (0,9): error §1',
    ' (1,5): error §2(p1)',
    ' (2,9): error §1',
    ' (3,5): error §2(p3)',
    'src/part1.ts',
  ])
})

test('a short message that names something stays whole', async () => {
  const output = linesOf(40, i => `src/main/kotlin/Cart.kt:${i}:1: error: Unknown reference 'name${i}'.`)
  expect((await compress(output)).text).toContain(" 7:1: error: Unknown reference 'name7'.\n")
})

test('quoted source keeps a folder that the places lose', async () => {
  const root = '/srv/checkouts/harbour-shop/native/'
  const quoted = `    5 | // see ${root}notes.txt`
  const { text } = await compress(linesOf(20, i => `${root}${i}.c:5:3: warning: ${SAID}\n${quoted}`))
  expect(text).toContain(`\n…/7.c:5:3: warning: §1\n${quoted}\n`)
})

test('the colours of tsc cost nothing', async () => {
  expect((await compress(pretty)).text).toContain('src/part0.ts:10:3 - error §1\n\n10   total(0)\n     ~~~~~\n')
})

test('a log with a few diagnostics, or with very many, is left to log-stats', async () => {
  const log = `${linesOf(300, i => `${clock(i)} INFO compiled unit ${i}`)}\n${gcc}`
  expect((await compress(log)).decision.strategy).toBe('log-stats')
  const strategies = { messages: { options: { longestLog: 100 } } }
  const many = `${linesOf(12, i => `${clock(i)} INFO compiled unit ${i}`)}\n${linesOf(90, i => `a.c:${i}:1: warning: ${SAID}`)}`
  expect((await compress(many)).decision.strategy).toBe('messages')
  expect((await compress(many, { strategies })).decision.strategy).not.toBe('messages')
})

test.each([
  ['is full of colours', linesOf(60, i => `a.c:${i}:1: warning: ${SAID}\n    ${i} | ${colour(35, 'a + b')}`)],
  ['is long and mostly quotation', linesOf(200, i => `a.c:${i}:1: warning: ${SAID}\n    ${i} | ${'a + '.repeat(20)}b`)],
])('a log whose form %s is left to log-stats', async (_, log) => {
  expect((await compress(log)).decision.strategy).toBe('log-stats')
})

test('source lines that grep matched are never taken for messages', async () => {
  const { text } = await compress(linesOf(30, i => `src/shop/cart.ts:${i + 1}:3:  log('${SAID}')`))
  expect(text.split(SAID)).toHaveLength(31)
})

test.each([{ extends: 'density' }, { policy: 'strict' }])('%o does not get the form', async settings => {
  expect((await compress(tsc, settings)).text).not.toContain('§1')
})

test('a label with no definition is reported as damage', async () => {
  const { text } = await compress(tsc)
  expect(() => expand(text.replace('error §1', 'error §9'))).toThrow('§9 is not defined')
})

test.each([
  ['tsc', 'messages/1', tsc],
  ['ESLint', 'messages/1', eslint],
  ['gcc', 'messages/1', gcc],
  ['tsc --pretty', 'tsc-pretty/1', pretty],
])('%s decodes to the same bytes or is not proposed, whatever lines stray in', async (_, codec, output) => {
  const strays = [
    '',
    'see §1',
    '§1 ×2 = x',
    ' 3:1: x',
    ' (1,2)',
    '  1:1  error  a  b',
    '…/ = /a/',
    '  Hint',
    '1 a',
    ' ~',
  ]
  expect(await roundTrips(output, [...strays, `a.ts(1,1): error TS1: '{x}' ${SAID}`], codec)).toBeGreaterThan(20)
})
