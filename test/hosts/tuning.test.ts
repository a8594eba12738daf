import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { editedPolicy } from '../../src/lab/tuning/policy-text.js'
import { cli } from '../support/cli.js'
import { json, sessions, transcript } from '../support/past.js'
import { scratch } from '../support/scratch.js'
import { serviceLog, times } from '../support/texts.js'

test('strategies gives the order, and for each value the line, variable, flag, preset or rule that set it', () => {
  const cwd = scratch({
    'strategies.yml':
      'surface: yes\nstrategies:\n  diff:\n    priority: 300\nrules:\n  - tools: [git]\n    strategies:\n      diff: { options: { context: 2 } }',
  })
  const report = json(['strategies', '--tool', 'git', '--policy', 'strict'], { cwd, env: { DENSITY_MODE: 'safe' } })
  const line = number => `${cwd}/strategies.yml:${number}`
  expect(report.policy).toMatchObject({
    mode: { value: 'safe', from: 'DENSITY_MODE' },
    policy: { value: 'strict', from: 'settings' },
    write: { value: true, from: 'preset recommended' },
    guard: { value: 'warn', from: 'default' },
  })
  expect(report.strategies.slice(0, 2)).toMatchObject([
    {
      name: 'diff',
      off: null,
      settings: { priority: { from: line(4) }, 'options.context': { value: 2, from: line(8) } },
    },
    { name: 'repeat', off: 'policy' },
  ])
  expect(report.strategies.find(({ name }) => name === 'turn-cards').settings.enabled.from).toBe(line(1))
  expect(cli(['strategies'], { cwd }).out).toMatch(
    /options.context +0 +default[\s\S]*strategies.yml:6 \(not applied here\)/,
  )
})

test('explain shows why each strategy won or lost, agrees with compress, and stores nothing', () => {
  const options = {
    input: serviceLog(),
    cwd: scratch({ 'strategies.yml': 'policy: aggressive\nstrategies: { diff: { enabled: no } }' }),
  }
  const { winner, tries } = json(['explain'], options)
  expect(readdirSync(process.env.DENSITY_HOME)).toEqual([])
  expect(Object.fromEntries(tries.map(({ strategy, verdict }) => [strategy, verdict]))).toMatchObject({
    'json-csv': 'no-proposal',
    diff: 'off-disabled',
    'log-stats': 'won',
    'head-tail': 'outranked',
  })
  expect(tries.find(({ strategy }) => strategy === winner).text).toBe(cli(['compress'], options).out)
  expect(cli(['explain'], options).out).toMatch(/head-tail .* but log-stats comes first/)
  expect(cli(['explain'], { input: 'ok' }).out).toContain('it is small')
})

test('compare gives for each policy what replay gives', () => {
  const cwd = scratch({ ...sessions(() => 0), 'a.yml': 'mode: safe', 'b.yml': 'prices: none' })
  const { a, b } = json(['compare', 'a.yml', 'b.yml', 'past'], { cwd })
  expect(b.total).toEqual(json(['replay', 'past', '--config', 'b.yml'], { cwd }).total)
  expect([a.total.tokensSaved < 0, b.total.tokensSaved > 30]).toEqual([true, true])
  expect(cli(['compare', 'a.yml', 'b.yml', 'past'], { cwd }).out).toMatch(/total +-\d.*% +\d\d\.\d%/)
  expect(cli(['compare', 'a.yml', 'gone.yml', 'past'], { cwd })).toMatchObject({
    status: 2,
    err: expect.stringContaining('gone.yml'),
  })
})

test('compare takes the names of presets, which stand apart from the policy in force', () => {
  const cwd = scratch({ ...sessions(() => 0), 'strategies.yml': 'protectedTools: [bash]' })
  const { a, b } = json(['compare', 'density', 'recommended', 'past', '--prices', 'none'], { cwd })
  expect([a.total.tokensSaved, b.total.tokensSaved > 30]).toEqual([0, true])
})

test('--set takes values as the file does, over the file and under a flag', () => {
  const cwd = scratch({ 'strategies.yml': 'strategies: { pruner: { options: { keep: 4, horizon: 9 } } }' })
  const sets = [
    'strategies.pruner.options.keep=8',
    'protectedTools=[a, b]',
    'guard=off',
    'mirror=yes',
    'policy=aggressive',
  ]
  const { policy, strategies } = json(['strategies', ...sets.flatMap(set => ['--set', set]), '--policy', 'quality'], {
    cwd,
  })
  expect(['protectedTools', 'guard', 'mirror', 'policy'].map(key => policy[key].value)).toEqual([
    ['a', 'b'],
    'off',
    true,
    'quality',
  ])
  expect(strategies.find(({ name }) => name === 'pruner').settings).toMatchObject({
    'options.keep': { value: 8 },
    'options.horizon': { value: 9 },
  })
  expect(cli(['compress', '--set', 'mode=shadow'], { input: serviceLog() }).out).toBe(serviceLog())
})

test.each([
  ['keep', 'write key=value'],
  ['mode=', 'write key=value'],
  ['mode=~', 'it has no value'],
  ['protectedTools=[a', '--set protectedTools=[a: '],
  ['strategies.pruner.options.kep=3', 'the nearest valid name is "keep"'],
  ['__proto__.mode=safe', 'unknown key'],
])('--set %s is refused with its cause', (set, cause) => {
  expect(cli(['stats', '--set', set])).toMatchObject({ status: 2, err: expect.stringContaining(cause) })
})

