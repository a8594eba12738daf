import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { cli } from '../support/cli.js'
import { filesBelow, jsonLines, scratch } from '../support/scratch.js'
import { answer, chores, output, requestsOf, shell, step, testSession, user } from '../support/sessions.js'
import { serviceLog, times } from '../support/texts.js'
import { claudeCodeLog, gptmeLog, jsonl, piLog } from '../support/transcripts.js'

const HISTORY = [
  user('Go.'),
  ...step('bash', {}, serviceLog()),
  ...times(25, i => shell(`job${i}`)).flat(),
  answer('Done.'),
]
const report = (content, ...flags) => JSON.parse(cli(['replay', '--json', ...flags], { input: content }).out)

test('its requests are those of the library, which never sees the future, and the home folder stays empty', async () => {
  const cwd = scratch({ 'session.json': JSON.stringify({ messages: HISTORY }) })
  expect(cli(['replay', 'session.json', '--prices', 'anthropic', '--requests', 'out.jsonl'], { cwd }).out).toMatch(
    /session\.json +chat +27 /,
  )
  const live = await requestsOf(await testSession({ prices: 'anthropic' }), HISTORY.slice(0, -1))
  expect(jsonLines(join(cwd, 'out.jsonl'))).toEqual(live.map(request => ({ ...request, summaryTokens: 0 })))
  expect(filesBelow(process.env.DENSITY_HOME)).toEqual([])
})

test('it reports tokens, bill and the share of each strategy', () => {
  const [recommended, paper] = ['recommended', 'paper'].map(
    preset => report(JSON.stringify(HISTORY), '--preset', preset, '--prices', 'anthropic').total,
  )
  expect([
    recommended.tokensSaved > 30,
    recommended.billSaved > 0,
    paper.tokensSaved > recommended.tokensSaved,
    paper.billSaved < 0,
  ]).toEqual([true, true, true, true])
  expect(recommended.shares.pruner + recommended.shares['log-stats']).toBeCloseTo(100, 0)
})

test('a step is starved if it uses what is no longer in sight', () => {
  const found = step('bash', { command: 'find' }, `${output('a')}\nthe key is vault_771\nend`)
  const session = JSON.stringify([
    user('Go.'),
    ...found,
    ...chores(6),
    ...step('bash', { command: 'open vault_771' }, 'ok'),
  ])
  expect(report(session, '--preset', 'paper').total).toMatchObject({ starvedSteps: 1, needySteps: 1 })
  expect(report(session, '--prices', 'none').total).toMatchObject({
    starvedSteps: 0,
    needySteps: 1,
    shares: { pruner: 100 },
  })
})

test('a pause in the recording lets the cache go cold', () => {
  const log = gptmeLog('ok', '```shell\ncheck\n```').with(0, {
    role: 'user',
    content: output('a'),
    timestamp: '2026-03-02T09:00:00Z',
  })
  const bill = at =>
    report(jsonl(log.with(2, { ...log[2], timestamp: `2026-03-02T${at}:00Z` })), '--prices', 'anthropic').sessions[0]
      .bill.before
  expect(bill('09:30') / bill('09:01')).toBeGreaterThan(1.7)
})

test('it takes a folder, names what is no transcript, and writes a page in which names stay text', () => {
  const compacted = claudeCodeLog(serviceLog(), [
    ['user', { content: 'In short.' }, { isCompactSummary: true }],
    ['assistant', { id: 'm3', content: 'On.' }],
  ])
  const cwd = scratch({
    'logs/<img src=x>.json': JSON.stringify(HISTORY),
    'logs/deep/b.jsonl': `${jsonl(compacted)}{"to`,
    'logs/package.json': '{}',
  })
  const { status, out, err } = cli(['replay', 'logs', '--json', '--html', 'page.html'], { cwd })
  expect([status, err]).toEqual([
    0,
    expect.stringContaining('package.json cannot be read as a transcript: its format is unknown'),
  ])
  expect(JSON.parse(out).sessions).toMatchObject([
    { format: 'chat' },
    { format: 'claude-code', skippedLines: 1, steps: [{}, {}, { compacted: true }] },
  ])
  const page = readFileSync(join(cwd, 'page.html'), 'utf8')
  expect([page.match(/<figure/g).length, /<img|<script|https?:/.test(page)]).toEqual([2, false])
})

test.each([
  [['notes.json'], 'its format is unknown'],
  [['a.json', '--requests', 'a.json'], 'is not overwritten'],
  [['--html', 'a.json', 'notes.json'], 'would overwrite a.json'],
  [['a.json', '--requests', 'absent/out.jsonl'], 'cannot write absent/out.jsonl'],
  [['a.json', '--prices', 'free'], 'anthropic, anthropic-1h, openai, deepseek, none'],
])('replay %j exits 2 and harms no file', (args, cause) => {
  const cwd = scratch({ 'a.json': JSON.stringify(HISTORY), 'notes.json': '{}' })
  expect(cli(['replay', ...args], { cwd })).toMatchObject({ status: 2, err: expect.stringContaining(cause) })
  expect(readFileSync(join(cwd, 'a.json'), 'utf8')).toBe(JSON.stringify(HISTORY))
})

