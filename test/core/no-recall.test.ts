import { describe, expect, test } from 'vitest'
import { expand } from '../../src/index.js'
import { testGuard } from '../support/guard.js'
import { answer, chores, output, requestsOf, results, shell, step, user } from '../support/sessions.js'
import { inAnthropicShape } from '../support/story.js'
import { recordsJson, serviceLog, times } from '../support/texts.js'

const CHAT = { format: 'chat' }
const HISTORY = [
  user('Go.'),
  ...times(7, nth => shell(`job${nth}`)).flat(),
  answer('Done.'),
  user('More.'),
  ...step('bash', {}, serviceLog()),
  ...step('bash', {}, serviceLog()),
  ...step('api', {}, recordsJson()),
]
const WITHOUT_THE_TOOL = {
  'a fork': guard => guard.session('fork', { parent: 's', canRecall: false }),
  'a session that has lost it': guard => guard.session('s', { canRecall: false }),
}

describe.each(Object.entries(WITHOUT_THE_TOOL))('without the recall tool, %s', (_, open) => {
  test.each([{ prices: 'none' }, { surface: true }, { extends: 'paper' }])(
    'gets what a new session would, under %j',
    async settings => {
      const guard = await testGuard({ settings })
      const withTool = (await requestsOf(guard.session('s'), HISTORY)).at(-1)
      expect(JSON.stringify(withTool.messages)).toContain('density_recall')
      const fresh = await guard.session('new', { canRecall: false }).prepare(HISTORY, CHAT)
      for (const sent of [await open(guard).prepare(HISTORY, CHAT), await open(guard).prepare(HISTORY, CHAT)])
        expect(sent).toEqual(fresh)
      expect(JSON.stringify(fresh)).not.toContain('density_recall')
      expect(JSON.parse(expand(results(fresh.messages).at(-1)))).toEqual(JSON.parse(recordsJson()))
    },
  )

  test("gets a call's stubbed argument back", async () => {
    const refine = () => [{ form: 'stub', index: 2, argument: 'content', preview: '' }]
    const guard = await testGuard({ strategies: [{ name: 'mine', phase: 'history', priority: 999, refine }] })
    const history = [user('Go.'), ...step('write', { path: 'a.txt', content: output('a') }, 'ok'), ...chores(6)]
    expect(JSON.stringify((await guard.session('s').prepare(history, CHAT)).messages[1])).toContain('#density-')
    expect((await open(guard).prepare(history, CHAT)).messages).toEqual(history)
  })

  test('keeps the bytes that signed thinking binds, and nothing lossy after them', async () => {
    const guard = await testGuard({ settings: { prices: 'none' } })
    const [history, format] = [inAnthropicShape(HISTORY), 'anthropic']
    const before = (await guard.session('s').prepare(history, { format })).messages
    const thought = { role: 'assistant', content: [{ type: 'thinking', thinking: 'So.', signature: 'sig' }] }
    const log = serviceLog(130)
    const longer = [...history, thought, ...inAnthropicShape([user('On.'), ...step('bash', {}, log)])]
    await guard.session('s').prepare(longer, { format })
    const { messages } = await open(guard).prepare(longer, { format })
    expect([messages.slice(0, before.length), JSON.stringify(before)]).toEqual([
      before,
      expect.stringContaining('[stub]'),
    ])
    expect(JSON.stringify(messages.at(-1))).not.toMatch(/density_recall|统计/)
  })
})

test('a result that is handed over again, or repeated, is no excerpt and no pointer to one once the tool is gone', async () => {
  const guard = await testGuard()
  const result = { tool: 'bash', text: serviceLog() }
  expect((await guard.session('s').compress({ ...result, callId: 'a' })).decision.kind).toBe('excerpt')
  const session = guard.session('s', { canRecall: false })
  expect((await session.compress({ ...result, callId: 'b' })).text).toBe(result.text)
  expect((await session.compress({ ...result, callId: 'a' })).text).not.toMatch(/density_recall|统计/)
})
