import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { canEditSurface } from '../../src/hosts/dsh/versions.js'
import { cli } from '../support/cli.js'
import { bootDsh, textsOf, toolsOf } from '../support/dsh-in-process.js'
import { markerIn } from '../support/guard.js'
import { filesBelow, jsonLines, scratch } from '../support/scratch.js'
import { output } from '../support/sessions.js'
import { prose, recordsJson, serviceLog, times } from '../support/texts.js'

const RULE = 'The legacy_id column must never be dropped, because billing reads it.'
const jobs = (host, count) => times(count, i => host.emit(output(`job${i}`)))
const recallOf = (query, marker) => request => [
  'density_recall',
  { marker: marker ?? markerIn(textsOf(request).join('\n')), query },
]
const warningsIn = request => textsOf(request).filter(text => text.startsWith('⚠️'))

/** A session must reopen after any edit, with or without the plugin, and show the model what it showed before. */
async function expectToReopen(host, agent, request) {
  const [withPlugin, again] = await host.restart(agent, { config: { mode: 'safe' } })
  const before = textsOf(request)
  expect(textsOf(await withPlugin.turn(again, 'More.')).slice(0, before.length)).toEqual(before)
  const [without, bare] = await withPlugin.restart(again, { config: null })
  expect(textsOf(await without.turn(bare, 'More.')).slice(0, before.length)).toEqual(before)
}

describe('results', () => {
  test('are rewritten as they arrive and can be recalled, also when a patch sets only a key of the guard', async () => {
    const host = await bootDsh({ config: { maxAnchors: 3, board: true, surfaceMinRatio: 0.3 } })
    const agent = await host.start()
    const request = await host.turn(agent, '看看日志。', host.emit(serviceLog()), recallOf('/items/77 '))
    expect(textsOf(request).slice(-3)).toEqual([
      expect.stringMatching(/原文.*\[统计\]/s),
      'density_recall',
      expect.stringContaining('78:'),
    ])
    expect(host.requests.map(sent => toolsOf(sent).sort())).toEqual(
      times(3, () => ['density_recall', 'emit', 'premise_anchor']),
    )
    await expectToReopen(host, agent, request)
  })

  test.each([{}, { surface: true }, { extends: 'paper' }])('keep their images under %j', async config => {
    const host = await bootDsh({ config })
    const image = {
      type: 'image',
      attachment: { attachmentId: 'a', mediaType: 'image/png', bytes: 1, width: 1, height: 1 },
    }
    host.ctx.tools.register({
      name: 'look',
      description: 'Looks.',
      parameters: { type: 'object', properties: {} },
      output: { schema: { type: 'string' }, render: (_, text) => [image, { type: 'text', text }] },
      execute: async () => serviceLog(),
    })
    const agent = await host.start()
    const request = await host.turn(agent, 'Go.', ['look', {}])
    expect(request.messages.at(-1).content[0].content).toEqual([
      image,
      { type: 'text', text: expect.stringContaining('[统计]') },
    ])
    await host.turn(agent, 'More.', ...jobs(host, 7))
    const later = await host.turn(agent, 'Next.')
    expect(later.messages.flatMap(({ content }) => content[0].content ?? [])).toContainEqual(image)
  })

  test('can be searched after two compactions and a restart, as can what the user said', async () => {
    const host = await bootDsh()
    const agent = await host.start()
    for (const said of ['Our cat is called Biscuit.', 'Hello again.']) {
      await host.turn(agent, said, host.emit(`${output(said.length)}\nBiscuit ${said.length}`), ...jobs(host, 2))
      await host.turn(agent, 'Go on.')
      await host.compact(agent)
    }
    const [next, again] = await host.restart(agent)
    const found = textsOf(await next.turn(again, 'Look.', recallOf('biscuit', 'all'))).at(-1)
    expect(found.match(/\(\w+\): .*/g)).toEqual([
      '(user): Our cat is called Biscuit.',
      '(tool): Biscuit 12',
      '(tool): Biscuit 26',
    ])
  })

  test('in shadow mode stay as they are, and /density says what would have been saved', async () => {
    const host = await bootDsh({ config: { mode: 'shadow' } })
    const agent = await host.start()
    const request = await host.turn(agent, 'Go.', host.emit(recordsJson()))
    expect([textsOf(request).at(-1), toolsOf(request).includes('density_recall')]).toEqual([recordsJson(), false])
    expect((await host.command(agent, '/density')).text).toMatch(/^only measuring: about [1-9]\d+ tokens/)
  })

  test("follow the workspace's policy file", async () => {
    const host = await bootDsh({ cwd: scratch({ 'strategies.yml': 'protectedTools: [emit]' }) })
    expect(textsOf(await host.turn(await host.start(), 'Go.', host.emit(recordsJson()))).at(-1)).toBe(recordsJson())
  })

  test.each([
    ['the home folder cannot be written', () => vi.stubEnv('DENSITY_HOME', join(scratch({ file: '' }), 'file')) && {}],
    ['the environment is wrong', () => vi.stubEnv('DENSITY_MODE', 'fast') && {}],
    ['the settings are wrong', () => ({ wirte: true })],
  ])('reach the model whole when %s', async (_, arrange) => {
    const host = await bootDsh({ config: arrange() })
    expect(textsOf(await host.turn(await host.start(), 'Go.', host.emit(serviceLog()))).at(-1)).toBe(serviceLog())
    vi.unstubAllEnvs()
  })
})