test("a message's time lets the cache go cold, later at the prices of the one-hour cache, and is not sent", () => {
  const timed = minutes =>
    JSON.stringify(
      [user(output('a')), ...chores(1), answer('Done.')].map((message, nth) => ({
        ...message,
        at: new Date(Date.UTC(2026, 2, 2, 9, nth < 2 ? 0 : minutes)).toISOString(),
      })),
    )
  const bill = (minutes, prices) => report(timed(minutes), '--prices', prices).sessions[0].bill.before
  expect(bill(30, 'anthropic') / bill(1, 'anthropic')).toBeGreaterThan(1.7)
  expect(bill(30, 'anthropic-1h')).toBe(bill(1, 'anthropic-1h'))
  expect(bill(90, 'anthropic-1h') / bill(90, 'anthropic')).toBeCloseTo(2 / 1.25, 2)
  const cwd = scratch()
  cli(['replay', '--requests', 'out.jsonl'], { cwd, input: timed(1) })
  expect(jsonLines(join(cwd, 'out.jsonl'))[0].messages).toEqual([user(output('a'))])
})

test.each([
  ['a Claude Code log', () => jsonl(claudeCodeLog(output('a'))), 'anthropic-1h'],
  [
    'a Claude Code log whose usage shows the short cache',
    () => {
      const usage = { cache_creation: { ephemeral_5m_input_tokens: 9, ephemeral_1h_input_tokens: 0 } }
      return jsonl(claudeCodeLog(output('a'), [['assistant', { id: 'm2', content: [], usage }]]))
    },
    'anthropic',
  ],
  [
    'a request that asks for an hour',
    () => JSON.stringify({ model: 'claude-test', cache_control: { ttl: '1h' }, messages: HISTORY }),
    'anthropic-1h',
  ],
])('%s is billed at its own prices', (_, content, table) => {
  const bill = (...flags) => report(content(), ...flags).sessions[0].bill
  expect(bill()).toEqual(bill('--prices', table))
})

test('with --context-window every request stays under it, and a size that is none is refused', () => {
  const peak = (...flags) =>
    Math.max(
      ...report(JSON.stringify(HISTORY), '--prices', 'deepseek', ...flags).sessions[0].steps.map(({ sent }) => sent),
    )
  expect(peak()).toBeGreaterThan(12_000)
  expect(peak('--context-window', '12000')).toBeLessThan(12_000)
  for (const command of [['replay'], ['compare', 'a.yml', 'b.yml'], ['tune', 'past']])
    expect(cli([...command, '--context-window', '12k'])).toMatchObject({
      status: 2,
      err: expect.stringContaining('whole number of tokens'),
    })
})

test('a model that signs its thinking is promised no history edit, and is shown what another would get', () => {
  const on = model => JSON.stringify({ model, messages: HISTORY })
  const [signed, free] = ['claude-opus-5-5', 'claude-sonnet-4-6'].map(
    model => report(on(model), '--prices', 'anthropic').sessions[0],
  )
  expect([Object.keys(signed.savedBy), free.otherwise]).toEqual([['log-stats'], undefined])
  expect(signed.otherwise).toEqual({
    supposing: 'another-model',
    tokensSaved: free.tokensSaved,
    billSaved: free.billSaved,
  })
  expect(cli(['replay', '--prices', 'anthropic'], { input: on('claude-opus-5-5') }).out).toMatch(
    new RegExp(`history edits off: this model signs its thinking.*: ${free.tokensSaved.toFixed(1)}% of the tokens`),
  )
})

function claudeCodeSession(modelAt) {
  const steps = times(40, i => [
    [
      'assistant',
      { id: `r${i}`, model: modelAt(i), content: [{ type: 'tool_use', id: `j${i}`, name: 'Bash', input: {} }] },
    ],
    ['user', { content: [{ type: 'tool_result', tool_use_id: `j${i}`, content: output(`job${i}`) }] }],
  ])
  const log = claudeCodeLog('ok', steps.flat())
  return report(jsonl(log).replace('claude-test', modelAt(0)), '--prices', 'none').sessions[0]
}

test('each request goes by the model of its own time, and a signature binds after a switch too', () => {
  const [free, signing] = ['claude-sonnet-4-6', 'claude-opus-5-5']
  const { steps } = claudeCodeSession(i => (i === 20 ? signing : free))
  const edited = steps.flatMap((step, index) => (step.edited ? index : []))
  expect([edited.length > 0, edited.filter(index => index > 22)]).toEqual([true, []])
})

test("Claude Code's figure comes with the lower one that its plugin gets alone", () => {
  const { tokensSaved, otherwise } = claudeCodeSession(() => 'claude-sonnet-4-6')
  expect([otherwise.supposing, otherwise.tokensSaved < 1, tokensSaved > 20]).toEqual(['plugin-only', true, true])
})

test('a recording that holds our rewrites says why little is left to save', () => {
  const said = log => cli(['replay'], { input: jsonl(claudeCodeLog(log)) }).out.includes('with Density Guard on')
  expect([said(serviceLog()), said(cli(['compress'], { input: serviceLog() }).out)]).toEqual([false, true])
})

test('a transcript without requests is named, and fails the command only if no other has any', () => {
  const cwd = scratch({ 'new.jsonl': jsonl(piLog('ok').slice(0, 2)), 'full.jsonl': jsonl(piLog('ok')) })
  const named = expect.stringContaining('new.jsonl holds no requests: it was read in the format "pi".')
  expect(cli(['replay', 'new.jsonl'], { cwd })).toMatchObject({ status: 2, out: '', err: named })
  expect(cli(['replay', 'new.jsonl', 'full.jsonl'], { cwd })).toMatchObject({ status: 0, err: named })
  const checked = cli(['check', 'new.jsonl', '--summary', '-'], { cwd, input: 'In short.' })
  expect(checked).toMatchObject({ status: 2, err: expect.stringContaining('new.jsonl holds no messages') })
})
