import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { cli } from '../support/cli.js'
import { markerIn } from '../support/guard.js'
import { startProxy } from '../support/proxy.js'
import { scratch } from '../support/scratch.js'
import { isStub, output, user } from '../support/sessions.js'
import { BASH, DROP_BETA, RECALL_TOOL, signedSession } from '../support/signing.js'
import { recordsJson, serviceLog, times } from '../support/texts.js'

const log = name => serviceLog(150, { 70: `ERROR ${name} is full` }).replaceAll('items', name)
const ledgers = () => JSON.parse(cli(['stats', '--json']).out).sessions
const resultsIn = ({ body }) => body.messages.flatMap(({ content: [block] }) => block.content ?? [])
const DEFERRED = [BASH, { ...RECALL_TOOL, defer_loading: true }]
const UNSIGNED = 'claude-sonnet-4-5'

describe('a signed history keeps its bytes', () => {
  test.each([
    ['a fork', { session: 'fork' }],
    ['a subagent that takes the history along', { headers: { 'x-claude-code-agent-id': 'a1' } }],
    ['a refreshed login', { key: 'key-b' }],
    ['a fork under a refreshed login', { key: 'key-b', session: 'fork' }],
    ['the loss of its session header', { session: undefined }],
  ])('after %s and a restart, and back again', async (_, change) => {
    const { agent, url, proxy, last, refusals } = await signedSession()
    await agent.turn(log('disk'), recordsJson(), log('queue'))
    await proxy.stop()
    agent.proxy = await startProxy(url)
    const other = await agent.with(change).turn(log('pool'), 'ok')
    await agent.with({ history: other.history }).turn(log('cache'), 'ok')
    expect(resultsIn(last()).map(text => text.includes('[density #'))).toEqual([true, true, true, true, false, true])
    expect(refusals()).toBe(0)
  })

  test('when a deferred recall tool comes and goes, and only new results need it', async () => {
    const { agent, last, refusals } = await signedSession({ tools: [BASH] })
    await agent.turn(recordsJson(), log('disk'), 'ok')
    agent.tools = DEFERRED
    await agent.turn(log('queue'), 'fine')
    agent.tools = [BASH]
    await agent.turn(log('pool'), 'done')
    expect(resultsIn(last())).toEqual([
      expect.stringContaining('table of 30'),
      log('disk'),
      'ok',
      expect.stringContaining('[统计]'),
      'fine',
      log('pool'),
    ])
    expect(refusals()).toBe(0)
  })

  test('in a fork from an earlier point, and with the stubs of a model that did not sign', async () => {
    const { agent, last, refusals } = await signedSession({ model: UNSIGNED }, { args: ['--preset', 'paper'] })
    await agent.turn(...times(8, n => output(`job${n}`)))
    agent.model = 'claude-opus-5-5'
    await agent.turn(log('disk'), log('queue'))
    const fork = agent.with({ session: 'fork', key: 'key-b' })
    await agent.turn(log('pool'), 'ok')
    await fork.turn('ok')
    expect(last().raw).not.toContain('job0 says that row 40')
    expect(refusals()).toBe(0)
  })

  test('whatever another caller has since made of a copy of it', async () => {
    const { agent, last, refusals } = await signedSession({ tools: DEFERRED })
    await agent.turn(log('disk'), log('queue'))
    const copy = agent.with({ key: 'stranger', tools: [BASH] })
    await agent.turn('ok')
    await copy.turn('ok')
    expect(resultsIn(last())[1]).toBe(log('queue'))
    await agent.with({ key: 'key-b' }).turn('ok')
    expect(refusals()).toBe(0)
  })

  test.each(['refresh', 'compact'])('through any run of forks, rewinds, counts, tool lists and %s', async last => {
    const cwd = scratch()
    cli(['anchor', 'add', 'prices are in euro'], { cwd })
    const { agent, received, refusals } = await signedSession({ tools: DEFERRED, body: { stream: true } }, { cwd })
    const texts = [log('disk'), log('queue'), recordsJson(), output('report'), 'ok']
    const moves = {
      stay: () => ({}),
      fork: (_, nth) => ({ session: `fork-${nth}` }),
      rewind: ({ history }) => ({ history: history.slice(0, Math.max(1, history.length - 4)) }),
      toggle: ({ tools }) => ({ tools: tools === DEFERRED ? [BASH] : DEFERRED }),
      refresh: (_, nth) => ({ key: `key-${nth % 3}` }),
      compact: (_, nth) => ({ history: [user(`Summary ${nth}: the shop was checked. Port ${nth} must stay open.`)] }),
    }
    const move = fc.constantFrom('stay', 'stay', 'fork', 'rewind', 'toggle', last)
    const steps = fc.sample(fc.tuple(move, fc.nat(2), fc.constantFrom(...texts), fc.boolean()), {
      numRuns: 60,
      seed: 1,
    })
    const agents = [agent]
    for (const [nth, [name, back, text, counts]] of steps.entries()) {
      const from = agents.at(-1 - back) ?? agent
      const next = from.with(moves[name](from, nth))
      if (counts) await next.send('/v1/messages/count_tokens')
      agents.push(await next.turn(text))
      expect({ nth, name, refusals: refusals() }).toEqual({ nth, name, refusals: 0 })
    }
    expect(received.filter(({ raw }) => raw.includes('[density #')).length).toBeGreaterThan(20)
  })

  test('with the notice that followed the provider’s own compaction, whose messages the client still sends', async () => {
    const { agent, last, refusals } = await signedSession({ history: [user('The port must always be 5433.')] })
    await agent.turn(log('disk'))
    agent.history.push({ role: 'assistant', content: [{ type: 'compaction', content: 'Checked.' }] }, user('Go on.'))
    await agent.turn(log('queue'), 'ok')
    await agent.with({ key: 'key-b' }).turn('ok', 'ok')
    expect([refusals(), last().raw.match(/Premise warning[^}]*5433/g)?.length]).toEqual([0, 1])
  })

  test('when it began without the proxy', async () => {
    const { agent, url, proxy, last, refusals } = await signedSession()
    await agent
      .with({ proxy: { url } })
      .turn(log('disk'), log('queue'))
      .then(early => early.with({ proxy }).turn('ok'))
    expect(resultsIn(last())).toEqual([log('disk'), expect.stringContaining('[统计]')])
    expect([refusals(), last().body.thinking]).toEqual([0, undefined])
  })
})

