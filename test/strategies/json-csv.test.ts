import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { expand } from '../../src/index.js'
import { bodyOf, compress, testGuard } from '../support/guard.js'
import { linesOf, records, recordsJson, times } from '../support/texts.js'

const roomy = value => JSON.stringify(value, null, 8)
const rowsOf = async value =>
  bodyOf((await compress(typeof value === 'string' ? value : roomy(value))).text).split('\n')

describe('what the model reads', () => {
  test('an array inside an object is a table in its place, with constants said once and nested keys as columns', async () => {
    const users = times(12, i => ({ site: { city: `City ${i}`, country: 'PT' }, active: true, id: i }))
    const rows = await rowsOf({ total: 12, users, next: null })
    expect([...rows.slice(0, 4), rows.at(-1)]).toEqual([
      '{"total":12,"users":table of 12 rows',
      'every row also has: {"site":{"country":"PT"},"active":true}',
      'id,site.city',
      '0,City 0',
      ',"next":null}',
    ])
  })

  test('null, "", missing, 1 and "1" stay apart, and numbers stay as spelt', async () => {
    const values = [
      'null',
      '""',
      undefined,
      '1',
      '"1"',
      '"null"',
      '1.10',
      '9007199254740993',
      '-0',
      '1E+2',
      '"a, \\"b\\""',
      '" x"',
    ]
    const source = `[${values.map((value, i) => `\n          { "position": ${i}, "description": "row ${i}"${value ? `, "value": ${value}` : ''} }`)}]`
    const cells = (await rowsOf(source)).slice(2).map(row => row.replace(/^\d+,row \d+,/, ''))
    expect(cells).toEqual([
      'null',
      '""',
      '',
      '1',
      '"1"',
      '"null"',
      '1.10',
      '9007199254740993',
      '-0',
      '1E+2',
      '"a, ""b"""',
      '" x"',
    ])
  })

  test('a column of numeric strings says so once', async () => {
    expect((await rowsOf(times(20, i => ({ zip: `0${1000 + i}`, size: i })))).slice(1, 3)).toEqual([
      'zip(string),size',
      '01000,0',
    ])
  })

  test('a long shared start of URLs is said once, but ids and names stay whole', async () => {
    const base = 'https://shop.example/api/items/'
    const rows = await rowsOf(
      times(10, i => ({ id: base + i, fileName: `${base}f${i}`, link: i === 9 ? 'ftp://other.example/9' : base + i })),
    )
    expect([rows[1], rows[3], rows.at(-1)]).toEqual([
      `… in link stands for ${base}`,
      `${base}0,${base}f0,…0`,
      `${base}9,${base}f9,ftp://other.example/9`,
    ])
  })

  test('a map keyed by id is a table with the key first', async () => {
    const rows = await rowsOf(Object.fromEntries(times(15, i => [`u${i}`, { score: i, level: i % 3 }])))
    expect(rows.slice(0, 3)).toEqual(['table of 15 rows by key', '(key),score,level', 'u0,0,0'])
  })

  test('nested tables, rare keys and texts of several lines stand under their row', async () => {
    const orders = times(12, i => ({
      id: i,
      note: i ? `n${i}` : 'two\nlines',
      ...(i === 0 && { rush: true }),
      parts: records(5 + i),
    }))
    expect((await rowsOf(orders)).slice(1, 8)).toEqual([
      'id,note',
      '0,↓',
      '\tnote: "two\\nlines"',
      '\trush: true',
      '\tparts: table of 5 rows',
      '\tid,name,price,inStock',
      '\t1,part-0,0,false',
    ])
  })

  test('lists of one object become columns too', async () => {
    expect((await rowsOf(times(12, i => ({ id: i, disks: [{ size: i * 8, zone: `z${i}` }] }))))[1]).toBe(
      'id,disks[0].size,disks[0].zone',
    )
  })

  test('where no table helps, the white space goes', async () => {
    const value = { grid: times(60, i => [i, -i]), 名称: 'a  b' }
    expect(await rowsOf(value)).toEqual([JSON.stringify(value)])
  })
})

