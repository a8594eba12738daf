// What the model really receives. Claude Code numbers a Read's lines anew after some kinds of hook.
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { expand } from '../../src/index.js'
import { bash, claudeCode, lastResult, RECALL, resultsOf } from '../support/claude-code.js'
import { ROOT } from '../support/cli.js'
import { compress, markerIn } from '../support/guard.js'
import {
  linesOf,
  numbered,
  prose,
  records,
  recordsJson,
  serviceLog,
  sourceCode,
  unifiedDiff,
} from '../support/texts.js'

const CODE = sourceCode(60)
const textsIn = request => resultsOf(request).map(result => result.text)
const asRead = (text, from) => numbered(text, n => `${n}\t`, from)
const onFile = (host, name, file, more) => ({ name, input: { file_path: join(host.workspace, file), ...more } })

test('a Read keeps true line numbers, and the file can be edited after it', async () => {
  const host = claudeCode({ 'checks.js': CODE })
  const edit = onFile(host, 'Edit', 'checks.js', { old_string: 'check41(', new_string: 'verify41(' })
  const { last } = await host.run('Rename it.', [onFile(host, 'Read', 'checks.js', { offset: 23 }), edit])
  const [view] = textsIn(last)

  expect(view.match(/^\d+\t/gm).length).toBeLessThan(70)
  expect(expand(view)).toBe(asRead(CODE.split('\n').slice(22).join('\n'), 23))
  expect(readFileSync(join(host.workspace, 'checks.js'), 'utf8')).toContain('verify41(')
})

test('lines that are in sight become pointers, and what has changed keeps its number', async () => {
  const host = claudeCode({ 'checks.js': CODE })
  const read = onFile(host, 'Read', 'checks.js')
  const change = name => onFile(host, 'Edit', 'checks.js', { old_string: `${name}(`, new_string: `new_${name}(` })
  const write = onFile(host, 'Write', 'notes.txt', { content: prose(9) })
  const steps = [read, change('check41'), read, change('check7'), write, onFile(host, 'Read', 'notes.txt')]
  const { last } = await host.run('Rename them.', steps, ['--permission-mode', 'acceptEdits'])
  const [, , again, , , written] = textsIn(last)

  expect(again.split('\n').slice(1)).toEqual([
    expect.stringMatching(/^\[= lines 1-205: as lines 1-205 of the previous Read `.*checks\.js`\]$/),
    '206\texport function new_check41(value) {',
    '[= lines 207-300: as lines 207-300 of the source just named]',
  ])
  expect(written).toContain('as in "content" of the previous Write')
  expect(resultsOf(last).filter(result => result.isError)).toEqual([])
  expect(readFileSync(join(host.workspace, 'checks.js'), 'utf8')).toContain('new_check7(')
})

test('each kind of rewrite arrives as the library makes it, from parallel calls too, and an image stays', async () => {
  const log = serviceLog(120, { 60: 'ERROR payment gateway timed out' })
  const matches = linesOf(40, n => `src/billing/checks/part-${n % 2}.js:${n + 1}:  const limit = readLimit(${n})`)
  const outputs = { diff: unifiedDiff().trim(), matches, orders: recordsJson(40) }
  const host = claudeCode({
    ...outputs,
    'emit.sh': 'cat "$1"',
    'service.log': log,
    'panel.png': readFileSync(`${ROOT}docs/panel.png`),
  })
  const calls = [
    ...Object.keys(outputs).map(name => bash(`sh emit.sh ${name}`)),
    onFile(host, 'Read', 'service.log', { offset: 5 }),
  ]
  const { last } = await host.run('Look.', [calls, onFile(host, 'Read', 'panel.png')])
  const rewrites = await Promise.all(Object.values(outputs).map(text => compress(text, { locale: 'en' })))
  const [excerpt] = textsIn(last).filter(text => text.includes('[统计]'))

  expect(rewrites.map(({ decision }) => decision.strategy)).toEqual(['diff', 'listing', 'json-csv'])
  expect(textsIn(last)).toEqual(expect.arrayContaining(rewrites.map(({ text }) => text)))
  // The gaps name the file's own lines, and the error is its 61st.
  expect(excerpt).toMatch(/\[… \d+-60\]\n\S+ ERROR payment gateway timed out\n\[… 62-\d+\]/)
  expect(JSON.stringify(last.messages)).toContain('"type":"image"')
})

test("an MCP server's result is rewritten", async () => {
  const host = claudeCode({ 'parts.json': recordsJson(40) })
  const stock = { command: process.execPath, args: [`${ROOT}test/support/mcp-server.mjs`, 'parts.json'] }
  const flags = ['--mcp-config', JSON.stringify({ mcpServers: { stock } }), '--allowedTools', 'mcp__stock']
  const { last } = await host.run('List.', [{ name: 'mcp__stock__list', input: {} }], flags)
  expect(JSON.parse(expand(lastResult(last)))).toEqual(records(40))
})

test('the file behind an oversized output is rewritten, and counts against its preview', async () => {
  const host = claudeCode({
    'long.log': serviceLog(2000, { 1900: 'ERROR disk is full' }),
    'long.txt': linesOf(900, n => `Sentence ${n} of the report says in plain words what the ${n}th reader thought.`),
    'orders.out': recordsJson(3000),
  })
  const recall = request => ({ name: RECALL, input: { marker: markerIn(lastResult(request)), lines: '1500' } })
  const steps = [bash('cat long.log'), recall, bash('cat long.txt'), bash('cat orders.out'), bash('cat long.log')]
  const { requests, last, session } = await host.run('Look.', steps)
  const [log, recalled, report, orders, again] = textsIn(last)

  expect(log).toContain('ERROR disk is full')
  expect(log).not.toContain('<persisted-output>')
  expect(recalled).toContain('/items/1499 ')
  // The one has no rewrite, and that of the other is larger than Claude Code would show.
  for (const preview of [report, orders]) expect(preview).toMatch(/^<persisted-output>/)
  expect(again).toBe(log)
  const { saved } = host.ledger(session)
  expect(saved.entryCount).toBe(2)
  // A preview has about 1,000 tokens, and the whole log 50,000.
  expect(saved.static).toBeLessThan(2000)
  expect(saved.carried).toBeLessThan(1000 * requests.length)
})
