import { describe, expect, test } from 'vitest'
import { storedFrame as zstdFrame } from '../../src/formats/dsh/zstd.js'
import { readTranscript } from '../../src/formats/transcripts/read.js'
import { answer, step, user } from '../support/sessions.js'
import {
  anthropicRequest,
  claudeCodeLog,
  codexLog,
  dshLog,
  gptmeLog,
  jsonl,
  opencodeMessages,
  piLog,
} from '../support/transcripts.js'

const read = content => readTranscript(Buffer.from(content), 'file')
const CHAT = [user('Check it.'), ...step('shell', { command: 'check' }, 'All well.'), answer('Fine.')]
const gist = ({ steps }) =>
  steps.map(({ message: { role, content, tool_calls } }) =>
    tool_calls ? [tool_calls[0].function.name, JSON.parse(tool_calls[0].function.arguments)] : [role, content],
  )
const GIST = [
  ['user', 'Check it.'],
  ['shell', { command: 'check' }],
  ['tool', 'All well.'],
  ['assistant', 'Fine.'],
]

const LOGS = [
  ['claude-code', claudeCodeLog('All well.')],
  ['codex', codexLog('All well.')],
  ['dsh', dshLog('All well.')],
  ['gptme', gptmeLog('All well.', '```shell\ncheck\n```')],
  ['gptme', gptmeLog('All well.', '<tool-use>\n<shell>\ncheck\n</shell>\n</tool-use>')],
  ['gptme', gptmeLog('All well.', '@shell(c1): {"command": "check"}', { call_id: 'c1' })],
  ['chat', CHAT],
  ['pi', piLog('All well.')],
  ['opencode', opencodeMessages('All well.')],
]

test.each([
  ...LOGS.map(([format, records]) => [format, jsonl(records)]),
  ['chat', JSON.stringify(CHAT)],
  ['gptme', JSON.stringify(LOGS[3][1])],
  ['chat', `\ufeff${JSON.stringify({ messages: CHAT }, null, 2).replaceAll('\n', '\r\n')}`],
  ['chat', Buffer.from(`\ufeff${JSON.stringify(CHAT)}`, 'utf16le')],
  ['opencode', JSON.stringify({ info: { id: 'ses_1' }, messages: opencodeMessages('All well.') }, null, 2)],
  ['anthropic', JSON.stringify(anthropicRequest('All well.'))],
  ['dsh', Buffer.concat(dshLog('All well.').map(record => zstdFrame(jsonl([record]))))],
])('%s is recognised, and gives the same session (%#)', (format, content) => {
  const transcript = read(content)
  expect([transcript.format, transcript.skippedLines, gist(transcript)]).toEqual([format, 0, GIST])
  expect(transcript.steps[2].message.tool_call_id).toBe(transcript.steps[1].message.tool_calls[0].id)
})

test.each(LOGS)('in a %s log an unknown line and a torn one are counted and skipped (%#)', (_, records) => {
  const transcript = read(`${jsonl([...records, { type: 'novelty', role: 'oracle', content: '' }])}{"type":"us`)
  expect([transcript.skippedLines, gist(transcript)]).toEqual([2, GIST])
})

test('a torn zstd frame costs only itself', () => {
  const transcript = read(
    Buffer.concat([zstdFrame(jsonl(dshLog('All well.'))), zstdFrame(jsonl(dshLog('Later.'))).subarray(0, 60)]),
  )
  expect([transcript.skippedLines, gist(transcript)]).toEqual([1, GIST])
})

test('a notice among the results of gptme is no result', () => {
  const records = gptmeLog('All well.', '```shell\ncheck\n```').toSpliced(2, 0, {
    role: 'system',
    content: '<system_warning>Tokens</system_warning>',
    timestamp: '',
  })
  expect(read(jsonl(records)).steps.map(({ message }) => message.role)).toEqual([
    'user',
    'assistant',
    'system',
    'tool',
    'assistant',
  ])
})

