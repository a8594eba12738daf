import { describe, expect, test } from 'vitest'
import { peel } from '../../src/core/content/envelope.js'
import { expand } from '../../src/index.js'
import { compress } from '../support/guard.js'
import { linesOf, numbered, records, recordsJson, serviceLog, taggedRead, unifiedDiff } from '../support/texts.js'

const padded = separator => n => `${String(n).padStart(6)}${separator}`
const REMINDER = '\n\n<system-reminder>\nMind the files.\n</system-reminder>\n'

describe.each([
  [
    'tags and a gutter',
    '<path>/tmp/parts.json</path>\n<type>file</type>\n<content>\n',
    n => `${n}: `,
    '\n\n(End of file - total 182 lines)\n</content>',
  ],
  ['an arrow gutter and a reminder', '', padded('→'), REMINDER],
  ['cat -n', "Here's the result of running `cat -n` on /tmp/parts.json:\n", padded('\t'), ''],
  [
    'an editor view',
    "Here's the content of /tmp/parts.json with line numbers (which has a total of 182 lines):\n",
    padded('  '),
    '',
  ],
  ['an exit code', '', undefined, '\n[exit code: 3]'],
  [
    'standard error and a signal',
    '',
    undefined,
    '\n[stderr]\nwarning: slow\n[timed out after 400ms]\n[killed by signal: SIGTERM]',
  ],
  ['standard error alone', '[stderr]\n', undefined, '\n[exit code: 1]'],
  ['a sentence on the exit code', '', undefined, '\n[The command completed with exit code 1.]'],
  ['an exit code first', 'Exit code: 2\nWall time: 0.1 seconds\nOutput:\n', undefined, ''],
  ["pi's word on an abort", '', undefined, '\n\nCommand aborted'],
  ["OpenCode's word on an abort", '', undefined, '\n\n<shell_metadata>\nUser aborted the command\n</shell_metadata>'],
  ["pi's word on a timeout", '', undefined, '\n\nCommand timed out after 5 seconds'],
  [
    "OpenCode's word on a timeout",
    '',
    undefined,
    '\n\n<shell_metadata>\nshell tool terminated command after exceeding timeout 5000 ms.\n</shell_metadata>',
  ],
  ['a fence', '```json\n', undefined, '\n```\n'],
  ['a command and its streams', 'Ran command: `list`\n\n```stdout\n', undefined, '\n```\n\n`oops`\n\nReturn code: 1\n'],
  [
    'a command of several lines',
    'Ran command:\n```bash\ncd w\nlist\n```\n\n```stdout\n',
    undefined,
    '\n```\n\n```stderr\na\nb\n```\n\n',
  ],
  ['a notebook result', 'Executed code block.\n\n````stdout\nhi\n````\n\nResult:\n````\n', undefined, '\n````\n\n'],
])('JSON inside %s', (_, head, gutter, tail) => {
  test('is compressed, and all but the gutter is put back', async () => {
    const { text } = await compress(
      head + (gutter ? numbered(recordsJson(), gutter) : recordsJson()) + tail,
      gutter && { tool: 'read', args: { path: '/tmp/parts.json' } },
    )
    expect(text.startsWith(`${head}[density #density-`)).toBe(true)
    expect(text.endsWith(`30,part-29,72.5,true${tail}`)).toBe(true)
    expect(expand(text)).toBe(head + JSON.stringify(records()) + tail)
  })
})

test('one-line output between single backticks is found', async () => {
  const wrapped = `Ran allowlisted command: \`cat /tmp/parts.json\`\n\n\`${JSON.stringify(records())}\`\n\n`
  const { text } = await compress(wrapped)
  expect(text).toContain('table of 30 rows')
  expect(expand(text)).toBe(wrapped)
})

