import { describe, expect, test } from 'vitest'
import { compress } from '../support/guard.js'
import { clock, linesOf, serviceLog, times } from '../support/texts.js'

const read = async log => (await compress(log)).text
const excerpt = async (log, options = {}) => {
  const { text, decision } = await compress(log, { strategies: { 'log-stats': { options } } })
  expect(decision.strategy).toBe('log-stats')
  return text
}
const statisticsOf = async (log, options = {}) => (await excerpt(log, options)).split('\n')[2]
const word = i => `${'bcdfghjklm'[i % 10]}a${'npqrstvwxz'[Math.floor(i / 10) % 10]}o${'bdgkm'[Math.floor(i / 100) % 5]}`
const date = i =>
  clock(i * 61)
    .replace('T', ' ')
    .replace('Z', '')
const hash = i => `a${((i + 1) * 2654435761).toString(16).slice(-6)}1`
const passes = (count = 120) => linesOf(count, i => `=== RUN   Test${word(i)}\n--- PASS: Test${word(i)} (0.00s)`)

describe('a date is no proof of a log: every row stays of', () => {
  test.each([
    ['a bucket listing', i => `${date(i)} ${String(9000 + i * 7).padStart(10)} photos/trip ${i} copy.jpg`],
    ['a listing of times and names', i => `${clock(i).slice(0, -1)} - volume${i}`],
    ['a listing that says "at"', i => `snapshot${i} was taken at ${date(i)}`],
    ['a history', i => `${date(500 - i)} +0000 Bump the parser from 1.${i} to 1.${i + 1}`],
    ['a history, oldest first', i => `${hash(i)} ${date(i)} Merge pull request #${i} from the fork`],
    ['a history with a graph', i => `${i % 4 ? '| *' : '*  '} ${hash(i)} Release the build number ${i}`],
    ['a query without a header', i => `${date(i)}|${word(i % 7)}|${i * 3}.50|payment was ${i % 2 ? 'taken' : 'held'}`],
    ['a query with a header', i => (i ? `${date(i)}  INFO   job ${i} ran` : 'started_at           level  note')],
  ])('%s', async (_, row) => {
    const rows = linesOf(200, row)
    expect(await read(rows)).toBe(rows)
  })
})

describe('a log with no level is known by', () => {
  const messages = [
    i => `fan speed ${3000 + i}`,
    i => `link ${i} is up`,
    i => `boot of rack ${i} took 4 s`,
    i => `temp=${i}`,
  ]
  test.each([
    ['its plain columns', i => `${700 + i} node-${i % 9} hw ${1772442000 + i} 1 ${messages[i % 4](i)}`],
    ['its messages between bars', i => `${date(i)}|Sensor|77|${messages[i % 4](i)}`],
    ['its one sentence', i => `${date(i)} copied batch ${i} to the replica`],
    ['its requests', i => `${date(i)} 10.0.0.1 GET /p/${i} - 80 - 10.0.0.2 curl 200 0 0 15`],
  ])('%s', async (_, row) => {
    expect((await excerpt(linesOf(600, row))).split('\n').length).toBeLessThan(40)
  })

  test.each([
    [
      'the steps of MSBuild',
      i =>
        `Project "C:\\w\\${word(i)}.csproj" on node 1 (default targets).\nCopyFiles:\n  Copying file from "obj\\${word(i)}.dll" to "bin\\${word(i)}.dll".`,
      "C:\\w\\Cart.cs(4,9): error CS0103: The name 'total' does not exist [C:\\w\\Cart.csproj]",
    ],
    [
      'the steps of xcodebuild',
      i =>
        `CompileC /b/${word(i)}.o /s/${word(i)}.m normal arm64 (in target 'App' from project 'App')\n    cd /s\n    export LANG\\=en_US\n    export SDK\\=${word(i)}\n    export ARCH\\=arm64\n`,
      "/s/Cart.m:4:9: error: use of undeclared identifier 'total'",
    ],
  ])('%s', async (_, step, error) => {
    const text = await excerpt(`${linesOf(60, step)}\n${error}\n${linesOf(60, step)}`)
    expect(text).toContain(error)
    expect(text.split('\n').length).toBeLessThan(60)
  })
})