test("of pi's log, only what the model got on the last branch is read", () => {
  const said = (role, fields, more) => ({ type: 'message', message: { role, ...fields }, ...more })
  const records = piLog('All well.', [
    said('user', { content: 'A dead end.' }),
    said('bashExecution', { command: 'cat key', output: 'secret', excludeFromContext: true }, { parentId: 'e4' }),
    said('assistant', { content: [{ type: 'text', text: 'Half a' }], stopReason: 'aborted' }),
    said('user', { content: 'Taken back.' }),
    { type: 'context_edit', targetId: 'e8', replacement: null },
    said('bashExecution', { command: 'date', output: 'Monday' }),
  ])
  const transcript = read(jsonl(records))
  expect(gist(transcript)).toEqual([...GIST, ['system', 'date\nMonday']])
  expect(transcript.route).toEqual({ provider: 'openai', model: 'gpt-5.5' })
})

test("a missing line or a circle of parents does not cut pi's log short", () => {
  const records = piLog('All well.', [
    { type: 'label', parentId: 'lost' },
    { type: 'label', parentId: 'e6' },
  ])
  expect(gist(read(jsonl(records)))).toEqual(GIST)
})

test("what OpenCode adds to a prompt is not the user's, and a failed reply or summary is no step", () => {
  const failed = { role: 'assistant', error: { name: 'APIError' } }
  const parts = [{ text: 'See this.' }, { text: 'A file.', synthetic: true }, { text: 'Unsent.', ignored: true }]
  const records = opencodeMessages('All well.', [
    [{ role: 'user' }, parts.map(part => ({ type: 'text', ...part }))],
    [failed, [{ type: 'text', text: 'Half a' }]],
    [{ role: 'user' }, [{ type: 'compaction' }]],
    [{ ...failed, summary: true, finish: 'error', parentID: 'm5' }, [{ type: 'text', text: 'In sh' }]],
  ])
  expect(gist(read(jsonl(records)))).toEqual([...GIST, ['user', 'See this.'], ['system', 'A file.']])
})

describe('a compaction gives its summary, what it hid and what stayed', () => {
  test.each([
    [
      'Claude Code',
      claudeCodeLog('All well.', [['user', { content: 'In short.' }, { isCompactSummary: true }]]),
      4,
      ['In short.'],
    ],
    ['Codex', codexLog('All well.', [{ type: 'compacted', payload: { message: 'In short.' } }]), 4, ['In short.']],
    [
      'DSH',
      dshLog('All well.', [
        {
          type: 'compaction/summary',
          seq: 7,
          data: { summary: [{ type: 'text', text: 'In short.' }], shadowedSeqs: [0, 3, 5] },
        },
      ]),
      3,
      ['In short.', 'Fine.'],
    ],
    [
      'pi',
      piLog('All well.', [{ type: 'compaction', summary: 'In short.', firstKeptEntryId: 'e4' }]),
      3,
      ['In short.', 'Fine.'],
    ],
    [
      'OpenCode',
      opencodeMessages('All well.', [
        [{ role: 'user' }, [{ type: 'compaction', tail_start_id: 'm2' }]],
        [{ role: 'assistant', summary: true, finish: 'stop', parentID: 'm3' }, [{ type: 'text', text: 'In short.' }]],
      ]),
      3,
      ['In short.', 'Fine.'],
    ],
  ])('in %s', (_, records, hiddenCount, after) => {
    const { summary, hidden, history } = read(jsonl(records)).steps.at(-1)
    expect([summary, hidden.length, history.map(message => message.content)]).toEqual(['In short.', hiddenCount, after])
  })
})

test.each([
  ['', 'it is empty'],
  ['{"rows": [1, 2]}', 'its format is unknown'],
  ['Dear diary', 'its format is unknown'],
  [JSON.stringify({ messages: CHAT }, null, 2).slice(0, -20), 'malformed or cut short'],
])('%j is named as no transcript', (content, cause) => {
  expect(() => read(content)).toThrow(cause)
})
