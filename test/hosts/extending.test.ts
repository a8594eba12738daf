import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { defineSink, defineStrategy } from '../../src/index.js'
import { defineComposer, mayPrune, segmentsOf } from '../../src/kit/index.js'
import { feedSink, given } from '../../src/testing/index.js'
import { cli, ROOT } from '../support/cli.js'
import { json, sessions, transcript } from '../support/past.js'
import { jsonLines, scratch } from '../support/scratch.js'
import { answer, chores, code, output, read, shell, step, user } from '../support/sessions.js'
import { numbered, recordsJson, sourceCode } from '../support/texts.js'

describe('new-strategy', () => {
  test('writes a strategy of each phase whose test passes, and which the policy loads once trusted', () => {
    const cwd = scratch()
    mkdirSync(join(cwd, 'node_modules'))
    symlinkSync(ROOT, join(cwd, 'node_modules/density-guard'))
    for (const phase of ['entry', 'history', 'anchors'])
      expect(cli(['new-strategy', `our-${phase}`, '--phase', phase], { cwd }).err).toContain('density-guard trust')
    expect(execFileSync(process.execPath, ['--test'], { cwd, encoding: 'utf8' })).toMatch(/pass 8\n.*fail 0/)
    cli(['trust'], { cwd })
    expect(json(['strategies'], { cwd }).strategies.filter(({ name }) => name.startsWith('our-'))).toHaveLength(3)
  })

  test('starts from the home folder’s policy, which the new file would hide, and refuses a bad or taken name', () => {
    const [cwd, home] = [scratch(), scratch({ 'strategies.yml': 'protectedTools: [vault]\narchiveDir: kept' })]
    const run = name => cli(['new-strategy', name], { cwd, env: { DENSITY_HOME: home } }).status
    expect(['mine', 'mine', 'diff', '../up'].map(run)).toEqual([0, 2, 2, 2])
    const { protectedTools, archiveDir } = parse(readFileSync(join(cwd, 'strategies.yml'), 'utf8'))
    expect([protectedTools, join(cwd, archiveDir)]).toEqual([['vault'], join(home, 'kept')])
  })
})

describe('sinks', () => {
  test('new-sink writes one whose test passes, and which a replay feeds only when asked', () => {
    const cwd = scratch({ 'past.json': transcript('a', 9) })
    mkdirSync(join(cwd, 'node_modules'))
    symlinkSync(ROOT, join(cwd, 'node_modules/density-guard'))
    cli(['new-sink', 'tally'], { cwd })
    expect(execFileSync(process.execPath, ['--test'], { cwd, encoding: 'utf8' })).toMatch(/pass 1\n.*fail 0/)
    cli(['trust'], { cwd })
    cli(['replay', 'past.json', '--prices', 'none'], { cwd })
    expect(existsSync(join(cwd, 'tally.jsonl'))).toBe(false)
    cli(['replay', 'past.json', '--prices', 'none', '--sinks'], { cwd })
    expect(jsonLines(join(cwd, 'tally.jsonl')).map(({ strategy }) => strategy)).toEqual(Array(4).fill('pruner'))
    const lost = ['--set', 'sinks.tally.options.file=absent/tally.jsonl']
    expect(cli(['replay', 'past.json', '--prices', 'none', '--sinks', ...lost], { cwd }).status).toBe(1)
  })

  test('the test kit gives the events of each request and of a compaction, and rejects if the sink fails', async () => {
    const history = [user('Never touch the billing folder.'), ...shell('job')]
    const events = await feedSink(defineSink({ name: 'calm', write() {} }), history, { summary: 'Work went on.' })
    expect(events.filter(({ type }) => /^(request-sent|compacted)$/.test(type))).toHaveLength(3)
    const failing = defineSink({ name: 'failing', write: () => Promise.reject(new Error('the disk is full')) })
    await expect(feedSink(failing, history)).rejects.toThrow('sink failing the disk is full')
  })
})

