import { describe, expect, test, vi } from 'vitest'
import { defineStrategy } from '../../src/index.js'
import { startBridge } from '../support/bridge.js'
import { testGuard } from '../support/guard.js'
import {
  answer,
  chores,
  code,
  isStub,
  output,
  requestsOf,
  results,
  shell,
  step,
  testSession,
  user,
} from '../support/sessions.js'
import { times } from '../support/texts.js'

const CHAT = { format: 'chat' }
const stub = (index, preview = '') => ({ form: 'stub', index, preview })

async function planning(refine, settings) {
  const guard = await testGuard({
    settings,
    strategies: [defineStrategy({ name: 'mine', phase: 'history', priority: 1, refine })],
  })
  const failures = []
  guard.on('failure', ({ message }) => failures.push(message))
  return { session: guard.session(), failures }
}

describe('a bad edit', () => {
  test('costs only itself, is named once, and never switches its strategy off', async () => {
    const shown = entries =>
      [...entries.keys()].filter(index => entries[index].call && entries[index].status === 'shown')
    const { session, failures } = await planning(({ entries }) =>
      shown(entries).map(index => stub(index, index === 4 ? 'All 4096 rows.' : '')),
    )
    const requests = await requestsOf(session, [user('Go.'), ...times(7, i => shell(`job${i}`)).flat()].slice(0, 13))
    expect(results(requests.at(-1).messages).map(isStub)).toEqual([true, false, true, true, true, true])
    expect(failures).toEqual([
      'rejected: the stub of entry 4 (bash) was dropped: it holds 1 figure(s) or identifier(s) that the source does not. Copy numbers and names as they stand there, and add no counts of your own',
    ])
  })

  test('leaves the edit that it would have improved on', async () => {
    const { session } = await planning(({ plan }) =>
      plan.map(edit => ({ ...edit, preview: edit.index === 2 ? 'All 4096 rows.' : 'in order' })),
    )
    const { messages } = await session.prepare([user('Go.'), ...shell('a'), ...shell('b'), ...chores(5)], CHAT)
    expect(
      results(messages)
        .slice(0, 2)
        .map(text => text.split('\n')[1].slice(0, 8)),
    ).toEqual(['a says t', 'in order'])
  })

  test('that overlaps another is the one to go', async () => {
    const { session, failures } = await planning(() => [stub(2), { form: 'removal', from: 1, to: 3 }])
    expect(
      results((await session.prepare([user('Go.'), ...shell('a'), ...chores(1)], CHAT)).messages).map(isStub),
    ).toEqual([true, false])
    expect(failures).toEqual([
      'rejected: the removal from entry 1 to 3 was dropped: it overlaps another edit. Skip the entries that "plan" has already',
    ])
  })

  test('of a pointer keeps its target in sight', async () => {
    const { session, failures } = await planning(() => [stub(2), stub(4, 'All 4096 rows.')])
    const { messages } = await session.prepare([user('Go.'), ...shell('a'), ...shell('a')], CHAT)
    expect([results(messages)[0], failures.length]).toEqual([output('a'), 2])
  })
})

describe('shadow mode', () => {
  const turn = n => [
    ...times(5, i => shell(`job${n}x${i}`)).flat(),
    ...step('edit', { file_path: `f${n}.ts`, old_string: code(`was${n}`, 30), new_string: 'x' }, 'Done.'),
    ...shell(`job${n}x1`),
    answer('Done.'),
    user(`Now part ${n}.`),
  ]
  const history = [user('Go.'), ...times(6, turn).flat()]

  test('tells within two points what writing then saves, and changes and stores nothing', async () => {
    const archive = { put: vi.fn(), get: vi.fn() }
    const [shadow, live] = [
      await testSession({ mode: 'shadow', guard: 'measure' }, { services: { archive } }),
      await testSession(),
    ]
    expect((await requestsOf(shadow, history)).at(-1)).toEqual({ messages: history, tools: [] })
    await requestsOf(live, history)
    const [{ saved: would }, { saved: real }] = [await shadow.snapshot(), await live.snapshot()]
    expect([real.pruneCount > 20, real.billRatio > 0.1]).toEqual([true, true])
    expect(Math.abs(would.wouldSave - real.carried) / real.baseline).toBeLessThan(0.02)
    expect(Math.abs(would.wouldBillRatio - real.billRatio)).toBeLessThan(0.02)
    expect([would.net, would.pruneCount, archive.put.mock.calls]).toEqual([0, 0, []])
  })

  test('promises no pruning to a model that cannot recall', async () => {
    const distinct = [user('Go.'), ...times(12, i => shell(`job${i}`)).flat()]
    const session = (await testGuard({ settings: { mode: 'shadow' } })).session('s', { canRecall: false })
    await session.prepare(distinct, CHAT)
    expect((await session.snapshot()).saved.wouldSave).toBe(0)
  })

  test('measures pruning in a host that would have been given the recall tool', async () => {
    const bridge = await startBridge({ hello: { settings: { mode: 'shadow' } } })
    await bridge.send('prepare', {
      format: 'chat',
      keep: 0,
      tools: [],
      messages: [user('Go.'), ...times(12, i => shell(`job${i}`)).flat()],
    })
    expect((await bridge.send('command', { name: 'density', line: '' })).ok.text).toMatch(
      /about \d{4} tokens would have been saved \([\d.]+% of the bill\)/,
    )
  })
})