describe('a table inside a log keeps every row:', () => {
  test.each([
    ['coverage by package', i => `ok  \tshop/p${i}\t0.1s\tcoverage: ${70 + (i % 9)}.0% of statements`],
    ['coverage by file', i => `src/m${i}.py      ${40 + i}      ${i % 5}    9${i % 5}%`],
    ['benchmarks', i => `BenchmarkSort/${i}-8 \t 1000\t ${200 + i} ns/op`],
    ['dated files', i => `${date(i)}.0000000000 ${500 + i} docs/part${i}.md`],
    ['files', i => `-rw-r--r-- 1 app app ${500 + i} Mar  2 09:00 part${i}.bin`],
  ])('%s', async (_, row) => {
    expect(await excerpt([passes(), linesOf(30, row), passes()].join('\n'))).toContain(linesOf(30, row))
  })
})

describe('a failing test keeps its name with all that it printed, under', () => {
  const said = (indent = '') => linesOf(30, i => `${indent}Checking row ${i}`)
  test.each([
    ['go test -v', `=== RUN   TestFee\n${said()}`, '--- FAIL: TestFee (0.00s)'],
    ['go test', `${said()}\n--- FAIL: TestFee (0.00s)`, ''],
    ['go test, when it crashes', `=== RUN   TestFee\n${said()}\npanic: boom`, ''],
    ['GoogleTest', `[ RUN      ] Fee.Adds\n${said()}\n[  FAILED  ] Fee.Adds (0 ms)`, ''],
    ['pytest', `____ test_fee ____\nE   assert 0\n---- Captured stdout call ----\n${said()}\n==== 1 failed ====`, ''],
    ['pytest -s', `t.py::test_fee starts\n${said()}\nFAILED`, ''],
    ['cargo', `---- fee::adds stdout ----\n${said()}\nfailures:`, ''],
    ['Jest', `  console.log\n${said('    ')}\nFAIL src/fee.test.js`, ''],
    ['Vitest', `stdout | fee.test.js > adds\n${said()}`, ' FAIL  fee.test.js > adds'],
  ])('%s', async (_, output, verdict) => {
    const text = await excerpt([passes(), output, passes(), verdict].join('\n'))
    expect(text).toContain(output)
  })
})

describe('an error keeps its file', () => {
  test.each([
    ['marked by a letter', i => `e: file:///app/Part${i}.kt:${i}:5 Unresolved reference.`],
    ['marked by a code', i => `app/part${i}.py:${i}:1: F821 undefined name 'x'`],
    ['marked in another language', i => `app/part${i}.c:${i}: Fehler: Typ unbekannt`],
    ['not marked at all', i => `./part${i}.go:${i}:2: undefined: total`],
  ])('%s', async (_, error) => {
    expect(await excerpt([passes(), linesOf(30, error), passes()].join('\n'))).toContain(linesOf(30, error))
  })

  test('that is named once above it, though another file has the same error', async () => {
    const warnings = linesOf(12, i => `  ${i + 1}:1  warning  Unexpected any  no-any`)
    const error = "  40:2  error  'x' is not defined  no-undef"
    const text = await excerpt(linesOf(30, i => `/app/p${i}.ts\n${warnings}\n${i % 10 === 4 ? `${error}\n` : ''}`))
    const files = text.split(error).map(before => before.match(/p\d+\.ts/g)?.at(-1))
    expect(files.slice(0, -1)).toEqual(['p4.ts', 'p14.ts', 'p24.ts'])
  })
})

describe('a line is not "similar" to the others if', () => {
  test.each([
    ['it took far longer', i => `INFO served order ${i} in ${20 + (i % 9)} ms`, 'INFO served order 70 in 31000 ms'],
    ['it wrote nothing', i => `INFO saved ${1000 + i * 977} bytes`, 'INFO saved 0 bytes'],
    ['its share is another', i => `INFO disk is ${40 + (i % 9)}% full`, 'INFO disk is 97% full'],
    ['its code is another', () => 'INFO job ended with code=0', 'INFO job ended with code=3'],
  ])('%s', async (_, usual, odd) => {
    expect(await excerpt(linesOf(150, i => `${clock(i)} ${i === 70 ? odd : usual(i)}`))).toContain(odd)
  })

  test.each(['Checking mirror ... unreachable', 'Checking mirror: connection refused by peer 7'])(
    'its step went another way: %s',
    async odd => {
      expect(await excerpt(linesOf(150, i => (i === 70 ? odd : `Checking ${word(i)} ... fine`)))).toContain(odd)
    },
  )
})