describe('the kit', () => {
  const seenBy = async (history, look) => {
    const seen = []
    const spy = defineStrategy({
      name: 'spy',
      phase: 'history',
      priority: 1,
      refine: input => void seen.push(look(input)),
    })
    await given(spy, { beside: ['repeat'] }).whenSent(history)
    return seen[0]
  }

  test('lets a strategy prune only what the gate and the pruner would', async () => {
    const history = [
      user('Go.'),
      ...shell('plain'),
      ...step('skill', { name: 'deploy' }, output('skill')),
      ...step('cairn_notes', {}, output('protected')),
      ...shell('target'),
      ...shell('target'),
      ...shell('unanswered'),
    ]
    const free = await seenBy(history, input => [...input.entries.keys()].filter(index => mayPrune(input, index)))
    expect(free).toEqual([2, 10])
  })

  test.each([{}, { timing: 'sliding' }, { timing: 'sliding', removePairs: true }])(
    'the pruner leaves alone what a strategy before it has planned, with %j',
    async options => {
      const refine = () => [{ form: 'stub', index: 2, preview: 'mine' }]
      const first = defineStrategy({ name: 'first', phase: 'history', priority: 210, refine })
      const setup = { beside: ['pruner'], settings: { strategies: { pruner: { options } } } }
      const { text } = await given(first, setup).whenSent([user('Go.'), ...shell('a'), ...shell('b'), ...chores(20)])
      expect(text).toMatch(/\[stub\]\s+mine/)
    },
  )

  test.each([
    [({ plan }) => plan.push({}), 'The input is frozen'],
    [(_, { services }) => services.tokens.count(''), 'in "needs"'],
    [input => mayPrune(input, input.entries[0]), 'the index of an entry'],
  ])('a common slip is named: %s', async (refine, cure) => {
    const mine = defineStrategy({ name: 'mine', phase: 'history', priority: 1, refine })
    await expect(given(mine).whenSent([user('Go.')])).rejects.toThrow(cure)
  })

  test('gives the parts of a result', async () => {
    const text = `${sourceCode()}\n---\n${recordsJson()}`
    const history = [
      user('Go.'),
      ...step('bash', { command: 'cat cart.js; echo ---; curl shop/parts' }, text),
      answer('Seen.'),
    ]
    const [none, , parts] = await seenBy(history, ({ entries }) => entries.map(segmentsOf))
    expect(none).toEqual([])
    expect([parts[0], parts.at(-1)]).toMatchObject([
      { from: 0, editable: true },
      { content: 'json', editable: false },
    ])
    expect(parts.at(-1).lines).toEqual(text.split('\n').slice(parts.at(-1).from, parts.at(-1).to))
  })

  test.each([
    [() => ({ every: 0 }), 'a usable "every"'],
    [() => ({ parts: [] }), 'a usable "every"'],
    [() => ({ runs: [{ from: 0.5, to: 9, at: 0 }] }), 'its runs are out of order'],
    [({ rows }) => Object.assign(rows[0], { text: 'false' }), 'threw'],
  ])('a composer is checked like any strategy: %s', async (compose, cause) => {
    const history = [
      user('Go.'),
      ...read(
        'cart.js',
        numbered(code('cart'), n => `${n}\t`),
      ),
    ]
    await expect(given(defineComposer({ name: 'mine', priority: 1, compose })).whenSent(history)).rejects.toThrow(cause)
  })
})

describe('a refusal', () => {
  const workspace = body =>
    scratch({
      ...sessions(() => 0),
      'own.yml': 'strategies: { mine: { module: ./mine.mjs } }',
      'mine.mjs': `import 'density-guard/kit'\nexport default { name: 'mine', priority: 999, ${body} }`,
    })

  test('names the edit, the rule, the cure and the file', () => {
    const cwd = workspace(`phase: 'history', refine: () => [{ form: 'stub', index: 0, preview: '' }]`)
    expect(cli(['replay', 'past/0.json', '--config', 'own.yml'], { cwd }).err).toMatch(
      /the stub of entry 0 was dropped: it stubs something that is no result in sight\. Stub only .* \(in \.\/mine\.mjs\)/,
    )
  })

  test.each([
    [['replay', 'past', '--config', 'own.yml']],
    [['compare', 'recommended', 'own.yml', 'past']],
    [['explain', 'past/0.json', '--config', 'own.yml']],
    [['tune', 'past', '--trials', '0', '--config', 'own.yml']],
  ])('that switches a strategy off comes first in %j, with its line', args => {
    const cwd = workspace(`phase: 'entry', propose: () => ({ kind: 'excerpt', keep: [5, 2] })`)
    expect(cli(args, { cwd }).out.replace(/^B: /, '')).toMatch(
      /^The strategy mine was switched off in .*out of order, at lines\[2\]\. Sort "keep".*mine\.mjs/,
    )
  })
})