describe('a partial read', () => {
  const footer = '(Showing lines 201-320 of 900. Use offset=321 to continue.)'

  test('is no JSON document, even if it parses', async () => {
    const wrapped = taggedRead('/tmp/parts.json', recordsJson(), { from: 201, footer })
    expect(expand((await compress(wrapped)).text)).toBe(wrapped)
    expect((await compress(recordsJson(), { tool: 'read', args: { path: '/tmp/parts.json', limit: 182 } })).text).toBe(
      recordsJson(),
    )
  })

  test("of a log is counted as a part, and its gaps go by the file's line numbers", async () => {
    const { text } = await compress(taggedRead('app.log', serviceLog(), { from: 201, footer }))
    expect(text).toContain('[统计] 120 lines (this part only) · INFO=120')
    expect(text).toContain('\n[… 205-314]\n')
    expect(text.endsWith(`\n\n${footer}\n</content>`)).toBe(true)
  })

  test('that the host cut keeps its notice', async () => {
    const notice = '\n\n[output truncated; full output: /tmp/out.log]'
    const { text } = await compress(serviceLog().slice(30) + notice)
    expect(text).toContain('(this part only)')
    expect(text.endsWith(notice)).toBe(true)
  })
})

describe('a file that people edit or apply stays as it is', () => {
  const manifest = JSON.stringify({ name: 'app', files: records() }, null, 2)

  test.each([
    ['package.json', manifest],
    ['C:\\app\\tsconfig.build.json', manifest],
    ['.vscode/anything.json', manifest],
    ['locales/en.json', manifest],
    ['theme.json', JSON.stringify(Object.fromEntries(records(90).map(({ name, id }) => [name, id])), null, 8)],
    ['data/parts.json', manifest],
    ['fixtures/events.jsonl', linesOf(30, i => JSON.stringify(records()[i]))],
    ['fix.patch', unifiedDiff()],
    ['changes.txt', unifiedDiff()],
    ['notes.md', serviceLog()],
    ['.gitignore', linesOf(80, i => `build/generated/sources/part${i}`)],
  ])('%s, however it is read', async (path, content) => {
    const reads = [
      compress(taggedRead(path, content), { policy: 'aggressive', strategies: { 'line-numbers': { enabled: false } } }),
      compress(content, { tool: 'mcp__fs__read_file', args: { path } }),
      compress(content, { tool: 'Read', args: JSON.stringify({ file_path: path }) }),
      compress(content, { tool: 'bash', args: { command: `cd app && cat '${path}' | head -n 500` } }),
      compress(content, { tool: 'shell', args: { command: ['bash', '-lc', `sed -n '1,500p' ${path}`] } }),
      compress(`Ran allowlisted command: \`cat ${path}\`\n\n\`\`\`stdout\n${content}\n\`\`\`\n\n`),
    ]
    for (const { decision } of await Promise.all(reads)) expect(decision.reason).toBe('editable-file')
  })

  test.each([
    ['/tmp/parts.json', manifest, 'json-csv'],
    ['logs/events.jsonl', linesOf(30, i => JSON.stringify(records()[i])), 'json-csv'],
    ['logs/app.log.1', serviceLog(), 'log-stats'],
    ['/var/log/syslog', serviceLog(), 'log-stats'],
  ])('while %s is compressed', async (path, content, strategy) => {
    expect((await compress(taggedRead(path, content))).decision.strategy).toBe(strategy)
  })

  test('while what a program makes of it is compressed', async () => {
    expect(
      (await compress(recordsJson(), { tool: 'bash', args: { command: 'cat package.json | jq .files' } })).decision
        .strategy,
    ).toBe('json-csv')
  })
})

test.each([
  ['...output truncated...\n\nFull output saved to: /tmp/tool_1\n\n', ''],
  ['', '\n\n[Showing last 50.0KB of line 1 (line is 80.0KB). Full output: /tmp/pi-1.log]'],
  ['', '\n\n[40 more lines in file. Use offset=121 to continue.]'],
])('the note %j%j on a cut is wrapping, and marks the text as partial', (head, tail) => {
  expect(peel(`${head}one\ntwo${tail}`)).toMatchObject({ head, body: 'one\ntwo', tail, partial: true })
})
