import { describe, expect, test } from 'vitest'
import { compress } from '../support/guard.js'
import { clock, linesOf, prose, records, serviceLog, sourceCode } from '../support/texts.js'

const aggressive = text => compress(text, { policy: 'aggressive' })
const table = `id,item,price\n${linesOf(300, i => `${i},part-${i},${i * 3}`)}`

describe('under quality, even when it talks of errors', () => {
  test.each([
    ['table', 'a CSV export of a log', `time,level,message\n${linesOf(90, i => `${clock(i)},ERROR,job ${i} failed`)}`],
    [
      'table',
      'the same under a title, with semicolons',
      `Export\n\ntime;level;message\r\n${linesOf(90, i => `${clock(i)};ERROR;job ${i} failed\r`)}`,
    ],
    ['table', 'the same with tabs', `time\tlevel\tmessage\n${linesOf(90, i => `${clock(i)}\tERROR\tjob ${i} failed`)}`],
    ['table', 'readings with no header', linesOf(90, i => `${clock(i)},sensor,${i}.5`)],
    [
      'table',
      'a Markdown table',
      `| time | what |\n|---|---|\n${linesOf(90, i => `| ${clock(i)} | ERROR job ${i} failed |`)}`,
    ],
    [
      'table',
      'aligned columns',
      `TIME                   STATUS   NAME\n${linesOf(90, i => `${clock(i)}   Error    job-${i}`)}`,
    ],
    ['prose', 'an essay', prose()],
    [
      'prose',
      'a Chinese story',
      linesOf(60, i => `第${i}天，他终于承认了错误：那次失败并非意外，而是警告被所有人忽略了。`),
    ],
    [
      'prose',
      'a report that quotes a log',
      `# Outage\n\nWe saw this:\n\n\`\`\`\n${serviceLog()}\n\`\`\`\n\nThen we fixed it.`,
    ],
    ['prose', 'a long listing', linesOf(90, i => `-rw-r--r-- 1 dev dev ${i} 2026-03-02 09:00:00 error-${i}.log`)],
    ['code', 'source code', sourceCode()],
    ['code', 'code indented by tabs', `\tfail()\n${linesOf(90, i => `\tlog.Error(${i})`)}`],
    ['code', 'SQL', linesOf(90, i => `INSERT INTO log VALUES ('${clock(i)}', 'ERROR', ${i});`)],
  ])('%s is never compressed: %s', async (content, _, text) => {
    expect(await compress(text)).toMatchObject({ text, decision: { reason: 'kept-kind', content } })
  })
})

describe('under aggressive', () => {
  test('a table keeps its header, its ends, even steps and rows with errors', async () => {
    const { text, decision } = await aggressive(table.replace('part-133', 'error: see /var/parts/133'))
    expect(decision.strategy).toBe('table-sample')
    for (const row of [
      'id,item,price',
      '0,part-0,0',
      '146,part-146,438',
      '299,part-299,897',
      '133,error: see /var/parts/133,399',
    ])
      expect(text).toContain(`\n${row}`)
  })

  test('code keeps its declarations', async () => {
    const { text } = await aggressive(sourceCode())
    expect(text).toContain('export function check0(value) {\n[… 2-5]\nexport function check1(value) {')
  })

  test('very large JSON keeps its shape, and smaller JSON every value', async () => {
    const { text } = await aggressive(JSON.stringify({ page: 1, parts: records(2000) }))
    expect(text.split('\n').at(-1)).toBe(`{"page":1,"parts":${JSON.stringify(records(2)).slice(0, -1)},…]}`)
    expect((await aggressive(JSON.stringify(records(200)))).decision.strategy).toBe('json-csv')
  })

  test('other long text keeps its head and tail', async () => {
    const { text, decision } = await aggressive(prose(200))
    expect(decision.strategy).toBe('head-tail')
    expect(text).toMatch(/On day 0 .*\n\[… \d+-\d+\]\n.*On day 199 /s)
  })
})
