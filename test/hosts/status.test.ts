import { expect, onTestFinished, test } from 'vitest'
import { startEngine } from '../../src/compose.js'
import { defineStrategy } from '../../src/index.js'
import { cli } from '../support/cli.js'
import { testGuard } from '../support/guard.js'
import { CHAT_REPLY, startProxy } from '../support/proxy.js'
import { storedEvents } from '../support/scratch.js'
import { scriptedServer } from '../support/server.js'
import { step, user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const ITEMS = [{ role: 'user', text: 'Go.' }]
const ROUTE = { contextWindow: 100_000 }
const ALL = 'on: entry rewrites, recall, history edits, guard'
const NO_EDITS = 'on: entry rewrites, recall, guard'

async function engineWith(settings = {}) {
  const engine = await startEngine({ settings }, { preset: 'recommended' })
  onTestFinished(() => engine.close())
  return engine
}

test.each([
  ['nothing', {}, ALL],
  [
    'shadow mode',
    { settings: { mode: 'shadow' } },
    'on: guard',
    /off: the policy only measures\. Set `mode: balanced`/,
  ],
  ['safe mode', { settings: { mode: 'safe' } }, NO_EDITS, /^history edits off: the mode is `safe`/],
  ['no recall tool', { can: { recall: false } }, 'on: entry rewrites, guard', /has no density_recall tool.*Give/],
  [
    'signed thinking',
    { now: { prefixBound: 'now' } },
    NO_EDITS,
    /^history edits off: this model signs its thinking\. To/,
  ],
  ['thinking that may be edited', { now: { prefixBound: 'now' }, settings: { editSignedHistory: true } }, ALL],
  ['a recall tool that comes a step later', { now: { hasRecall: false }, can: { listTools: 'a-step-ahead' } }, ALL],
  ['a plugin that cannot edit', { can: { edit: 'new', keepChanges: true } }, NO_EDITS, /lets no plugin change/],
  ['history on the server', { can: { edit: 'new' } }, NO_EDITS, /the provider holds the history/],
  ['an unknown log format', { can: { edit: 'nothing' } }, NO_EDITS, /format that was never tested\. Update/],
  ['an unknown window', { route: {} }, ALL, /^pruning ahead of a compaction off: .*--context-window/],
  ['no model', { settings: { strategies: { summarizer: { enabled: true } } } }, ALL, /^summaries off: /],
  ['no guard', { settings: { guard: 'off' } }, 'on: entry rewrites, recall, history edits', /Set `guard: warn`/],
  ['an unknown version', { origin: { host: 'dsh', untestedVersion: '9.0' } }, ALL, /dsh 9\.0 was never tested/],
  [
    'Chinese',
    { settings: { mode: 'safe', locale: 'zh' } },
    '已启用：结果改写、取回、前提守卫',
    /^裁剪旧结果未启用：.*请设置/,
  ],
])('/density says what is on and off with %s', async (_, { settings, can, origin, now, route = ROUTE }, on, ...off) => {
  const session = (await engineWith(settings)).session('s', { can, origin })
  await session.request(ITEMS, route, now)
  const [, ...lines] = (await session.command('density', '')).text.split('\n')
  expect(lines).toEqual([on, ...off.map(pattern => expect.stringMatching(pattern))])
})

test('a strategy that was switched off is named, with its last fault', async () => {
  const broken = defineStrategy({
    name: 'broken',
    phase: 'entry',
    priority: 999,
    propose() {
      throw new Error('no such column')
    },
  })
  const session = (await testGuard({ strategies: [broken] })).session()
  const off = async lines => {
    await session.compress({ tool: 'bash', text: serviceLog(lines) })
    return (await session.snapshot()).status.off.filter(({ what }) => what === 'strategy broken')
  }
  expect([await off(100), await off(101), await off(102)]).toEqual([
    [],
    [],
    [expect.objectContaining({ cause: expect.stringMatching(/failed 3 times.*no such column/) })],
  ])
})

test('stats names each session, puts subagents under their parent, and gives each cure once', async () => {
  const engine = await engineWith()
  const run = (id, setup) =>
    engine
      .session(id, { origin: { host: 'dsh', folder: '/my\x1b[2Jshop', name: id }, ...setup })
      .request(ITEMS, ROUTE, { prefixBound: 'now' })
  await run('elder')
  await run('other')
  await run('child', { parent: 'elder' })
  await run('child', { parent: 'elder' })
  const { out } = cli(['stats'])
  expect(out).toMatch(
    /^elder .*\n {4}dsh · \/my\?\[2Jshop · \d{4}-\d\d-\d\d \d\d:\d\d · elder\n.*off: history edits \[1\]\n {2}child /m,
  )
  expect(out.match(/^\[\d\] .*/gm)).toEqual([
    expect.stringContaining('history edits off: this model signs its thinking'),
  ])
  expect(storedEvents().filter(({ type }) => type === 'session-named')).toHaveLength(3)
})

test('the proxy says once what is off in a session, and stats and doctor say it later', async () => {
  const proxy = await startProxy((await scriptedServer(() => CHAT_REPLY)).url)
  const messages = [user('Go.'), ...step('bash', {}, serviceLog())]
  const send = more =>
    proxy.raw('/v1/chat/completions', JSON.stringify({ model: 'gpt', messages }), {
      'x-claude-code-session-id': 'abc',
      ...more,
    })
  await send()
  await send()
  await send({ 'x-claude-code-agent-id': 'scout' })
  await proxy.stop()
  expect(proxy.said.match(/claude-code through the proxy.*/g)).toEqual([
    'claude-code through the proxy · abc',
    'claude-code through the proxy · abc · scout',
  ])
  expect(proxy.said).toMatch(/on: entry rewrites, guard\n.*off: the model has no density_recall tool/)
  expect(cli(['stats']).out).toMatch(/^proxy-.*\n.* · abc\n.*\n {2}proxy-.*\n.* · abc · scout\n/m)
  expect(cli(['doctor']).out).toMatch(
    /note +claude-code through the proxy, last session: .*no density_recall.*\n +Give/,
  )
})