test('a refreshed login keeps a warm cache, and what it takes over is not counted twice', async () => {
  const { agent, proxy, last } = await signedSession({ model: UNSIGNED })
  await agent.turn(log('disk'), ...times(7, n => output(`job${n}`)))
  await agent.send()
  const before = last().raw
  expect(resultsIn(last()).some(isStub)).toBe(false)
  await agent.with({ key: 'key-b' }).send()
  expect(last().raw).toBe(before)
  await proxy.stop()
  const { saved, epoch } = ledgers().find(({ requests }) => requests === 1)
  expect(saved.entryCount).toBe(0)
  expect(epoch.baselineBill).toBeCloseTo(epoch.baselineTokens * 0.1, 1)
})

describe('between credentials', () => {
  const RULE = 'The database port must always be 5433.'
  async function compacted(settings, options) {
    const run = await signedSession({ history: [user(RULE)], ...settings }, options)
    await run.agent.turn(log('secret'), 'ok')
    run.agent.history = [user('Summary: the shop was checked.')]
    await run.agent.turn(log('disk'), 'ok')
    expect(run.last().raw).toContain(RULE)
    return run
  }

  test('a caller recalls what it has sent itself, and nothing that came later or was carried over a compaction', async () => {
    const { agent, proxy, last, received } = await compacted()
    const other = agent.with({ key: 'key-b' })
    await agent.turn(log('later'), 'ok')
    const markers = new Set(received.flatMap(({ raw }) => raw.match(/#density-\w+/g) ?? []))
    const seen = received.length
    await other.turn('ok')
    expect(
      received
        .slice(seen)
        .map(({ raw }) => raw)
        .join(),
    ).not.toContain('5433')
    const { recall } = await proxy.mcp('key-b')
    const opened = []
    for (const marker of markers) if (!(await recall({ marker })).isError) opened.push(marker)
    expect([markers.size, opened]).toEqual([4, [markerIn(resultsIn(last())[0])]])
    for (const query of ['5433', 'secret is full', 'later is full'])
      expect((await recall({ marker: 'all', query })).text).not.toMatch(/port must|ERROR (?:secret|later)/)

    other.history = [user('Summary: the shop was checked once more.')]
    await other.send()
    expect(last().raw).not.toContain('5433')
  })

  test('a notice that must stay behind costs the reasoning and not the conversation, and the cure is named', async () => {
    const { agent, proxy, refusals } = await compacted()
    const refreshed = await agent.with({ key: 'key-b' }).turn('ok', 'ok')
    expect(await refreshed.send()).toMatchObject({ status: 200, recovered: 'drop_block' })
    expect(refusals()).toBe(1)
    await proxy.stop()
    expect(proxy.said).toMatch(/another credential.*x-density-owner.*drop_block/)
  })

  test('a fork keeps the notice and the words, and does not launder them for another credential', async () => {
    const { agent, last, refusals } = await compacted()
    const fork = await agent.with({ session: 'fork' }).turn('ok', 'ok')
    expect([refusals(), last().raw.split(RULE).length]).toEqual([0, 2])
    await fork.with({ key: 'key-b' }).send()
    expect(last().raw).not.toContain('5433')
    fork.history = [user('Summary: the shop was checked once more.')]
    await fork.send()
    expect(last().raw).toContain(RULE)
  })

  test('a client that sends a secret of its own keeps all over a refreshed login, and the secret stays here', async () => {
    const secret = 'a-secret-of-the-client'
    const { agent, proxy, last, received, refusals } = await compacted({ headers: { 'x-density-owner': secret } })
    await agent.with({ key: 'key-b' }).turn('ok')
    expect([refusals(), last().raw.includes(RULE)]).toEqual([0, true])
    expect(JSON.stringify(received)).not.toContain(secret)
    expect((await (await proxy.mcp(secret)).recall({ marker: markerIn(resultsIn(last())[0]) })).isError).toBe(false)
    expect(await agent.with({ headers: { 'x-density-owner': 'me' } }).send()).toMatchObject({
      status: 400,
      body: { error: { message: expect.stringContaining('16 characters') } },
    })
  })

  test('the anchors that every caller gets keep their place, and those of one credential stay with it', async () => {
    const cwd = scratch()
    expect(cli(['anchor', 'add', 'prices are in euro'], { cwd }).status).toBe(0)
    const { agent, proxy, last, refusals } = await signedSession({}, { cwd })
    await agent.turn(log('disk'))
    const refreshed = await agent.with({ key: 'key-b' }).turn('ok', 'ok')
    expect([refusals(), last().raw.split('prices are in euro').length]).toEqual([0, 2])
    await (await proxy.mcp('key-b')).anchor({ action: 'add', content: 'the bucket is shop-7' })
    await refreshed.turn('ok')
    expect(last().raw).toContain('shop-7')
    await refreshed.with({ key: 'key-c' }).send()
    expect(last().raw).not.toContain('shop-7')
  })
})

describe('where the bytes cannot be had', () => {
  async function afterLostStore() {
    const run = await signedSession()
    await run.agent.turn(log('disk'), 'ok')
    const options = { env: { DENSITY_HOME: scratch() } }
    run.agent.proxy = await startProxy(run.url, options)
    return { ...run, options }
  }

  test('a lost store costs the reasoning and not the conversation, also after a restart, and the proxy says so', async () => {
    const { agent, url, options, last, refusals } = await afterLostStore()
    agent.headers = { 'anthropic-beta': 'one, two' }
    agent.body = { thinking: { type: 'enabled', budget_tokens: 50 } }
    expect(await agent.send('/v1/messages/count_tokens')).toMatchObject({ status: 200, recovered: 'drop_block' })
    await agent.turn('ok', 'ok')
    expect([refusals(), last().headers['anthropic-beta'], last().body.thinking]).toEqual([
      1,
      `one,two,${DROP_BETA}`,
      { type: 'enabled', budget_tokens: 50, block_binding: { prefix_mismatch_behavior: 'drop_block' } },
    ])
    await agent.proxy.stop()
    expect(agent.proxy.said.match(/no record of how its history was sent.*drop_block/g)).toHaveLength(1)
    const again = agent.with({ proxy: await startProxy(url, options) })
    for (const client of [again, again.with({ key: 'key-b' })])
      expect(await client.send()).toMatchObject({ status: 200, recovered: 'drop_block' })
  })

  test('so does a text that was erased', async () => {
    const { agent, proxy, last } = await signedSession()
    await agent.turn(log('disk'), 'ok')
    expect(cli(['forget', markerIn(last().raw)]).status).toBe(0)
    expect(await agent.send()).toMatchObject({ status: 200, recovered: 'drop_block' })
    await proxy.stop()
    expect(proxy.said).toContain('was erased')
    expect(ledgers()[0].failures).toBe(1)
  })

  test('so does an edit that the policy allows', async () => {
    const cwd = scratch()
    writeFileSync(join(cwd, 'strategies.yml'), 'extends: paper\neditSignedHistory: true\n')
    const { agent, refusals } = await signedSession({}, { cwd })
    await agent.turn(...times(9, n => output(`job${n}`)))
    expect(refusals()).toBe(1)
  })

  test('any other error, and a client’s own choice, are left as they are', async () => {
    const { agent, received } = await afterLostStore()
    const strict = {
      headers: { 'anthropic-beta': DROP_BETA },
      body: { thinking: { type: 'adaptive', block_binding: { prefix_mismatch_behavior: 'error' } } },
    }
    const seen = received.length
    expect([await agent.with({ body: { max_tokens: 0 } }).send(), await agent.with(strict).send()]).toMatchObject([
      { status: 400, body: { error: { message: 'max_tokens: too small' } } },
      { status: 400, body: { error: { message: expect.stringContaining('different conversation') } } },
    ])
    expect(received.length).toBe(seen + 2)
  })

  test('a client that breaks its own history gets the error, in a fork too', async () => {
    const { agent, refusals } = await signedSession()
    await agent.turn(log('disk'), 'ok', 'ok')
    const fork = await agent.with({ session: 'fork' }).turn('ok')
    for (const client of [agent, fork])
      expect(await client.with({ body: { system: 'Be brief.' } }).send()).toMatchObject({
        status: 400,
        recovered: null,
      })
    expect(refusals()).toBe(2)
  })
})

test('a session that is forgotten leaves nothing by which its history could be found', async () => {
  const { agent, proxy } = await signedSession()
  await agent.turn(log('disk'), 'ok')
  await proxy.stop()
  const roots = () => readdirSync(join(process.env.DENSITY_HOME, 'roots'))
  expect(roots()).toHaveLength(1)
  cli(['forget', '--session', 'one'])
  expect(roots()).toEqual([])
})
