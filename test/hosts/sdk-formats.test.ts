import { expect, test } from 'vitest'
import { readUsage } from '../../src/formats/messages/usage.js'
import { markerIn } from '../support/guard.js'
import { code, deepFreeze, output, step, testSession, user } from '../support/sessions.js'
import { records, serviceLog, times } from '../support/texts.js'

const AI_SDK = { format: 'ai-sdk' }
const aiStep = (id, result, input = {}, more = {}) => [
  { role: 'assistant', content: [{ type: 'tool-call', toolCallId: id, toolName: 'bash', input, ...more }] },
  { role: 'tool', content: [{ type: 'tool-result', toolCallId: id, toolName: 'bash', output: result }] },
]
const text = value => ({ type: 'text', value })
const chores = () => times(20, i => aiStep(`chore${i}`, text('ok'), { command: `true ${i}` })).flat()
const responsesStep = (call_id, result) => [
  { type: 'function_call', call_id, name: 'bash', arguments: '{}' },
  { type: 'function_call_output', call_id, output: result },
]
const IMAGE = { type: 'image-data', data: 'AAAA', mediaType: 'image/png' }
const excerpt = expect.stringContaining('[统计]')
const table = expect.stringContaining('table of 30 rows')

test.each([
  [text(serviceLog()), text(excerpt)],
  [
    { type: 'error-text', value: serviceLog() },
    { type: 'error-text', value: excerpt },
  ],
  [{ type: 'json', value: records() }, text(table)],
  [
    { type: 'error-json', value: records() },
    { type: 'error-text', value: table },
  ],
  [
    { type: 'content', value: [{ type: 'text', text: serviceLog() }, IMAGE] },
    { type: 'content', value: [{ type: 'text', text: excerpt }, IMAGE] },
  ],
  [
    { type: 'execution-denied', reason: serviceLog() },
    { type: 'execution-denied', reason: serviceLog() },
  ],
])('an output of the AI SDK is rewritten in a shape that the SDK takes, number %#', async (given, sent) => {
  const history = deepFreeze([user('Go.'), ...aiStep('c1', given)])
  const { messages, tools } = await (await testSession()).prepare(history, AI_SDK)
  expect(messages).toEqual([user('Go.'), ...aiStep('c1', sent)])
  expect(tools).toMatchObject([{ type: 'function', name: 'density_recall', inputSchema: { type: 'object' } }])
})

test.each([
  ['are pruned', {}, [], [true, true]],
  [
    'keep the arguments that the provider holds',
    { providerOptions: { openai: { itemId: 'fc_1' } } },
    [],
    [false, true],
  ],
  [
    'stay under signed thinking',
    {},
    [
      {
        role: 'assistant',
        content: [{ type: 'reasoning', text: '', providerOptions: { anthropic: { signature: 's' } } }],
      },
    ],
    [false, false],
  ],
])("the AI SDK's old calls and results %s", async (_, more, thinking, stubs) => {
  const old = aiStep('c1', text(output('job')), { command: code('script') }, more)
  const session = await testSession({ prices: 'none' })
  const { messages } = await session.prepare([user('Go.'), ...old, ...thinking, ...chores()], AI_SDK)
  const sent = [messages[1].content[0].input.command, messages[2].content[0].output.value]
  expect(sent.map(one => one.includes('[stub'))).toEqual(stubs)
})

test('the items of Responses are rewritten, and recalled', async () => {
  const session = await testSession()
  const reasoning = { type: 'reasoning', id: 'r1', encrypted_content: 'x' }
  const history = [user('Go.'), reasoning, ...responsesStep('c1', serviceLog())]
  const { messages, tools } = await session.prepare(history, { format: 'responses' })
  expect(messages).toEqual([user('Go.'), reasoning, ...responsesStep('c1', excerpt)])
  expect(tools).toMatchObject([{ type: 'function', name: 'density_recall' }])
  expect((await session.recall({ marker: markerIn(messages[3].output), lines: '77' })).text).toContain('09:01:16Z')
})

const SHAPES = {
  chat: step('bash', {}, 'ok'),
  anthropic: [{ role: 'assistant', content: [{ type: 'tool_use', id: 'c1', name: 'bash', input: {} }] }],
  responses: responsesStep('c1', 'ok'),
  'ai-sdk': aiStep('c1', text('ok')),
}
const FOREIGN = {
  LangChain: [{ lc_kwargs: {}, type: 'ai', content: '', tool_calls: [] }],
  'OpenAI Agents': [{ type: 'function_call', callId: 'c1', name: 'bash', arguments: '{}' }],
  'install pi': [{ role: 'toolResult', toolCallId: 'c1', content: [] }],
  'before version 5': [{ role: 'tool', content: [{ type: 'tool-result', toolCallId: 'c1', result: 'ok' }] }],
  'user interface': [{ role: 'assistant', parts: [{ type: 'text', text: 'Hello.' }] }],
}

test.each(Object.keys(SHAPES))(
  'under the format %s, messages of any other get an error that names theirs',
  async format => {
    const session = await testSession()
    for (const [name, messages] of Object.entries({ ...SHAPES, ...FOREIGN })) {
      if (name === format) continue
      await expect(session.prepare([user('Go.'), ...messages], { format })).rejects.toThrow(
        new RegExp(`index 1 is not in the format "${format}". It looks like .*${name}`),
      )
    }
  },
)

test("the AI SDK's usage counts its cached tokens once", () => {
  const inputTokenDetails = { noCacheTokens: 100, cacheReadTokens: 700, cacheWriteTokens: 200 }
  expect(readUsage({ inputTokens: 1000, outputTokens: 9, inputTokenDetails })).toMatchObject({
    input: 1000,
    cacheRead: 700,
    cacheWrite: 200,
    output: 9,
  })
})