describe('lazy recall', () => {
  const config = { recall: 'lazy', mode: 'safe' }

  test('comes with the first marker, and is there again after a reload and a resume', async () => {
    const host = await bootDsh({ config })
    const agent = await host.start()
    await host.turn(agent, 'Go.', host.emit('ok'), host.emit(serviceLog()))
    expect(host.requests.map(request => toolsOf(request).includes('density_recall'))).toEqual([false, false, true])
    await host.reloadPlugin()
    expect(textsOf(await host.turn(agent, 'Again.', recallOf('/items/77 '))).at(-1)).toContain('78:')
    const [next, resumed] = await host.restart(agent)
    expect(textsOf(await next.turn(resumed, 'Again.', recallOf('/items/78 '))).at(-1)).toContain('79:')
  })

  test('serves a subagent that was handed a marker, and a fork, but no stranger', async () => {
    const host = await bootDsh({ config })
    const parent = await host.start()
    const marker = markerIn(textsOf(await host.turn(parent, 'Go.', host.emit(serviceLog()))).at(-1))
    const ask = async agent =>
      textsOf(await host.turn(agent, `See ${marker}.`, host.emit(recordsJson()), recallOf('/items/77 ', marker))).at(-1)
    expect(await ask(await host.start('sub', { parentSession: 's', origin: 'subagent' }))).toContain('78:')
    const seed = [...parent.session.events]
    expect(await ask(await host.start('fork', { parentSession: 's', seedLength: seed.length }, { seed }))).toContain(
      '78:',
    )
    expect(await ask(await host.start('stranger'))).toContain('was not handed out in this session')
  })
})

