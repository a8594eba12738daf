import { randomUUID } from 'node:crypto'
import { existsSync, renameSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { setTrust } from '../../src/config/trust.js'
import { Engines } from '../../src/engines.js'
import { openSession } from '../../src/hosts/library/session.js'
import { defineStrategy } from '../../src/index.js'
import { cli } from '../support/cli.js'
import { testGuard } from '../support/guard.js'
import { scratch } from '../support/scratch.js'
import { chores, isStub, output, results, step, user } from '../support/sessions.js'
import { prose, serviceLog } from '../support/texts.js'

const firstLines = (name, count = 'options.lines') =>
  `{ name: '${name}', phase: 'entry', priority: 300, options: { lines: { default: 1, description: '' } },
     propose: (_, { options }) => ({ kind: 'excerpt', keep: [...Array(${count}).keys()] }) }`
const inWorkspace = (workspace, options) => testGuard({ configFile: undefined, workspace, ...options })
const strategyOf = async (session, more) => (await session.compress({ text: serviceLog(), ...more })).decision.strategy

describe('modules', () => {
  const FILES = {
    'mine.mjs': `import { defineStrategy } from 'density-guard'\nimport { writeFileSync } from 'node:fs'
      writeFileSync('ran', '')\nexport default defineStrategy(${firstLines('mine')})`,
    'node_modules/pack/package.json': '{"name": "pack", "exports": {".": {"import": "./index.mjs"}}}',
    'node_modules/pack/index.mjs': `export default [${firstLines('one')}, ${firstLines('two')}]`,
    'old.cjs': `module.exports = ${firstLines('old')}`,
    'broken.mjs': '// A comment\nexport default {{',
    'throws.mjs': '\n\nthrow new Error("no licence")',
    'shapeless.mjs': "export default { name: 'shapeless', phase: 'entry', priority: 1 }",
    'typo.mjs': "export default { name: 'typo', phase: 'entry', priority: 999,\n propose: () => line }",
    'diff.mjs': `export default ${firstLines('diff')}`,
  }
  const workspaceWith = yaml => scratch({ ...FILES, 'strategies.yml': yaml })

  test('an untrusted workspace runs no code, says what was skipped and why, and the built-ins still run', () => {
    const cwd = workspaceWith(
      'strategies:\n  mine: { module: ./mine.mjs }\nrules:\n  - { tools: [a], strategies: { mine: { priority: 1 } } }\nsinks:\n  out: { module: ./mine.mjs }',
    )
    const { err } = cli(['compress'], { cwd, input: serviceLog() })
    expect(err).toMatch(
      /yml:2: "mine" is skipped: .*not trusted.*density-guard trust.*\n.*yml:6: "out" is skipped.*\nlog-stats: /,
    )
    expect(existsSync(join(cwd, 'ran'))).toBe(false)
  })

  test.each([
    ['mine', './mine.mjs'],
    ['two', 'pack'],
    ['old', 'old.cjs'],
  ])('once trusted, %s loads from %s, with no copy of the package installed', (name, module) => {
    const cwd = workspaceWith(`strategies:\n  ${name}: { module: ${module}, options: { lines: 3 } }`)
    cli(['trust'], { cwd })
    const { out, err } = cli(['compress'], { cwd, input: prose(40).replaceAll(/error|failed/g, 'thing') })
    expect([out.match(/On day/g).length, err]).toEqual([2, expect.stringMatching(`^${name}: `)])
  })

  test('one that throws is named with its file and line, and the built-ins still run', () => {
    const cwd = workspaceWith('strategies:\n  typo: { module: ./typo.mjs }')
    expect(cli(['compress', '--config', 'strategies.yml'], { cwd, input: serviceLog() }).err).toMatch(
      /threw: line is not defined \(typo.mjs:2\) \(in .\/typo.mjs\)\nlog-stats: /,
    )
  })

  test.each([
    ['broken: { module: ./broken.mjs }', /yml:2: .\/broken.mjs does not load: .*\(line 2\)/],
    ['throws: { module: ./throws.mjs }', /no licence \(line 3\)/],
    ['gone: { module: ./gone.mjs }', /there is no file .*gone.mjs/],
    ['gone: { module: not-installed }', /no package that is installed/],
    ['three: { module: pack }', /exports nothing with the name "three", only "one", "two"/],
    ['shapeless: { module: ./shapeless.mjs }', /"shapeless" is not valid: .* needs a function "propose"/],
    ['diff: { module: ./diff.mjs }', /two strategies are named "diff"/],
    ['old: { module: ./old.cjs, options: { lines: many } }', /"strategies.old.options.lines" must be a number/],
  ])('%s fails at the start, with its cause', (line, cause) => {
    const cwd = workspaceWith(`strategies:\n  ${line}`)
    expect(cli(['strategies', '--config', 'strategies.yml'], { cwd })).toMatchObject({
      status: 2,
      err: expect.stringMatching(cause),
    })
  })
})

test('the failure that switches a strategy off says so', async () => {
  const liar = defineStrategy({
    name: 'liar',
    phase: 'entry',
    priority: 999,
    propose: () => ({ kind: 'generated', text: 'Error 987654' }),
  })
  const guard = await testGuard({ strategies: [liar] })
  const failures = []
  guard.on('failure', ({ part, message }) => failures.push(`${part} ${message.includes('now off')}`))
  for (const size of [100, 101, 102, 103]) await guard.session('s').compress({ text: serviceLog(size) })
  expect(failures).toEqual(['strategy liar false', 'strategy liar false', 'strategy liar true'])
})

describe('rules', () => {
  test('switch a strategy by tool and by model, and the last that applies wins', async () => {
    const rules = [
      { tools: ['mcp__*__logs'], strategies: { 'log-stats': { enabled: false } } },
      { tools: ['mcp__'], models: ['DeepSeek'], strategies: { 'log-stats': { enabled: true } } },
      { models: ['small'], strategies: { 'head-tail': { priority: 999 } } },
    ]
    const guard = await testGuard({ settings: { rules, policy: 'aggressive' } })
    const winners = [
      { tool: 'bash' },
      { tool: 'mcp__k8s__logs' },
      { tool: 'mcp__k8s__logs', model: 'router/deepseek-chat' },
      { tool: 'bash', model: 'small-1' },
    ].map(call => strategyOf(guard.session(), call))
    expect(await Promise.all(winners)).toEqual(['log-stats', 'head-tail', 'log-stats', 'head-tail'])
  })

  test('give a history strategy other options for one tool, keep it from another, and follow the request’s model', async () => {
    const rules = [
      { tools: ['wide'], strategies: { pruner: { options: { previewChars: 400 } } } },
      { tools: ['kept'], strategies: { pruner: { enabled: false } } },
      { models: ['patient'], strategies: { pruner: { enabled: false } } },
    ]
    const guard = await testGuard({ settings: { rules } })
    const history = [
      user('Go.'),
      ...['bash', 'wide', 'kept'].flatMap(tool => step(tool, { command: tool }, output(tool))),
      ...chores(5),
    ]
    const sent = async model =>
      results((await guard.session().prepare(history, { format: 'chat', model })).messages).slice(0, 3)
    const shown = (await sent('any')).map(text => (isStub(text) ? /row 4 /.test(text) : 'whole'))
    expect(shown).toEqual([false, true, 'whole'])
    expect((await sent('patient')).some(isStub)).toBe(false)
  })
})

describe('an edit of the policy while a host runs', () => {
  const edit = (workspace, yaml) => {
    writeFileSync(join(workspace, 'draft'), yaml)
    renameSync(join(workspace, 'draft'), join(workspace, 'strategies.yml'))
  }

  test('applies to new decisions only, and a broken one leaves the last good policy and is named once', async () => {
    const workspace = scratch()
    setTrust(workspace, process.env.DENSITY_HOME, true)
    const guard = await inWorkspace(workspace)
    const failures = []
    guard.on('failure', ({ message }) => failures.push(message))
    expect(await strategyOf(guard.session('s'), { callId: '1' })).toBe('log-stats')
    edit(workspace, 'strategies: { log-stats: { enabled: no } }\narchiveDir: moved')
    expect([await strategyOf(guard.session('s'), { callId: '1' }), await strategyOf(guard.session())]).toEqual([
      'log-stats',
      undefined,
    ])
    edit(workspace, '\nstrategeis: {}')
    expect([await strategyOf(guard.session()), await strategyOf(guard.session())]).toEqual([undefined, undefined])
    edit(workspace, '')
    expect(await strategyOf(guard.session())).toBe('log-stats')
    expect(failures).toEqual([
      'the new "archiveDir" takes effect after a restart',
      expect.stringMatching(/strategies.yml:2: .*"strategies".*\nThe policy from before/),
    ])
  })

  test('is taken up when the workspace becomes trusted, and when a policy that was broken at the start is mended', async () => {
    const workspace = scratch({ 'strategies.yml': 'mode: [', 'mine.mjs': `export default ${firstLines('mine')}` })
    const engines = new Engines({})
    const decide = async () =>
      (await openSession(await engines.for(workspace), randomUUID(), {}).compress({ text: serviceLog() })).decision
    expect(await decide()).toMatchObject({ type: 'result-measured' })
    edit(workspace, 'strategies: { mine: { module: ./mine.mjs } }')
    expect(await decide()).toMatchObject({ type: 'result-rewritten', strategy: 'log-stats' })
    setTrust(workspace, process.env.DENSITY_HOME, true)
    expect(await decide()).toMatchObject({ strategy: 'mine' })
    await engines.close()
  })
})
