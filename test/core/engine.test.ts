import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { createGuard, defineStrategy, InputError } from '../../src/index.js'
import { MemoryStore } from '../../src/stores/memory-store.js'
import { compress, markerIn, testGuard } from '../support/guard.js'
import { filesBelow, jsonLines, scratch } from '../support/scratch.js'
import { prose, recordsJson, serviceLog, taggedRead, times, unifiedDiff } from '../support/texts.js'

const strategy = (name, propose, more = {}) => defineStrategy({ name, phase: 'entry', priority: 999, propose, ...more })
const never = () => new Promise(() => {})

describe('modes', () => {
  test.each([
    {},
    { mode: 'safe' },
    { write: true },
    { extends: 'recommended', mode: 'shadow' },
    { extends: 'density', write: false },
  ])('under %j the saving is recorded, nothing changes and no text is stored', async settings => {
    const home = scratch()
    const guard = await createGuard({ home, configFile: false, settings })
    const { text } = await guard.session('s').compress({ text: recordsJson(), tool: 'bash' })
    await guard.close()
    expect(text).toBe(recordsJson())
    const [metric] = jsonLines(join(home, 'shadow/s.jsonl'))
    expect(metric).toMatchObject({ kind: 'entry', strategy: 'json-csv', saved: metric.tokens - metric.tokensAfter })
    expect(metric.saved).toBeGreaterThan(metric.tokens / 2)
    expect(
      filesBelow(home)
        .map(path => readFileSync(path, 'utf8'))
        .join(),
    ).not.toContain('part-1')
  })

  test('strict rewrites diffs and nothing else', async () => {
    const decisions = await Promise.all(
      [unifiedDiff(), recordsJson(), serviceLog()].map(text => compress(text, { policy: 'strict' })),
    )
    expect(decisions.map(({ decision }) => decision.strategy ?? decision.reason)).toEqual([
      'diff',
      'no-proposal',
      'no-proposal',
    ])
  })

  test.each([
    ['small', '[1,   2]', {}],
    ['binary', `${recordsJson()}\0`, {}],
    ['binary', `${serviceLog()}\ud83d`, {}],
    ['protected-tool', recordsJson(), { tool: 'cairn_search' }],
    ['protected-tool', recordsJson(), { tool: 'vault_get', protectedTools: ['vault_'] }],
    ['protected-tool', serviceLog(), { tool: 'mcp__guard__density_recall', protectedTools: [] }],
    ['kept-kind', prose(), {}],
    ['no-proposal', recordsJson().slice(0, -40), {}],
  ])('a skip records its reason: %s', async (reason, text, options) => {
    expect(await compress(text, options)).toMatchObject({ text, decision: { type: 'result-passed', reason } })
  })

  test('without a recall tool only lossless rewrites happen, and their marker names no tool', async () => {
    const session = (await testGuard()).session('s', { canRecall: false })
    expect((await session.compress({ text: serviceLog() })).decision.reason).toBe('no-recall')
    expect((await session.compress({ text: recordsJson() })).text).toMatch(
      /^\[density #density-\w{8} · original \d+B\]\n/,
    )
  })

  test('originals go to archiveDir', async () => {
    const archiveDir = scratch()
    await (await testGuard({ home: scratch(), settings: { archiveDir } })).session().compress({ text: serviceLog() })
    expect(filesBelow(archiveDir).map(path => readFileSync(path, 'utf8'))).toContain(serviceLog())
  })
})

describe('language', () => {
  test('the Chinese marker is the one that Density users know, and counts bytes', async () => {
    const text = serviceLog(60, { 3: 'INFO 已启动' })
    const [marker] = (await compress(text, { locale: 'zh' })).text.split('\n')
    expect(marker).toBe(
      `[density ${markerIn(marker)} · 原文 ${Buffer.byteLength(text)}B · 用 density_recall(marker) 取回]`,
    )
  })

  test('auto follows the conversation and then stays', async () => {
    const guard = await testGuard()
    await guard.session('s', { userText: '请帮我看看 nginx 的日志' }).compress({ text: 'ok' })
    expect((await guard.session('s', { userText: 'now in English' }).compress({ text: serviceLog() })).text).toContain(
      '原文',
    )
  })
})

describe('a decision is made once', () => {
  test('its bytes are reused after a restart under another policy, passing through included', async () => {
    const home = scratch()
    const [json, diff] = [
      { callId: 'a', text: recordsJson() },
      { callId: 'b', text: unifiedDiff() },
    ]
    const before = (await testGuard({ home, settings: { policy: 'strict' } })).session('s')
    const first = [await before.compress(json), await before.compress(diff)]
    const after = (
      await testGuard({ home, settings: { locale: 'zh', strategies: { diff: { enabled: false } } } })
    ).session('s')
    expect([(await after.compress(json)).text, (await after.compress(diff)).text]).toEqual([json.text, first[1].text])
    expect(first[1].text).not.toBe(diff.text)
  })

  test('two guards that meet one result at the same instant send the same bytes', async () => {
    const home = scratch()
    const guards = [
      await testGuard({ home, settings: { locale: 'zh' } }),
      await testGuard({ home, settings: { locale: 'en' } }),
    ]
    const [a, b] = await Promise.all(
      guards.map(guard => guard.session('s').compress({ callId: 'c', text: serviceLog() })),
    )
    expect(a.text).toBe(b.text)
    expect(a.text).toContain('#density-')
  })

  test('a marker is never repeated without its original', async () => {
    const home = scratch()
    const guard = await testGuard({ home })
    const result = { callId: 'c', text: serviceLog() }
    await guard.session('s').compress(result)
    rmSync(join(home, 'archive'), { recursive: true })
    expect(await guard.original((await guard.session('s').compress(result)).text)).toBe(result.text)
  })
})

describe('repeats', () => {
  test('a result that is still in sight becomes a pointer to the first', async () => {
    const session = (await testGuard()).session()
    const [first, second, third] = [
      await session.compress({ text: prose() }),
      await session.compress({ text: prose() }),
      await session.compress({ text: prose() }),
    ]
    expect(second.text).toContain('identical to the result of the previous tool')
    expect([second.decision.target, third.decision.target]).toEqual([first.decision.key, first.decision.key])
  })

  test('nothing points across a compaction or into another session', async () => {
    const guard = await testGuard()
    const session = guard.session()
    await session.compress({ text: prose(), callId: 'a' })
    await session.compress({ text: prose(), callId: 'b' })
    expect((await guard.session().compress({ text: prose() })).text).toBe(prose())
    await session.compacted()
    expect((await session.compress({ text: prose(), callId: 'b' })).text).toBe(prose())
  })
})

describe('never in the way', () => {
  test.each([
    ['threw', () => JSON.parse('{')],
    ['threw', () => Promise.reject(new Error('no'))],
    ['overran', never],
    ['overran', () => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 320)],
  ])('a strategy that %s is announced, and the next one runs', async (verdict, propose) => {
    const guard = await testGuard({ strategies: [strategy('faulty', propose)], settings: { deadlineMs: 300 } })
    const failures = []
    guard.on('failure', ({ part }) => failures.push(part))
    const { decision } = await guard.session().compress({ text: recordsJson() })
    expect(decision).toMatchObject({ strategy: 'json-csv', attempts: [{ strategy: 'faulty', verdict }] })
    expect(failures).toEqual(['strategy faulty'])
  })

  test('a strategy that keeps failing is switched off for that session only', async () => {
    const guard = await testGuard({ strategies: [strategy('faulty', () => JSON.parse('{'))] })
    const verdict = async (id, size) =>
      (await guard.session(id).compress({ text: recordsJson(size) })).decision.attempts[0].verdict
    const verdicts = [
      await verdict('a', 30),
      await verdict('a', 31),
      await verdict('a', 32),
      await verdict('a', 33),
      await verdict('b', 30),
    ]
    expect(verdicts).toEqual(['threw', 'threw', 'threw', 'switched-off', 'threw'])
  })

  test.each([
    ['fails', () => Promise.reject(new Error('disk full'))],
    ['hangs', never],
  ])('when the archive %s the host gets the original, and the failure is stored', async (_, put) => {
    const store = new MemoryStore()
    const guard = await testGuard({ services: { store, archive: { put, get: put } }, settings: { deadlineMs: 300 } })
    expect(await guard.session('s').compress({ text: recordsJson() })).toMatchObject({
      text: recordsJson(),
      decision: { reason: 'storage-failed' },
    })
    await guard.close()
    expect((await store.read('s', 0)).events.map(event => event.type)).toEqual(['failed', 'result-passed'])
  })

  test('through an outage of the store every decision keeps its bytes', async () => {
    const memory = new MemoryStore()
    let down = false
    const unlessDown =
      method =>
      (...args) =>
        down ? Promise.reject(new Error('down')) : memory[method](...args)
    const session = (
      await testGuard({ services: { store: { read: unlessDown('read'), append: unlessDown('append') } } })
    ).session('s')
    const [known, during] = [
      { callId: 'a', text: serviceLog() },
      { callId: 'b', text: recordsJson() },
    ]
    const { text } = await session.compress(known)
    down = true
    expect([(await session.compress(known)).text, (await session.compress(during)).text]).toEqual([text, during.text])
    expect((await session.recall({ marker: text, lines: '2' })).text).toContain('/items/1 ')
    down = false
    expect((await session.compress(during)).text).toBe(during.text)
    expect((await memory.read('s', 0)).events.filter(event => event.reason === 'storage-failed')).toHaveLength(1)
  })

  test('a home that cannot be written to stops nothing', async () => {
    const guard = await testGuard({ home: join(scratch({ file: '' }), 'file', 'home') })
    expect((await guard.session().compress({ text: serviceLog() })).text).toBe(serviceLog())
  })

  test('a sink catches up with any number of appends in one turn, so its queue cannot grow', async () => {
    const written = []
    const guard = await testGuard({ sinks: [{ name: 'count', write: session => void written.push(session) }] })
    await Promise.all(['a', 'b', 'c', 'd', 'e'].map(id => guard.session(id).compress({ text: 'ok' })))
    await new Promise(setImmediate)
    expect(written).toHaveLength(5)
  })

  test('a failing sink or listener disturbs neither the reply nor the others', async () => {
    const seen = []
    const broken = () => JSON.parse('{')
    const sinks = [
      { name: 'broken', write: broken },
      { name: 'sound', write: (_, events) => void seen.push(events.at(-1).type) },
    ]
    const guard = await testGuard({ sinks })
    guard.on('decision', broken)
    guard.on('decision', ({ strategy }) => seen.push(strategy))
    guard.on('failure', ({ part }) => seen.push(part))
    guard.on('decision', () => seen.push('unsubscribed'))()
    await guard.session().compress({ text: recordsJson() })
    await guard.close()
    expect(seen.sort()).toEqual(['decision listener', 'json-csv', 'result-rewritten', 'sink broken'])
  })

  test('a session keeps its order while a slow one blocks no other', async () => {
    let release = () => {}
    const gate = new Promise(resolve => {
      release = resolve
    })
    const guard = await testGuard({
      strategies: [strategy('slow', () => gate, {})],
      settings: { strategies: { slow: { tools: ['slow'] } } },
    })
    const order = []
    const send = (id, tool) =>
      guard
        .session(id)
        .compress({ text: recordsJson(), tool })
        .then(() => order.push(`${id} ${tool}`))
    const waiting = [send('a', 'slow'), send('a', 'quick')]
    await send('b', 'quick')
    release()
    await Promise.all(waiting)
    expect(order).toEqual(['b quick', 'a slow', 'a quick'])
  })
})