describe('history edits', () => {
  test('stub old results, whose originals can be recalled', async () => {
    const host = await bootDsh({ config: { prices: 'none' } })
    const agent = await host.start()
    const request = await host.turn(agent, 'Go.', ...jobs(host, 9), recallOf('job0 says that row 79'))
    expect(textsOf(request).filter(text => text.includes('[stub]'))).toHaveLength(5)
    expect(textsOf(request).at(-1)).toContain('80:job0')
    await expectToReopen(host, agent, request)
  })

  test('cannot be written to a file: a call that copies a stub does not run', async () => {
    const host = await bootDsh({ config: { prices: 'none' } })
    const copy = request => [
      'emit',
      { command: `echo '${textsOf(request).find(text => text.includes('[stub]'))}' > a.txt` },
    ]
    const request = await host.turn(await host.start(), 'Go.', ...jobs(host, 6), copy)
    expect(textsOf(request).at(-1)).toContain('Density Guard did not run this call')
  })

  test('stub a result that was rewritten at entry from its original', async () => {
    const host = await bootDsh({ config: { prices: 'none' } })
    const agent = await host.start()
    const request = await host.turn(agent, 'Go.', host.emit(recordsJson(90)), ...jobs(host, 6))
    expect(textsOf(request)[2]).toContain(
      `original ${recordsJson(90).length}B · get it with density_recall(marker)] [stub]`,
    )
    await expectToReopen(host, agent, request)
  })

  test("under paper leave five calls and a summary by DSH's own model", async () => {
    const host = await bootDsh({ config: { extends: 'paper' }, summary: 'The reports were in order.' })
    const agent = await host.start()
    const request = await host.turn(agent, 'Go.', ...jobs(host, 9))
    expect(textsOf(request).slice(1)).toEqual([
      expect.stringMatching(/^Summary of previous tool calls: The reports/),
      ...times(5, i => ['emit', output(`job${i + 4}`)]).flat(),
    ])
    expect(host.sideCalls).toHaveLength(4)
    await expectToReopen(host, agent, request)
  })

  test('take away a node that gives no message with the calls around it', async () => {
    const host = await bootDsh({ config: { surface: true } })
    const agent = await host.start()
    const [first, second] = jobs(host, 2)
    const afterEmptyReply = () => {
      const { data } = agent.session.events.findLast(({ type }) => type === 'assistant/message')
      const message = { ...data.message, id: 'empty', content: [] }
      agent.session.append(
        'assistant/message',
        { turn: data.turn, step: data.step + 1, message },
        { surfaceOp: 'append' },
      )
      return second
    }
    await host.turn(agent, 'First.', first, afterEmptyReply, 'All in order.')
    const request = await host.turn(agent, 'Second.')
    expect(textsOf(request)).toEqual(['First.', expect.stringMatching(/^\[density card/), 'Second.'])
    await expectToReopen(host, agent, request)
  })

  test("make a finished turn a card, in the plugin's name", async () => {
    const host = await bootDsh({ config: { surface: true } })
    const agent = await host.start()
    await host.turn(agent, 'First.', ...jobs(host, 2), 'All in order.')
    const request = await host.turn(agent, 'Second.')
    expect(textsOf(request)).toEqual(['First.', expect.stringMatching(/^\[density card.*All in order\.$/s), 'Second.'])
    expect(request.messages[1].source).toMatchObject({ kind: 'plugin', plugin: 'density-guard' })
    await expectToReopen(host, agent, request)
  })

  test('come ahead of native compaction, and the ledger has the real trigger line', async () => {
    const compactions = async config => {
      const host = await bootDsh({ config, window: 14_000 })
      await host.turn(await host.start(), 'Go.', ...jobs(host, 16))
      await host.ctx.fiber.dispose()
      return host.sideCalls.length
    }
    expect([(await compactions(null)) > 0, await compactions({ prices: 'deepseek' })]).toEqual([true, 0])
    expect(jsonLines(join(process.env.DENSITY_HOME, 'windows/s.jsonl')).at(-1)).toMatchObject({
      provider: 'mock',
      contextWindow: 14_000,
      trigger: 11_200,
      requests: 17,
    })
  })

  test('are never made on a log format that was not run', () => {
    const on = version => ({ header: { version }, surface: { nodes: [] } })
    expect([0, 1, 2, 3, 4, 5].filter(version => canEditSurface(on(version)))).toEqual([0, 3, 4])
  })
})

describe('the premise guard', () => {
  test('warns once, in the very next request after /compact, across a restart', async () => {
    const host = await bootDsh()
    const agent = await host.start()
    await host.turn(agent, `Hello there. ${RULE}`, ...jobs(host, 2))
    await host.turn(agent, 'Go on.')
    await host.compact(agent)
    const [next, resumed] = await host.restart(agent)
    const request = await next.turn(resumed, 'Next.', next.emit('ok'))
    expect(next.requests.map(warningsIn)).toEqual(
      times(2, () => [expect.stringMatching(/compacting seq \d+-\d+.*legacy_id/s)]),
    )
    await expectToReopen(next, resumed, request)
  })

  test('carries the words over three compactions, a restart and a change of mind, in one notice', async () => {
    const [cold, warm] = ['The oven must stay at 180 degrees.', 'Change of plan: the oven goes up to 220 degrees.']
    const host = await bootDsh()
    const agent = await host.start()
    await host.command(agent, '/anchor add door is red')
    expect(warningsIn(await host.turn(agent, `${RULE} ${cold}`, ...jobs(host, 2)))).toEqual([
      expect.stringContaining('door is red'),
    ])
    await host.turn(agent, 'Go on.')
    await host.compact(agent)
    expect(textsOf(host.sideCalls[0]).at(-1)).toMatch(/door is red.*Copy these into the summary/s)
    await host.turn(agent, warm, ...jobs(host, 2))
    await host.turn(agent, 'Go on.')
    await host.compact(agent)
    const [next, resumed] = await host.restart(agent)
    await next.turn(resumed, 'Go on.', ...jobs(next, 2))
    await next.turn(resumed, 'Go on.')
    await next.compact(resumed)
    const request = await next.turn(resumed, 'Next.', next.emit('ok'))
    expect(warningsIn(request)).toEqual([expect.stringMatching(/door is red.*legacy_id.*180 degrees.*220 degrees/s)])
    expect(warningsIn(next.requests.at(-2))).toEqual(warningsIn(request))

    expect((await next.command(resumed, '/anchor')).text).toMatch(/- door is red.*\d\. "The oven must/s)
    await next.command(resumed, '/anchor drop legacy_id')
    const last = await next.turn(resumed, 'Next again.')
    expect(warningsIn(last)).toEqual([expect.not.stringContaining('legacy_id')])
    await expectToReopen(next, resumed, last)
  })

  test('warns in the request that an automatic compaction makes room for, where no pointer is left dangling', async () => {
    const host = await bootDsh({ config: { mode: 'safe' }, window: 8000 })
    const agent = await host.start()
    await host.turn(agent, `Hello there. ${RULE}`)
    await host.turn(agent, 'Go on.', host.emit(prose()), ...jobs(host, 5).flatMap(job => [job, host.emit(prose())]))
    const first = host.requests.find(request => textsOf(request)[0].includes('<compacted-summary>'))
    expect(warningsIn(first)).toEqual([expect.stringContaining(RULE)])
    const isPointer = text => text.includes('identical to the result')
    const pointing = host.requests.map(textsOf).filter(texts => texts.some(isPointer))
    expect(pointing.length).toBeGreaterThan(0)
    for (const texts of pointing) expect(texts.slice(0, texts.findIndex(isPointer))).toContain(prose())
    // The compaction took the target, so a result that had gone out as a pointer is whole again.
    const before = host.requests[host.requests.indexOf(first) - 1]
    const restored = first.messages[textsOf(first).indexOf(prose())].content[0].toolCallId
    const wasAt = before.messages.findIndex(({ content }) => content[0].toolCallId === restored)
    expect(textsOf(before)[wasAt]).toSatisfy(isPointer)
    await expectToReopen(host, agent, host.requests.at(-1))
  })

  test('points at lines that it has seen, and has them back when a compaction takes their target', async () => {
    const host = await bootDsh({ config: { mode: 'safe' }, window: 8000 })
    const agent = await host.start()
    const versions = times(6, nth => `${prose()}\nEdition ${nth}.`)
    await host.turn(
      agent,
      'Go on.',
      host.emit(versions[0]),
      ...jobs(host, 5).flatMap((job, nth) => [job, host.emit(versions[nth + 1])]),
    )
    const isPointing = text => text.includes('\n[= ')
    const pointing = host.requests.map(textsOf).filter(texts => texts.some(isPointing))
    expect(pointing.length).toBeGreaterThan(2)
    for (const texts of pointing) expect(texts.slice(0, texts.findIndex(isPointing)).join('\n')).toContain(prose())
    const after = textsOf(host.requests.find(request => textsOf(request)[0].includes('<compacted-summary>')))
    expect(after.filter(text => versions.slice(1).includes(text))).toHaveLength(1)
    await expectToReopen(host, agent, host.requests.at(-1))
  })

  test('answers /anchor and /density by LANG, and still writes English for the model', async () => {
    vi.stubEnv('LANG', 'zh_CN.UTF-8')
    onTestFinished(() => void vi.unstubAllEnvs())
    const host = await bootDsh()
    const agent = await host.start()
    expect((await host.command(agent, '/anchor add door is red')).text).toBe('已添加：door is red')
    await host.turn(agent, 'Go.', host.emit(serviceLog()))
    expect((await host.command(agent, '/anchor')).text).toMatch(/中有 1 条锚点\n- door is red\n还没有压缩/)
    expect((await host.command(agent, '/density')).text).toMatch(/净节省.*\n已启用：结果改写/)
    expect(JSON.stringify(host.requests.at(-1))).toContain('door is red')
    expect(JSON.stringify(host.requests.at(-1))).not.toMatch(/原文|前提/)
  })

  test("has its lists kept by premise_anchor and /anchor, and /density mirrors the caller's session", async () => {
    const host = await bootDsh()
    const agent = await host.start()
    await host.turn(
      agent,
      'Go.',
      ['premise_anchor', { action: 'add', content: 'key is blue' }],
      host.emit(serviceLog()),
    )
    expect(await host.command(agent, '/anchor add door is red')).toEqual({
      kind: 'success',
      text: 'Added: door is red',
    })
    const lists = [join(host.cwd, '.dsh-meow/anchors.md'), join(process.env.DSH_HOME, 'anchors.md')]
    expect(lists.map(path => readFileSync(path, 'utf8'))).toEqual(['- key is blue\n', '- door is red\n'])
    const [actual, raw] = (await host.command(agent, '/density mirror')).text
      .split(' · ')
      .map(path => readFileSync(path, 'utf8'))
    expect([actual.includes('[统计]'), raw.includes(serviceLog())]).toEqual([true, true])
  })
})

test('repair-session mends a log whose message has no id, keeps a backup, and DSH then opens it', async () => {
  const host = await bootDsh({ config: null })
  const agent = await host.start()
  await host.turn(agent, 'Go.', host.emit(output('long', 3000)))
  agent.session.append(
    'user/message',
    { role: 'user', content: [{ type: 'text', text: 'A card.' }], source: { kind: 'user' } },
    { surfaceOp: 'append' },
  )
  await expect(host.restart(agent)).rejects.toThrow(/identified message/)
  const log = filesBelow(host.root).find(path => path.endsWith('.zstd'))
  const broken = readFileSync(log)
  expect(cli(['repair-session', log]).out).toContain('Mended 1 message')
  expect([
    readFileSync(`${log}.bak`).equals(broken),
    cli(['repair-session', log]).out,
    existsSync(`${log}.bak2`),
  ]).toEqual([true, expect.stringContaining('Nothing was changed'), false])
  const next = await bootDsh({ config: null, root: host.root, cwd: host.cwd })
  expect(textsOf(await next.turn(await next.resume(), 'More.'))).toContain('A card.')
  writeFileSync(log, broken.subarray(0, -9))
  expect([
    cli(['repair-session', log]).status,
    cli(['repair-session', join(scratch({ a: '{}' }), 'a')]).status,
  ]).toEqual([2, 2])
})

test('repair-session names a line that it cannot read, and does not call the log sound', () => {
  const log = join(scratch({ log: '{"type":"session","version":0,"id":"s"}\n{"seq":NaN}\n' }), 'log')
  expect(cli(['repair-session', log])).toMatchObject({ status: 2, err: expect.stringContaining('line 2 is not JSON') })
})