describe('the [统计] line counts only what is there:', () => {
  const access = (request, status) => `10.0.0.1 - - [02/Mar/2026:09:00:00 +0000] "${request} HTTP/1.1" ${status} 5`
  test.each([
    ['no status of a process', i => `${clock(0)} INFO worker ${i} exited, status=203`, ` · INFO=100 · ${clock(0)}`],
    ['no status in a query', i => access(`GET /o?status=200&p=${i}`, 404), ' · status404=100 · '],
    ['no method as a level', i => access(`TRACE /o/${i}`, 200), ' · status200=100 · '],
    ['no level in a message', i => `time=${clock(i)} msg="DEBUG mode ${i}" level=warn`, ' · WARN=100 · '],
    ['a level far from the start', i => `time=${clock(i)} msg="${'so long '.repeat(30)}" level=warn`, ' · WARN=100 · '],
  ])('%s', async (_, line, expected) => {
    expect(await statisticsOf(linesOf(100, line))).toContain(`100 lines${expected}`)
  })

  test('a span across noon', async () => {
    const log = linesOf(100, i => `2026-03-02 ${i < 50 ? '11:59:00 AM' : '01:00:00 PM'} INFO tick ${i}`)
    expect(await statisticsOf(log)).toContain('2026-03-02 11:59:00 AM → 2026-03-02 01:00:00 PM')
  })

  test('each record of a line that holds many, with bare CRs between them', async () => {
    const bundle = serviceLog(80, { 40: 'ERROR gateway is down' }).replaceAll('\n', '\r')
    const text = await excerpt([serviceLog(300), bundle, serviceLog(300)].join('\n'))
    expect(text).toContain('INFO=679 ERROR=1')
    expect(text).toContain(bundle)
  })
})

describe('an excerpt over its budget', () => {
  const chatter = times(400, i => `INFO ${word(i)} ${word(i + 7)} ${word(i * 3)} is ${word(i + 13)}`)
  const logOf = messages => messages.map((message, i) => `${clock(i)} ${message}`).join('\n')
  const trace = `ERROR checkout died\n${linesOf(8, i => `\tat app.Step${i}.run(Step.java:${i})`)}`

  test('keeps errors and warnings first, and counts the messages that it leaves out', async () => {
    const log = logOf(chatter.toSpliced(100, 0, trace).toSpliced(300, 0, 'WARN pool is low'))
    const { text, decision } = await compress(log, { strategies: { 'log-stats': { options: { budget: 2000 } } } })
    expect(decision.tokensAfter).toBeLessThanOrEqual(2000)
    expect(text).toContain(trace)
    expect(text).toContain('WARN pool is low')
    const gone = chatter.filter(message => !text.includes(message)).length
    expect(text).toContain(`left out for length: ${gone} other distinct messages`)
  })

  test('keeps a rare error in a flood of others, and counts the errors that it leaves out', async () => {
    const flood = times(900, i => (i === 450 ? 'ERROR disk is full' : `ERROR order ${i} was refused`))
    const text = await excerpt(logOf(flood), { budget: 2000 })
    expect(text).toContain('disk is full')
    expect(text).toContain(`left out for length: ${900 - text.match(/Z ERROR/g).length} errors`)
  })

  test('shows once, with a count, what many machines say', async () => {
    const text = await excerpt(logOf(times(900, i => `node-${i} ERROR link is down`)), { budget: 2000 })
    expect(text).toContain('node-0 ERROR link is down [×900 with this message]')
  })

  test('drops the ids before the time of routine records, and of no error', async () => {
    const ids = i => `rack-${i}-midplane-${i}-card-${i}-unit-${i}-port-${i}`
    const log = chatter.with(200, 'ERROR fan died').map((message, i) => `${ids(i)} ${clock(i)} ${message}`)
    const text = await excerpt(log.join('\n'), { budget: 2000 })
    expect(text).toContain(log[200])
    expect(text).toContain(` chars]${clock(201)} ${chatter[201]}`)
  })

  test('still names the file of every error', async () => {
    const errors = linesOf(3000, i => `part${Math.floor(i / 30)}.c:${i}:1: error: no member named m${i}`)
    const text = await excerpt(errors, { budget: 1000 })
    expect(new Set(text.match(/part\d+\.c/g)).size).toBe(100)
    expect(text.split('\n').length).toBeLessThan(300)
  })
})
