import fc from 'fast-check'
import { expect, test } from 'vitest'
import { expand } from '../../src/index.js'
import { compress } from '../support/guard.js'
import { code, coldRequest, read, results, step, user } from '../support/sessions.js'
import { numbered, taggedRead } from '../support/texts.js'

const FILE = code('cart', 63)
const arrow = n => `${String(n).padStart(6)}→`
const tab = n => `${String(n).padStart(6)}\t`
const READ = { tool: 'Read', args: { file_path: 'src/cart.js' } }
const numbersIn = text => [...text.matchAll(/^ *(\d+)(?:→|\t|: )/gm)].map(([, number]) => Number(number))

test('a view keeps the number of its first, its last and every fifth line, and each line as it is', async () => {
  const { text, decision } = await compress(numbered(FILE, arrow, 98), READ)
  expect(decision).toMatchObject({ strategy: 'line-numbers', kind: 'exact' })
  expect(numbersIn(text)).toEqual([98, 100, 105, 110, 115, 120, 125, 130, 135, 140, 145, 150, 155, 160])
  expect(
    text
      .split('\n')
      .slice(2)
      .map(line => line.replace(/^ *\d+→/, '')),
  ).toEqual(FILE.split('\n'))
})

test.each([
  ['arrows', numbered(FILE, arrow), READ],
  ['tabs without padding', numbered(code('cart', 200), n => `${n}\t`), READ],
  ['tags', taggedRead('src/cart.js', FILE), { tool: 'read' }],
  ['a tag on the first line', taggedRead('src/cart.js', FILE).replace('<content>\n', '<content>'), { tool: 'read' }],
  ['CRLF and a final line feed', `${numbered(FILE.replaceAll('\n', '\r\n'), arrow)}\r\n`, READ],
  ['nl -ba', `Exit code: 0\nOutput:\n${numbered(FILE, tab)}\n`, { tool: 'bash', args: { command: 'nl -ba cart.js' } }],
  ['a JSON string', JSON.stringify({ exit_code: 0, output: numbered(FILE, tab) }), { tool: 'exec' }],
])('a view with %s is thinned, and expand gives it back byte for byte', async (_, original, call) => {
  const { text } = await compress(original, call)
  expect(text).toContain('lines/1')
  expect(expand(text)).toBe(original)
})

test('both sides of a gap keep their numbers', async () => {
  const original = [numbered(code('a', 33), tab, 1), '...', numbered(code('b', 30), tab, 202)].join('\n')
  const { text } = await compress(original, {
    tool: 'bash',
    args: { command: "nl -ba a.js | sed -n '1,33p;202,231p'" },
  })
  expect(numbersIn(text)).toEqual([1, 5, 10, 15, 20, 25, 30, 33, 202, 205, 210, 215, 220, 225, 230, 231])
  expect(expand(text)).toBe(original)
})

test('a line that starts like a number keeps its own', async () => {
  const { text } = await compress(numbered(FILE.replace('\n', '\n40→ is no gutter\n'), arrow), READ)
  expect(text).toContain('\n2→40→ is no gutter\n')
})

test('whatever lines a file has, and wherever its numbers jump, the view comes back', async () => {
  const line = fc.constantFrom(
    '',
    '\tx',
    '  y',
    '7→z',
    '12: w',
    '3\t4',
    '[lines/1, next 2 lines: x]',
    'return total + offset(1)',
  )
  const rows = fc.array(fc.tuple(line, fc.nat(25)), { minLength: 150, maxLength: 200 })
  let thinned = 0
  const property = fc.asyncProperty(rows, fc.constantFrom(arrow, tab), async (lines, gutter) => {
    let number = 0
    const original = lines
      .map(([text, luck]) => {
        if (luck === 7) return text
        number += luck === 9 ? 2 : 1
        return gutter(number) + text
      })
      .join('\n')
    const { text } = await compress(original, READ)
    if (text !== original) thinned++
    expect(text === original ? text : expand(text)).toBe(original)
  })
  await fc.assert(property, { numRuns: 40 })
  expect(thinned).toBeGreaterThan(10)
})

test.each([
  ['under policy: strict', { ...READ, policy: 'strict' }],
  ['under the preset density', { ...READ, extends: 'density' }],
  ['for a tool that also inserts by line', { tool: 'str_replace_editor', args: { command: 'view', path: 'a.js' } }],
])('%s, every number stays', async (_, settings) => {
  expect((await compress(numbered(FILE, tab), settings)).text).toBe(numbered(FILE, tab))
})

test('once the agent has edited by line number, every number stays', async () => {
  const [before, after] = ['a', 'b'].map(name => numbered(code(name, 60), arrow))
  const edit = step('edit_file', { path: 'a.js', start_line: 3, end_line: 4, text: 'x' }, 'Done.')
  const sent = results(await coldRequest([user('Go.'), ...read('a.js', before), ...edit, ...read('b.js', after)]))
  expect(sent[0]).toContain('lines/1')
  expect(sent[2]).toBe(after)
})

test.each([
  [
    'the keys of a table',
    `MESSAGES = {\n${numbered(FILE, n => `    ${n}: `)}\n}`,
    { tool: 'read_file', args: { path: 'm.py' } },
  ],
  ['the first column of a file', numbered(FILE, tab), { tool: 'bash', args: { command: 'cat ids.txt' } }],
])('%s is no gutter', async (_, original, call) => {
  expect((await compress(original, call)).text).toBe(original)
})
