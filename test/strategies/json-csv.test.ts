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

describe('ragged records', () => {
  const rules = port => [
    { protocol: 'tcp', port, sources: ['10.0.0.0/8', 'office'] },
    { protocol: 'icmp', sources: ['anywhere'] },
  ]
  const walls = (more = () => ({})) =>
    times(14, i => ({ rules: rules(i % 2 ? 22 : 443), wallId: `w-${i}`, ...more(i) }))
  const legendOf = async value => (await compress(roomy(value))).text.split('\n')[1]

  test('lead with the key that names them, and say a long value once, in the first row that has it', async () => {
    expect((await rowsOf(walls())).slice(1, 6)).toEqual([
      'wallId,rules',
      'w-0,[{protocol=tcp port=443 sources=[10.0.0.0/8 office]},{protocol=icmp sources=[anywhere]}]',
      'w-1,[{protocol=tcp port=22 sources=[10.0.0.0/8 office]},{protocol=icmp sources=[anywhere]}]',
      'w-2,same as w-0',
      'w-3,same as w-1',
    ])
  })

  test('never point at a row whose name another row has too', async () => {
    const rows = await rowsOf(walls(i => (i === 13 ? { wallId: 'w-0' } : {})))
    expect([rows[4].slice(0, 6), rows[6]]).toEqual(['w-2,[{', 'w-4,same as w-2'])
  })

  test('keep a text that reads like a repeat apart from one', async () => {
    const rows = await rowsOf(walls(i => ({ note: i === 2 ? 'same as w-0' : `n${i}` })))
    expect(rows[4]).toBe('w-2,same as w-0,"same as w-0"')
  })

  test('lose only the quotes that no reader needs, also where there is no table', async () => {
    const odd = { port: '80', ready: 'True', env: ['A=b', 'c'], args: ['-c', 'run it'], 'odd key': '', sizes: [1, -2] }
    const [row] = await rowsOf({ odd, ...Object.fromEntries(times(40, i => [`key${i}`, `value${i}`])) })
    expect(row).toContain(
      '{odd={port="80" ready="True" env=["A=b",c] args=[-c,"run it"] "odd key"="" sizes=[1,-2]} key0=value0 key1=',
    )
  })

  test('have a legend that explains only what the text uses', async () => {
    const [object, list, repeat] = ['{k=v k=v} is an object', '[a b] is a list of 2', 'same as X = ']
    const explained = async value => {
      const legend = await legendOf(value)
      return [object, list, repeat, 'CSV'].filter(part => legend.includes(part))
    }
    expect(await explained(walls())).toEqual([object, list, repeat, 'CSV'])
    expect(await explained(times(40, i => ({ id: i, verbs: ['get', `v${i}`] })))).toEqual([list, 'CSV'])
    expect(await explained(Object.fromEntries(times(40, i => [`key${i}`, `value${i}`])))).toEqual([object])
  })
})

describe('a written form', () => {
  const form = (codec, text) => `[density #density-12345678 · original 1B]\n[${codec}: legend]\n${text}`

  test('of the first version keeps its meaning where the second has new syntax', () => {
    const text = 'table of 2 rows\nid,note\na,x\nb,same as a'
    expect(JSON.parse(expand(form('json-table/1', text)))[1].note).toBe('same as a')
    expect(JSON.parse(expand(form('json-table/2', text)))[1].note).toBe('x')
    expect(() => expand(form('json-table/1', '{a=b}'))).toThrow('is damaged')
  })

  test.each([
    ['names a row that is not above it', 'table of 2 rows\nid,note\na,same as b\nb,x', 'a repeat of nothing'],
    ['is cut short', '{a=[b c', 'no value'],
    ['repeats a key', '{a=1 a=2}', 'a repeated key'],
    ['nests without end', '['.repeat(5000), 'nesting deeper'],
    [
      'stands for more than a result may hold',
      `table of 9001 rows\nid,note\na,${'x'.repeat(1_000_000)}${'\nb,same as a'.repeat(9000)}`,
      'more than any result holds',
    ],
  ])('is refused if it %s', (_, text, cause) => {
    expect(() => expand(form('json-table/2', text))).toThrow(cause)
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
    'same as 0',
    'a=b',
    'a b',
    '}',
    'table',
    'True',
    '-1',
    '中文',
    '\u00a0',
  ]
  const text = fc.oneof(
    fc.constantFrom(...tricky),
    fc.string({ unit: 'binary', maxLength: 5 }),
    fc.constantFrom(...tricky).map(end => `https://files.example/very/long/${end}`),
  )
  // Long enough to be said once, and with enough words to pay for the bare notation.
  const bulky = fc.constantFrom(
    JSON.stringify('a long, long text '.repeat(5)),
    JSON.stringify('many\nlines\n'.repeat(9)),
    JSON.stringify(times(30, i => `word${i}`)),
    JSON.stringify(records(5)),
  )
  const key = fc.oneof({ weight: 3, arbitrary: fc.constantFrom('id', 'link', 'child') }, text)
  const number = fc.constantFrom('0', '-0', '1', '1.10', '1e5', '18446744073709551615')
  const spell = entries => `{${[...new Map(entries)].map(([name, value]) => `${JSON.stringify(name)}:${value}`)}}`
  const { table, object } = fc.letrec(tie => ({
    value: fc.oneof(
      { maxDepth: 3, depthIdentifier: 'json' },
      fc.oneof(number, text.map(JSON.stringify), fc.constantFrom('null', 'true', '[]', '{}')),
      bulky,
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
  const seen = { 'json-table/1': 0, 'json-table/2': 0, 'json/2': 0, 'jsonl-table/2': 0, 'this field of the row': 0 }
  const lines = fc
    .array(object, { minLength: 2, maxLength: 3 })
    .map(some => times(6, i => `{"id":${i},"event":${some[i % some.length]}}`))
  const tableless = fc
    .tuple(text, object)
    .map(([name, one]) => `[${JSON.stringify(times(70, i => `w${i}`))},${JSON.stringify(name)},${one}]`)
  await fc.assert(
    fc.asyncProperty(fc.oneof({ weight: 5, arbitrary: table }, lines, tableless), async source => {
      const json = [source].flat().join('\n')
      const { text: sent, decision } = await guard.session().compress({ text: json + ' \n'.repeat(json.length + 400) })
      expect(decision).toMatchObject({ strategy: 'json-csv', attempts: [] })
      expect(expand(sent).trim().split('\n').map(values)).toEqual([source].flat().map(values))
      for (const form of Object.keys(seen)) if (sent.includes(form)) seen[form]++
    }),
    { numRuns: 700 },
  )
  expect(Object.entries(seen).filter(([, count]) => count < 20)).toEqual([])
})