describe('the registry', () => {
  test('strategies run by priority, with their options and only the services that they name', async () => {
    const calls = []
    const spy = (name, more) =>
      strategy(name, (_, context) => void calls.push([name, context.options, Object.keys(context.services)]), more)
    const options = {
      size: { type: 'integer', default: 1, description: 'Size.' },
      label: { default: 'x', description: 'Label.' },
    }
    const strategies = [spy('first', { needs: ['clock'] }), spy('raised', { priority: 1, options })]
    const guard = await testGuard({
      strategies,
      settings: { strategies: { raised: { priority: 1000, options: { size: 5 } } } },
    })
    await guard.session().compress({ text: prose() })
    expect(calls).toEqual([
      ['raised', { size: 5, label: 'x' }, []],
      ['first', {}, ['clock']],
    ])
  })

  test('a duplicate name fails at the start', async () => {
    await expect(testGuard({ strategies: [strategy('diff', () => undefined)] })).rejects.toThrow(
      new InputError('two strategies are named "diff"'),
    )
  })
})

test('whatever is rewritten comes back byte for byte, and no built-in is ever at fault', async () => {
  const guard = await testGuard({ home: scratch(), settings: { policy: 'aggressive' } })
  const noise = fc.oneof(
    fc.string({ unit: 'grapheme' }),
    fc.constantFrom('\r', '\r\n', '\x1b[31m', '\ufeff', '\n\n', '\nERROR at /a/b/c.txt\n', '```', '[… 3-4]'),
  )
  const bases = [
    serviceLog(),
    recordsJson(),
    unifiedDiff(),
    prose(80),
    taggedRead('app.log', serviceLog()),
    times(60, i => `src/app/m${i % 5}.ts:${i}:let x`).join('\n'),
  ]
  let rewritten = 0
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...bases),
      fc.array(fc.tuple(fc.nat(9000), noise), { maxLength: 4 }),
      async (base, edits) => {
        const original = edits.reduce((text, [at, insert]) => text.slice(0, at) + insert + text.slice(at), base)
        const { text, decision } = await guard.session().compress({ text: original })
        expect(decision.attempts.filter(({ verdict }) => verdict !== 'no-saving')).toEqual([])
        if (text === original) return
        rewritten++
        expect(await guard.original(markerIn(text))).toBe(original)
      },
    ),
  )
  expect(rewritten).toBeGreaterThan(100)
})
