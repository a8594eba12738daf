import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { compress } from '../support/guard.js'
import { clock, linesOf, serviceLog, times } from '../support/texts.js'

const shown = async log => {
  const { text, decision } = await compress(log, {
    strategies: { messages: { enabled: false }, 'log-stats': { options: { minChars: 0 } } },
  })
  expect(decision.strategy).toBe('log-stats')
  return text
}
const statisticsOf = async log => (await shown(log)).split('\n')[2]
const two = n => String(n % 60).padStart(2, '0')
const word = i => `${'bcdfghjklm'[i % 10]}a${'npqrstvwxz'[Math.floor(i / 10) % 10]}o`

test('a log with no error is its head, its tail and a count', async () => {
  const lines = serviceLog().split('\n')
  expect((await shown(lines.join('\n'))).split('\n').slice(3)).toEqual([
    `${lines[0]} [×120 similar]`,
    ...lines.slice(1, 4),
    '[… 5-114]',
    ...lines.slice(-6),
  ])
})

test('a rare message stays, among many that are alike', async () => {
  expect(await shown(serviceLog(200, { 77: 'INFO leader changed to node-b' }))).toContain(
    'INFO leader changed to node-b\n',
  )
})

describe('the [统计] line', () => {
  test('counts levels and statuses exactly', async () => {
    const line = fc.tuple(fc.constantFrom('INFO', 'WARN', 'DEBUG', 'ERROR'), fc.constantFrom(200, 404, 503))
    await fc.assert(
      fc.asyncProperty(fc.array(line, { minLength: 100, maxLength: 150 }), async drawn => {
        const counts = Object.fromEntries(
          (await statisticsOf(linesOf(drawn.length, i => `${clock(i)} ${drawn[i][0]} served status=${drawn[i][1]}`)))
            .match(/\w+=\d+/g)
            .map(pair => pair.split('=')),
        )
        const expected = {}
        for (const key of drawn.flatMap(([level, status]) => [level, `status${status}`]))
          expected[key] = String(Number(expected[key] ?? 0) + 1)
        expect(counts).toEqual(expected)
      }),
      { numRuns: 25 },
    )
  })

  test('is not misled by what messages say', async () => {
    const log = serviceLog(60, {
      9: 'INFO retry after ERROR in 500 ms',
      10: 'the level was set to DEBUG today',
      11: 'INFO expires 2031-01-01T00:00:00Z',
    })
    expect(await statisticsOf(log)).toBe(`[统计] 60 lines · INFO=59 · status200=57 · ${clock(0)} → ${clock(59)}`)
  })

  test('spans earliest to latest when lines are out of order', async () => {
    expect(await statisticsOf(linesOf(60, i => `${clock((i + 30) % 60)} INFO tick ${i}`))).toContain(
      `${clock(0)} → ${clock(59)}`,
    )
  })

  test.each([
    [
      'an access log',
      i => `10.0.0.${i} - - [02/Mar/2026:09:00:${two(i)} +0000] "GET /p/${i} HTTP/1.1" ${i % 10 ? 200 : 502} 500`,
      'status200=54 status502=6 · 02/Mar/2026:09:00:00 +0000 → 02/Mar/2026:09:00:59 +0000',
    ],
    ['syslog', i => `Mar  2 09:00:${two(i)} web cron[${i}]: session opened`, 'Mar  2 09:00:00 → Mar  2 09:00:59'],
    ['logfmt', i => `time="${clock(i)}" level=${i ? 'info' : 'warning'} msg="tick ${i}"`, 'WARNING=1 INFO=59'],
    [
      'Python logging',
      i => `2026-03-02 09:00:${two(i)},120 - app - INFO - tick ${i}`,
      'INFO=60 · 2026-03-02 09:00:00,120',
    ],
    ['Python without times', i => `INFO:worker:handled job number ${i}`, 'INFO=60'],
    ['glog', i => `${i ? 'I' : 'E'}0302 09:00:${two(i)}.000001   77 sync.go:12] synced ${i}`, 'ERROR=1 INFO=59'],
    ['logcat', i => `03-02 09:00:${two(i)}.100  100  200 D Radio: signal ${i}`, 'DEBUG=60'],
    ['tab-separated fields', i => `${clock(i)}\tinfo\tserver\ttick ${i}`, 'INFO=60'],
    ['colours', i => `\x1b[2m${clock(i)}\x1b[0m \x1b[32mINFO\x1b[0m tick ${i}`, 'INFO=60'],
    [
      'a Chinese log',
      i => `2026年3月2日 09:00:${two(i)} [${i === 9 ? '错误' : '信息'}] 已处理订单${i}号`,
      '信息=59 错误=1',
    ],
  ])('reads %s', async (_, line, expected) => {
    expect(await statisticsOf(linesOf(60, line))).toContain(expected)
  })
})

