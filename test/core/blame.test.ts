import { describe, expect, test } from 'vitest'
import { defineStrategy } from '../../src/index.js'
import { cli } from '../support/cli.js'
import { testGuard } from '../support/guard.js'
import { chores, isStub, results, shell, step, user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const CHAT = { format: 'chat' }

/** A session on disk, the failures that it announces, and whether all that it wrote can be read again. */
async function watched(options = {}) {
  const [guard, failures] = [await testGuard({ home: process.env.DENSITY_HOME, ...options }), []]
  guard.on('failure', ({ part, message }) => failures.push(`${part}: ${message}`))
  const expectReadable = async () => {
    await guard.close()
    expect(cli(['export'])).toMatchObject({ status: 0, err: 'exported 1 session(s)\n' })
  }
  return { session: guard.session('s'), failures, expectReadable }
}

describe('nothing is written that a reader would refuse', () => {
  test.each([{ keepLast: -1 }, { keepLast: Number.NaN }, { keepLast: Infinity }, { keepLast: '2' }, { index: '2' }])(
    'a stub with %o is rejected in the name of its strategy',
    async odd => {
      const refine = () => [{ form: 'stub', index: 2, preview: '', ...odd }]
      const strategies = [defineStrategy({ name: 'odd', phase: 'history', priority: 1, refine })]
      const { session, failures, expectReadable } = await watched({ strategies })
      const history = [user('Go.'), ...shell('a'), ...chores(2)]
      expect((await session.prepare(history, CHAT)).messages).toEqual(history)
      expect(failures).toEqual([expect.stringMatching(/^strategy odd: rejected: .*(?:keepLast|whole number)/)])
      await expectReadable()
    },
  )

  test.each([-5, Number.NaN, 'many'])('a model that reports %o tokens is counted by estimate', async tokens => {
    const model = { complete: async () => ({ text: 'The reports were in order.', finished: true, tokens }) }
    const { session, failures, expectReadable } = await watched({ settings: { extends: 'paper' }, services: { model } })
    await session.prepare([user('Go.'), ...shell('a'), ...chores(5)], CHAT)
    expect([(await session.snapshot()).epoch.summaryTokens > 100, failures]).toEqual([true, []])
    await expectReadable()
  })

  test('a token counter that gives no count is named, and no marker goes out', async () => {
    const count = text => (text.includes('#density-') ? -1 : text.length)
    const { session, failures, expectReadable } = await watched({ services: { tokens: { count } } })
    expect((await session.compress({ text: serviceLog() })).text).toBe(serviceLog())
    expect(failures).toEqual([expect.stringMatching(/^core: .*"result-rewritten".*tokensAfter/)])
    await expectReadable()
  })
})

describe('only a store or an archive is blamed on storage', () => {
  test('null for a tool or a model is none', async () => {
    const { session, failures, expectReadable } = await watched()
    const { decision } = await session.compress({ text: serviceLog(), tool: null, model: null, callId: null })
    expect([decision.type, decision.tool, failures]).toEqual(['result-rewritten', '', []])
    await expectReadable()
  })

  test('a model that is not text is no obstacle while no rule goes by the model', async () => {
    const { session, failures } = await watched()
    const { decision } = await session.compress({ text: serviceLog(), model: { modelId: 'x' } })
    expect([decision.type, failures]).toEqual(['result-rewritten', []])
  })

  test.each(['tool', 'model'])(
    'a %s that is not text, and that a rule may go by, is named, and the result passes',
    async field => {
      const { session, failures, expectReadable } = await watched({
        settings: { rules: [{ models: ['x'], archive: false }] },
      })
      expect((await session.compress({ text: serviceLog(), [field]: { name: 'vault' } })).text).toBe(serviceLog())
      expect(failures).toEqual([expect.stringMatching(`^host: .*"${field}" must be text`)])
      await expectReadable()
    },
  )

  test('a fault of the core is reported as one, and the host gets what it gave', async () => {
    const count = () => {
      throw new Error('no vocabulary')
    }
    const { session, failures } = await watched({ services: { tokens: { count } } })
    const history = [user('Go.'), ...step('bash', {}, serviceLog())]
    expect(await session.compress({ text: serviceLog() })).toMatchObject({
      text: serviceLog(),
      decision: { reason: 'rejected' },
    })
    expect((await session.prepare(history, CHAT)).messages).toEqual(history)
    expect([...new Set(failures)]).toEqual(['core: no vocabulary'])
  })

  test('after a fault of the core in one request, earlier stubs keep their bytes', async () => {
    let isBroken = false
    const count = text => (isBroken && text.includes('[stub]') ? -100 : text.length / 4)
    const { session, failures } = await watched({ settings: { prices: 'none' }, services: { tokens: { count } } })
    const history = [user('Go.'), ...shell('a'), ...shell('b'), ...chores(4)]
    const before = results((await session.prepare(history, CHAT)).messages)
    isBroken = true
    const after = results((await session.prepare([...history, ...chores(1)], CHAT)).messages)
    expect([before.map(isStub).slice(0, 2), after.slice(0, -1)]).toEqual([[true, false], before])
    expect(failures).toEqual([expect.stringMatching(/^core: .*"history-edited"/)])
  })
})

test("a caller who asks for an original gets the archive's own error", async () => {
  const failure = Object.assign(new Error('offline'), { code: 'E_OFFLINE' })
  const archive = { put: () => Promise.reject(failure), get: () => Promise.reject(failure) }
  await expect((await testGuard({ services: { archive } })).original('#density-1a2b3c4d')).rejects.toBe(failure)
})
