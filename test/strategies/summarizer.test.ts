import { join } from 'node:path'
import { afterEach, describe, expect, test, vi } from 'vitest'
import { createGuard } from '../../src/index.js'
import { markerIn, testGuard } from '../support/guard.js'
import { scratch } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import {
  coldRequest,
  expectPaired,
  isStub,
  output,
  requestsOf,
  results,
  shell,
  testSession,
  user,
} from '../support/sessions.js'
import { times } from '../support/texts.js'

const CHAT = { format: 'chat' }
const OPENING = 'Summary of previous tool calls: '
const jobs = (count, lines) => [user('Go.'), ...times(count, i => shell(`job${i}`, lines)).flat()]
const reply = (content, finish_reason = 'stop', more = {}) => ({
  choices: [{ message: { content, ...more }, finish_reason }],
  usage: { prompt_tokens: 900, completion_tokens: 20 },
})
const namesTheJobs = ({ body }) => reply(`Ran ${[...new Set(body.messages[1].content.match(/job\d+/g))].join(', ')}.`)
const on = (url, more = {}) => ({
  model: { url, name: 'small' },
  strategies: { summarizer: { enabled: true } },
  ...more,
})

afterEach(() => vi.unstubAllEnvs())

test('it is off until it is enabled, in the policy or by the variable', async () => {
  const { url, received } = await scriptedServer(namesTheJobs)
  await coldRequest(jobs(9), { model: { url, name: 'small' } })
  expect(received).toEqual([])
  vi.stubEnv('GPTME_SUMMARIZE_TOOL_OUTPUTS', '1')
  const guard = await createGuard({
    storage: 'memory',
    workspace: scratch(),
    settings: { extends: 'recommended', model: { url, name: 'small' } },
  })
  expect(JSON.stringify(await guard.session().prepare(jobs(9), CHAT))).toContain(OPENING)
})

test('it covers the three calls evicted last, from their originals, in the place of their stubs', async () => {
  const { url, received } = await scriptedServer(namesTheJobs)
  const session = await testSession(on(url))
  const sent = results((await session.prepare(jobs(9, 60), CHAT)).messages)
  expect(received).toMatchObject([{ path: '/v1/chat/completions', body: { model: 'small', max_tokens: 300 } }])
  expect(received[0].body.messages[1].content).toContain(output('job2', 60))
  expect(sent.slice(0, 4).map(text => text.split('\n').find(line => !line.startsWith('[density')))).toEqual([
    expect.stringContaining('job0 says'),
    `${OPENING}Ran job1, job2, job3.`,
    'See the summary above.',
    'See the summary above.',
  ])
  expect((await session.snapshot()).epoch.summaryTokens).toBe(920)
})

test('under paper one summary rolls on where the calls were removed, and can be recalled', async () => {
  const { url } = await scriptedServer(namesTheJobs)
  const session = await testSession({ extends: 'paper', model: { url, name: 'small' } })
  const history = jobs(10).map(message =>
    message.role === 'assistant' ? { ...message, reasoning_content: 'Hm.' } : message,
  )
  const { messages } = (await requestsOf(session, history)).at(-1)
  expectPaired(messages)
  expect(messages).toEqual([
    history[0],
    { role: 'assistant', reasoning_content: '', content: expect.stringContaining(`${OPENING}Ran job2, job3, job4.\n`) },
    ...history.slice(-10),
  ])
  expect(
    (await session.recall({ marker: markerIn(messages[1].content), query: 'job3 says that row 7 ' })).text,
  ).toContain('1 matches')
})

test.each(['recommended', 'paper'])(
  'under %s an input is summarised once, also across a restart and a rewind',
  async preset => {
    const { url, received } = await scriptedServer(namesTheJobs)
    const [home, history] = [scratch(), jobs(9)]
    const first = await (await testSession(on(url, { extends: preset }), { home })).prepare(history, CHAT)
    const session = await testSession(on(url, { extends: preset }), { home })
    expect(await session.prepare(history, CHAT)).toEqual(first)
    await session.prepare(history.slice(0, 9), CHAT)
    expect(await session.prepare(history, CHAT)).toEqual(first)
    expect(received).toHaveLength(1)
  },
)

test('its input is bounded, and holds both ends of a long result', async () => {
  const { url, received } = await scriptedServer(namesTheJobs)
  await coldRequest(jobs(8, 3000), on(url))
  const prompt = received[0].body.messages[1].content
  expect([
    prompt.length < 12_500,
    prompt.includes('job0 says that row 0 '),
    prompt.includes('job0 says that row 2999 '),
  ]).toEqual([true, true, true])
})

const FAILURES = [
  ['an error', (_, response) => void response.writeHead(500).end('secret detail'), 'status 500'],
  ['a redirect', (_, response) => void response.writeHead(307, { location: '/elsewhere' }).end(), 'cannot be reached'],
  ['no JSON', (_, response) => void response.end('<html>'), 'did not answer in JSON'],
  ['no answer in time', () => undefined, 'took more than'],
  ['an empty reply', () => reply('  '), 'empty'],
  ['a cut-off reply', () => reply('Ran the', 'length'), 'cut off'],
  ['an invented figure', () => reply('Ran job1; 4096 rows passed.'), 'figure'],
  ['an invented name', () => reply('Wrote report_final.csv.'), 'identifier'],
  ['a reply that is too long', () => reply('in order '.repeat(3000)), 'longer than 300 tokens'],
  ['a refusal', () => reply(null, 'stop', { refusal: 'No.' }), 'declined'],
  ['no choices', () => ({ choices: null }), 'without a choice'],
  ['reasoning without an answer', () => reply('<think>Ran job1.</think>'), 'empty'],
]