test('compare and tune replay under --context-window, as replay does', () => {
  const cwd = scratch({ ...sessions(() => 0), 'a.yml': 'prices: deepseek' })
  const window = ['--context-window', '8000']
  const replayed = (...flags) => json(['replay', 'past', '--config', 'a.yml', ...flags], { cwd }).total
  const tuned = (...flags) =>
    json(['tune', 'past', '--config', 'a.yml', '--trials', '0', '--force', ...flags], { cwd }).present.searched
  const { a } = json(['compare', 'a.yml', 'a.yml', 'past', ...window], { cwd })
  expect(a.total).toEqual(replayed(...window))
  expect(a.total.tokensSaved).toBeGreaterThan(replayed().tokensSaved)
  expect(tuned(...window).tokensSaved).toBeGreaterThan(tuned().tokensSaved)
})

describe('tune', () => {
  const MINE = '# Our policy\nprices: none # we run it ourselves\n'

  test('writes a commented policy beside the one in force, which replays as it promised', () => {
    const cwd = scratch({ ...sessions(() => 0), 'strategies.yml': MINE })
    expect(cli(['tune', 'past', '--trials', '3'], { cwd }).out).toMatch(
      /bill saved\n.*W[\s\S]*P[\s\S]*2 held back +winner[\s\S]*keep: 5 → 3[\s\S]*would also try: .*pruner.horizon[\s\S]*no effect until you move it/,
    )
    expect(readFileSync(join(cwd, 'strategies.yml'), 'utf8')).toBe(MINE)
    expect(readFileSync(join(cwd, 'strategies.tuned.yml'), 'utf8')).toMatch(
      /# Our policy\nprices: none # we run.*keep: 3 # tuned, from 5/s,
    )
    const { a, b } = json(['compare', 'strategies.yml', 'strategies.tuned.yml', 'past'], { cwd })
    expect(b.total.billSaved).toBeGreaterThan(a.total.billSaved)
    expect(cli(['tune', 'past'], { cwd })).toMatchObject({ status: 2, err: expect.stringContaining('--force') })
  })

  test.each([
    ['starves the sessions that it searched', () => 5, 'nothing-better'],
    ['starves only those that were held back', n => (n % 3 === 1 ? 5 : 0), 'not-confirmed'],
  ])('writes nothing if the cheaper policy %s', (_, reachOf, verdict) => {
    const cwd = scratch({ ...sessions(reachOf), 'strategies.yml': MINE })
    expect(json(['tune', 'past', '--trials', '2'], { cwd })).toMatchObject({ verdict, written: null })
    expect(existsSync(join(cwd, 'strategies.tuned.yml'))).toBe(false)
  })

  test('names the test that the winner failed, and writes it with --always, where it has no effect', () => {
    const cwd = scratch(sessions(n => (n % 3 === 1 ? 7 : 0)))
    const flags = ['--trials', '1', '--prices', 'none', '--set', 'strategies.diff.priority=7', '--always']
    expect(cli(['tune', 'past', ...flags], { cwd }).out).toMatch(
      /held back, the winner starves .* over the limit of 5%\. The present policy fails that test too.*\n.*no effect/,
    )
    const written = readFileSync(join(cwd, 'strategies.tuned.yml'), 'utf8')
    expect([written.includes('did NOT pass'), existsSync(join(cwd, 'strategies.yml'))]).toEqual([true, false])
    expect(parse(written).strategies).toMatchObject({ diff: { priority: 7 }, pruner: { options: { keep: 3 } } })
  })

  test('spends no trial on the pruner where the model signs its thinking, and says so', () => {
    const signed = Object.entries(sessions(() => 0)).map(([name, text]) => [
      name,
      `{"model":"claude-opus-5-5","messages":${text}}`,
    ])
    const cwd = scratch(Object.fromEntries(signed))
    expect(JSON.stringify(json(['tune', 'past'], { cwd }).trials)).not.toContain('pruner')
    expect(cli(['tune', 'past', '--force'], { cwd }).out).toContain('In 4 of the 4 searched sessions the model signs')
  })

  test('says that a file in the home folder is in force, where the workspace has none', () => {
    const out = join(process.env.DENSITY_HOME, 'strategies.yml')
    const flags = ['--trials', '0', '--always', '--out', out]
    expect(json(['tune', 'past', ...flags], { cwd: scratch(sessions(() => 0)) }).inForce).toBe(true)
  })

  test('counts copies of one session once, and says that this is too little', () => {
    const copy = transcript('a', 30)
    const cwd = scratch(Object.fromEntries(times(6, n => [`${n}.json`, copy])))
    expect(cli(['tune', '.'], { cwd })).toMatchObject({
      status: 0,
      out: expect.stringMatching(/Too little data: 1 distinct/),
    })
  })
})

test.each([
  ['', {}],
  ['# Only a comment\n', {}],
  ['\ufeffmode: safe # why\r\nstrategies: # none yet\r\n', { mode: 'safe' }],
  ['strategies: { diff: { priority: 1 } }', { strategies: { diff: { priority: 1 } } }],
  [
    'strategies:\n  pruner: &both { priority: 1 }\n  diff: *both',
    { strategies: { pruner: { priority: 1 }, diff: { priority: 1 } } },
  ],
])('an edit of %j sets one value, and keeps the others and the comments', (text, before) => {
  const folder = scratch({ 'strategies.yml': text })
  const edited = editedPolicy(join(folder, 'strategies.yml'), folder, [
    { path: ['strategies', 'pruner', 'enabled'], value: false },
  ])
  expect(parse(edited)).toEqual({
    ...before,
    strategies: { ...before.strategies, pruner: { ...before.strategies?.pruner, enabled: false } },
  })
  for (const comment of text.match(/#[^\r\n]*/g) ?? []) expect(edited).toContain(comment)
})
