import { describe, expect, test } from 'vitest'
import { startBridge } from '../support/bridge.js'
import { testGuard } from '../support/guard.js'
import { RECALL, startProxy } from '../support/proxy.js'
import { scratch } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { answer, output, shell, step, testSession, user } from '../support/sessions.js'
import { inAnthropicShape, inGptmeShape, inResponsesShape } from '../support/story.js'
import { times } from '../support/texts.js'

const DATA = 'iVBORw0KGgo'
const SHOT = output('shot')
const HISTORY = [
  user('Look.'),
  ...step('screenshot', {}, SHOT),
  answer('Seen.'),
  user('More.'),
  ...times(8, nth => shell(`job${nth}`)).flat(),
  answer('Done.'),
  user('Next.'),
]
const PARTS = [
  { type: 'image', source: { type: 'base64', media_type: 'image/png', data: DATA } },
  { type: 'hologram', data: DATA },
]
const beside = (history, text, ...parts) =>
  JSON.parse(
    JSON.stringify(history).replace(JSON.stringify(SHOT), JSON.stringify([{ type: text, text: SHOT }, ...parts])),
  )

/** The attachment is there, although the history was edited. */
function expectKept(sent) {
  const text = JSON.stringify(sent)
  expect([text.includes(DATA), text.includes('job0 says that row 40')]).toEqual([true, false])
}

describe.each([{ surface: true }, { extends: 'paper' }, { prices: 'none' }])('under %j, the model keeps', settings => {
  test.each(
    PARTS.flatMap(part => [
      ['chat', part.type, part],
      ['anthropic', part.type, part],
    ]),
  )("in %s a result's %s", async (format, _, part) => {
    const history = beside(format === 'chat' ? HISTORY : inAnthropicShape(HISTORY), 'text', part)
    expectKept(await (await testSession(settings)).prepare(history, { format }))
  })

  test.each([{ audio: { id: DATA } }, { images: [{ type: 'image_url', image_url: { url: DATA } }] }])(
    "the assistant's own %j",
    async fields => {
      const history = HISTORY.with(1, { ...HISTORY[1], ...fields })
      expectKept(await (await testSession(settings)).prepare(history, { format: 'chat' }))
    },
  )

  test("the files of gptme's message", async () => {
    const bridge = await startBridge({ hello: { settings } })
    const given = inGptmeShape(HISTORY).map(message =>
      message.content === SHOT ? { ...message, files: [DATA] } : message,
    )
    expectKept((await bridge.prepare(0, given)).entries.map(({ index, message }) => message ?? given[index]))
  })
})

test('a stub in Responses keeps the image beside it', async () => {
  const upstream = await scriptedServer(() => ({ output: [] }))
  const proxy = await startProxy(upstream.url, { cwd: scratch({ 'strategies.yml': 'prices: none\nsurface: true' }) })
  const input = beside(inResponsesShape(HISTORY), 'input_text', { type: 'input_image', image_url: DATA })
  await proxy.raw(
    '/v1/responses',
    JSON.stringify({ model: 'gpt', input, tools: [{ type: 'function', ...RECALL.function }] }),
  )
  expectKept(upstream.received.at(-1).body)
})

test("the gate refuses a strategy's removal of an image, and says why", async () => {
  const refine = () => [{ form: 'removal', from: 1, to: 3 }]
  const guard = await testGuard({ strategies: [{ name: 'rash', phase: 'history', priority: 999, refine }] })
  const failures = []
  guard.on('failure', ({ message }) => failures.push(message))
  const sent = await guard.session('s').prepare(beside(HISTORY, 'text', PARTS[0]), { format: 'chat' })
  expect([JSON.stringify(sent).includes(DATA), failures]).toEqual([
    true,
    [expect.stringContaining('cannot be archived')],
  ])
})