describe('errors', () => {
  test('that differ only in time fold, with count and first and last time', async () => {
    const text = await shown(
      serviceLog(120, { 20: 'ERROR pool empty', 50: 'ERROR pool empty', 90: 'ERROR pool empty' }),
    )
    expect(text.split('\n').filter(line => line.includes('pool empty'))).toEqual([
      `${clock(20)} ERROR pool empty [×3, ${clock(20)} → ${clock(90)}]`,
    ])
  })

  test.each([
    ['an id', i => `ERROR order ${7000 + i} was refused`],
    ['an address', i => `ERROR no route to 10.0.0.${i}:443`],
    ['a hardware address', i => `ERROR link down on 00:11:22:33:44:${10 + i}`],
    ['an id, with no level', i => `Failed to bill order ${7000 + i}`],
  ])('that differ in %s stay apart', async (_, error) => {
    const text = await shown(serviceLog(400, Object.fromEntries(times(40, i => [10 + i * 9, error(i)]))))
    for (let i = 0; i < 40; i++) expect(text).toContain(`${error(i)}\n`)
  })

  const frames = make => times(20, make)
  test.each([
    [
      'a Java trace',
      [
        'java.lang.IllegalStateException: closed',
        ...frames(i => `\tat app.Step${i}.run(Step${i}.java:${i})`),
        'Caused by: java.io.EOFException',
        '\t... 9 more',
      ],
    ],
    [
      'a Python trace',
      [
        'Traceback (most recent call last):',
        ...frames(i => `  File "/app/m${i}.py", line ${i}, in run\n    step(${i})`),
        'KeyboardInterrupt',
      ],
    ],
    [
      'a Go panic',
      [
        'panic: index out of range',
        '',
        'goroutine 1 [running]:',
        ...frames(i => `main.step${i}(0x${i})\n\t/app/main.go:${i} +0x1d`),
      ],
    ],
    [
      'a Rust diagnostic',
      [
        'error[E0308]: mismatched types',
        '  --> src/lib.rs:4:5',
        ...frames(i => `${i + 10} |     let v${i} = ${i};`),
        '   = note: expected u8',
      ],
    ],
    [
      'a pytest section',
      [
        '________ test_total ________',
        '',
        ...frames(i => `    row${i} = make(${i})`),
        '>   assert total == 4',
        'E   assert 5 == 4',
        '',
        'tests/test_cart.py:9: AssertionError',
      ],
    ],
    [
      'a Jest block',
      ['  ● cart › adds up', '', '    Expected: 4', '    Received: 5', '', ...frames(i => `      ${i} | add(${i})`)],
    ],
  ])('keep %s whole', async (_, block) => {
    const passes = linesOf(100, i => `test cart::${word(i)}_handles_error ... ok`)
    const text = await shown([passes, ...block, passes].join('\n'))
    expect(text).toContain(block.join('\n'))
    expect(text.match(/handles_error/g).length).toBeLessThan(15)
  })

  test('keep the untimed lines of their record, and frames that were shown are not shown again', async () => {
    const trace = id =>
      `ERROR job ${id} died\nquery was: select ${id}\n${linesOf(12, i => `\tat app.Step${i}.run(Step.java:${i})`)}`
    const text = await shown(serviceLog(120, { 30: trace(1), 60: trace(2) }))
    expect(text).toContain(trace(1))
    expect(text).toContain('ERROR job 2 died\nquery was: select 2 [then 12 lines as shown before]')
  })

  test('on an overlong line keep its ends and its hard facts', async () => {
    const filler = 'x = y; '.repeat(2000)
    const text = await shown(
      serviceLog(20, { 9: `ERROR script ${filler} https://cdn.example/app.js ${filler} is broken` }),
    )
    expect(text).toMatch(/ERROR script .*\[… \d+ chars\]https:\/\/cdn\.example\/app\.js\[… \d+ chars\].* is broken\n/)
  })
})

test("a CI log loses the runner's time prefix and keeps the plain lines that explain its failure", async () => {
  const failure = [
    'These files need formatting:',
    ...times(5, i => `src/part${i}.ts`),
    '##[error]Process completed with exit code 1.',
  ]
  const steps = times(150, i => `   Compiling ${word(i)} v1.${i}.0`)
  const text = await shown(
    [...steps, ...failure, ...steps].map((line, i) => `${clock(i).replace('Z', '.1234567Z')} ${line}`).join('\r\n'),
  )
  expect(text).toContain(`\n${failure.join('\n')}\n`)
  expect(text).toContain('without time prefixes')
})

test('compiler output keeps each error and one example of each warning', async () => {
  const warnings = linesOf(60, i => `src/unit${i}.c:${i}:5: warning: unused variable 'tmp${i}' [-Wunused]`)
  const text = await shown(`${warnings}\nsrc/main.c:9:1: error: expected ';'\n${warnings}`)
  expect(text).toContain('[-Wunused] [×120 similar]')
  expect(text).toContain("src/main.c:9:1: error: expected ';'")
})

test('a progress bar is its last state, and an error that it overwrote stays', async () => {
  const bar = times(101, i => `Receiving objects: ${i}% (${i}/100)`)
  const text = await shown(`Cloning\n${bar.join('\r')}\n${bar.toSpliced(50, 0, 'error: reset at 50%').join('\r')}\n`)
  expect(text.split('\n').slice(3)).toEqual(['Cloning', bar[100], `error: reset at 50%\r${bar[100]}`])
})

test('records that end in bare CRs are not taken for progress', async () => {
  const log = times(60, i => `${clock(i)} INFO shard ${i}/60 is at 50%`)
  expect(
    (await compress(log.join('\r'), { strategies: { 'log-stats': { options: { longestLine: 9000 } } } })).text,
  ).toBe(log.join('\r'))
})