test.each(FAILURES)('after %s the stubs stand', async (_, script, cause) => {
  const { url } = await scriptedServer(script)
  const guard = await testGuard({ settings: on(url, { deadlineMs: 1500 }) })
  const failures = []
  guard.on('failure', ({ message }) => failures.push(message))
  const history = jobs(9)
  const { messages } = await guard.session().prepare(history, CHAT)
  expect(messages).toEqual(await coldRequest(history))
  expect([results(messages).filter(isStub).length, failures]).toEqual([4, [expect.stringContaining(cause)]])
})

test.each(FAILURES)('under paper, after %s previews stand for the calls that left last', async (_, script, cause) => {
  const { url } = await scriptedServer(script)
  const guard = await testGuard({ settings: on(url, { extends: 'paper', deadlineMs: 1500 }) })
  const [session, failures, history] = [guard.session(), [], jobs(9)]
  guard.on('failure', ({ message }) => failures.push(message))
  await session.prepare(history.slice(0, -2), CHAT)
  // The model rests now, and the previews roll on.
  const [first, { content }, ...rest] = (await session.prepare(history, CHAT)).messages
  expect([first, ...rest]).toEqual([history[0], ...history.slice(-10)])
  expect(content.match(/^job\d says that row 0 /gm)).toEqual(times(3, n => `job${n + 1} says that row 0 `))
  expect((await session.recall({ marker: markerIn(content), query: 'job3 says that row 77 ' })).text).toContain(
    '1 match',
  )
  expect(failures).toEqual([expect.stringContaining(cause)])
})

test('a reply that is no shorter than the results leaves their stubs', async () => {
  const { url, received } = await scriptedServer(() => reply('in order '.repeat(3000)))
  const strategies = { summarizer: { enabled: true, options: { maxTokens: 10_000 } } }
  const history = jobs(9)
  expect(await coldRequest(history, on(url, { strategies }))).toEqual(await coldRequest(history))
  expect(received).toHaveLength(1)
})

test('reasoning that a model leaves in its text is no part of the summary', async () => {
  const { url } = await scriptedServer(() => reply('<think>Perhaps 4096 rows?</think>\n\nRan job3.'))
  expect(results(await coldRequest(jobs(9), on(url)))[1]).toContain(`${OPENING}Ran job3.\n`)
})

test.each([
  ['nothing else set, each result gets a summary of the three that left last', '', 6],
  ['a timing of the user, that timing holds', 'strategies: { pruner: { options: { timing: batches } } }', 0],
])('with the variable and %s', async (_, policy, count) => {
  const { url, received } = await scriptedServer(namesTheJobs)
  vi.stubEnv('GPTME_SUMMARIZE_TOOL_OUTPUTS', '1')
  const guard = await createGuard({
    storage: 'memory',
    workspace: scratch({ 'strategies.yml': `extends: recommended\n${policy}` }),
    settings: { model: { url, name: 'small' } },
  })
  const history = jobs(11, 12)
  const sent = results((await requestsOf(guard.session(), history, { model: 'deepseek-flash' })).at(-1).messages)
  const ran = n => `${OPENING}Ran ${[n - 2, n - 1, n].flatMap(job => (job < 0 ? [] : `job${job}`)).join(', ')}.`
  expect(sent.slice(0, count).map(text => text.split('\n')[0])).toEqual(times(count, ran))
  expect([sent.slice(count), received.length]).toEqual([results(history).slice(count), count])
})

test('a failing model is asked ever more rarely, and then left alone', async () => {
  const askedAt = []
  const session = await testSession(
    { extends: 'paper' },
    {
      services: {
        model: { complete: ({ prompt }) => Promise.reject(askedAt.push(Number(prompt.match(/\d+(?= says)/g).at(-1)))) },
      },
    },
  )
  await requestsOf(session, jobs(50, 5))
  expect(askedAt).toEqual([0, 2, 6, 14])
})

describe('an endpoint', () => {
  test('of Anthropic gets its own dialect and the key from the environment', async () => {
    vi.stubEnv('SUMMARY_KEY', 'k-1')
    const { url, received } = await scriptedServer(() => ({
      content: [
        { type: 'thinking', thinking: 'Hm' },
        { type: 'text', text: 'Ran job3.' },
      ],
      stop_reason: 'end_turn',
    }))
    const messages = await coldRequest(
      jobs(9),
      on(url, {
        model: { api: 'anthropic', url: `${url}/v1/`, name: 'haiku', keyEnv: 'SUMMARY_KEY', body: { temperature: 0 } },
      }),
    )
    expect(received).toMatchObject([
      { path: '/v1/messages', headers: { 'x-api-key': 'k-1' }, body: { system: expect.any(String), temperature: 0 } },
    ])
    expect(results(messages)[1]).toContain(`${OPENING}Ran job3.`)
  })

  test('that an untrusted workspace names gets no text', async () => {
    const { url, received } = await scriptedServer(namesTheJobs)
    const workspace = scratch({ 'strategies.yml': `extends: paper\nmodel: { url: "${url}", name: small }` })
    const guard = await createGuard({ storage: 'memory', workspace })
    await guard.session().prepare(jobs(9), CHAT)
    expect([received, guard.notices]).toEqual([
      [],
      [expect.stringContaining(`${join(workspace, 'strategies.yml')}:2: "model" is ignored`)],
    ])
  })
})