test('JSON Lines come back as JSON Lines, also with a BOM, CRLF and blank lines', async () => {
  const lines = linesOf(30, i => JSON.stringify(records()[i]))
  expect(expand((await compress(`\ufeff${lines.replaceAll('\n', '\r\n')}\r\n\r\n`)).text)).toBe(lines)
})

test.each([
  ['cut short', recordsJson().slice(0, -30)],
  ['with a trailing comma', recordsJson().replace(/\n\]$/, ',\n]')],
  ['with a comment', recordsJson().replace('{', '{ // first')],
  ['with a repeated key', recordsJson().replace('"id": 1,', '"id": 1, "id": 2,')],
  ['with NaN', recordsJson().replace('2.5', 'NaN')],
  [
    'with a torn last line',
    `${linesOf(40, i => JSON.stringify({ time: `2026-03-02T09:00:${i + 10}Z`, level: 'info' }))}\n{"time":`,
  ],
  ['nested too deep', `${'[ '.repeat(5000)}${' ]'.repeat(5000)}`],
])('JSON %s passes through unchanged', async (_, text) => {
  expect(await compress(text)).toMatchObject({ text, decision: { attempts: [] } })
})

test('whatever JSON goes in comes back from expand equal', async () => {
  const tricky = [
    '',
    ' ',
    'a.b',
    'a,b',
    '"',
    '\n',
    '\r',
    '\t',
    '…',
    '…x',
    '↓',
    '(key)',
    'a(string)',
    'a[0]',
    '1',
    '007',
    'null',
    '[',
    '__proto__',
    '\ud800',
    '\\',
    '\u2028',
    'x stands for y',
    'table of 2 rows',
    'every row also has: {}',
    ': ',
  ]
  const text = fc.oneof(
    fc.constantFrom(...tricky),
    fc.string({ unit: 'binary', maxLength: 5 }),
    fc.constantFrom(...tricky).map(end => `https://files.example/very/long/${end}`),
  )
  const key = fc.oneof({ weight: 3, arbitrary: fc.constantFrom('id', 'link', 'child') }, text)
  const number = fc.constantFrom('0', '-0', '1', '1.10', '1e5', '18446744073709551615')
  const spell = entries => `{${[...new Map(entries)].map(([name, value]) => `${JSON.stringify(name)}:${value}`)}}`
  const { table } = fc.letrec(tie => ({
    value: fc.oneof(
      { maxDepth: 3, depthIdentifier: 'json' },
      fc.oneof(number, text.map(JSON.stringify), fc.constantFrom('null', 'true', '[]', '{}')),
      tie('table'),
      tie('object'),
      tie('object').map(one => `[${one}]`),
    ),
    object: fc.array(fc.tuple(key, tie('value')), { maxLength: 3 }).map(spell),
    table: fc
      .tuple(
        fc.array(fc.tuple(key, fc.array(fc.option(tie('value')), { minLength: 1, maxLength: 3 })), {
          minLength: 1,
          maxLength: 4,
        }),
        fc.integer({ min: 2, max: 6 }),
        fc.option(text),
      )
      .map(([columns, size, keyed]) => {
        const rows = times(size, i =>
          spell([
            ['a_rather_long_key_that_pays_for_a_table', `${i}`],
            ...columns.map(([name, cells]) => [name, cells[i % cells.length]]).filter(([, cell]) => cell !== null),
          ]),
        )
        return keyed === null ? `[${rows}]` : spell(rows.map((row, i) => [i ? keyed + i : keyed, row]))
      }),
  }))
  // An oracle that shares no code with the product: numbers become tagged strings, and JSON.parse does the rest.
  const values = json =>
    JSON.parse(
      json.replace(/"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g, (token, digits) =>
        digits ? `{"number":"${digits}"}` : token,
      ),
    )
  const guard = await testGuard()
  let tables = 0
  await fc.assert(
    fc.asyncProperty(table, async json => {
      const { text: sent, decision } = await guard.session().compress({ text: json + ' \n'.repeat(json.length + 400) })
      expect(decision).toMatchObject({ strategy: 'json-csv', attempts: [] })
      expect(values(expand(sent))).toEqual(values(json))
      if (sent.includes('json-table/1')) tables++
    }),
    { numRuns: 500 },
  )
  expect(tables).toBeGreaterThan(250)
})
