import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { unquoted } from '../../src/core/base/unquoted.js'
import { defineSink, defineStrategy } from '../../src/index.js'
import { cli } from '../support/cli.js'
import { markerIn, testGuard } from '../support/guard.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { answer, chores, output, shell, step, user } from '../support/sessions.js'
import { serviceLog } from '../support/texts.js'

const CHAT = { format: 'chat' }
const home = () => process.env.DENSITY_HOME

describe('an error never carries a result into the log, the metrics, the ledger or a notification', () => {
  const SECRET = 'zanzibar quokka'
  const fail = text => {
    const at = text.indexOf(SECRET)
    if (at !== -1) throw new Error(`bad header: ${text.slice(at, at + 40).toUpperCase()}`)
  }
  const strategy = (phase, methods) => ({
    strategies: [defineStrategy({ name: 'own', phase, priority: 999, ...methods })],
  })
  const sink = defineSink({
    name: 'own',
    async write(_, events, { readText }) {
      for (const { original } of events) if (original) fail(await readText(original))
    },
  })
  const paper = { extends: 'paper' }
  const check = (_, { services }) => services.model.complete({ system: '', prompt: 'Say.', maxTokens: 9, check: fail })

  test.each([
    ['an entry strategy', strategy('entry', { propose: ({ text }) => fail(text) })],
    [
      'a history strategy',
      strategy('history', { refine: ({ entries }) => entries.flatMap(({ item }) => fail(item.text) ?? []) }),
    ],
    [
      'an extractor',
      strategy('anchors', { extract: ({ passages }) => passages.flatMap(({ text }) => fail(text) ?? []) }),
    ],
    ['a model', { settings: paper, services: { model: { complete: async ({ prompt }) => fail(prompt) } } }],
    [
      "the check of a model's reply",
      {
        ...strategy('history', {
          needs: ['model'],
          refine: (input, context) => check(input, context).then(() => input.plan),
        }),
        services: { model: { complete: async () => ({ text: `It said ${SECRET}.`, finished: true }) } },
      },
    ],
    ['a token counter', { services: { tokens: { count: text => fail(text) ?? text.length } } }],
    [
      'an archive',
      {
        services: {
          archive: { put: async text => fail(text) ?? 'abcdef01', get: async () => ({ status: 'missing' }) },
        },
      },
    ],
    ['a sink', { sinks: [sink] }],
  ])('that of %s', async (_, options) => {
    const [guard, said] = [await testGuard({ home: home(), ...options }), []]
    guard.on('failure', ({ message }) => said.push(message))
    const session = guard.session('s')
    const history = [
      user(`The name must always be ${SECRET}.`),
      ...step('bash', { command: 'report' }, `${SECRET}\n${output('a')}`),
      ...chores(6),
    ]
    await session.compress({ text: serviceLog(120, { 3: `INFO ${SECRET}` }) })
    await session.prepare(history, CHAT)
    await session.compacted({ ...CHAT, hidden: history, summary: 'Work went on.' })
    await guard.close()
    const logs = filesBelow(home()).filter(path => !path.includes('/archive/'))
    const written = logs.map(path => readFileSync(path, 'utf8')).join('\n')
    for (const text of [written, said.join('\n')]) {
      expect(text).toContain('bad header: […]')
      expect(text).not.toMatch(/zanzibar|quokka/i)
    }
  })

  test("nor into standard error, and the author still gets the parser's verdict and the line", () => {
    const cwd = scratch({
      'own.mjs': `export default { name: 'own', phase: 'entry', priority: 999,\n  propose: ({ text }) => JSON.parse(text) }`,
      'strategies.yml': 'strategies: { own: { module: ./own.mjs } }',
    })
    const { err } = cli(['compress', '--config', 'strategies.yml'], { cwd, input: `hunter2\n${output('a')}` })
    expect(err).toContain('a text is not valid JSON (own.mjs:2)')
    expect(err + filesBelow(home()).map(path => readFileSync(path, 'utf8'))).not.toContain('hunter2')
  })

  test.each([
    ['no row for "abc" in the table', 'id abc', 'no row for […] in the table'],
    ['wrong pin 4711', 'pin=4711', 'wrong pin […]'],
    ['cannot read 数据库口令', '这是数据库口令。', 'cannot read […]'],
    [`bad rows ${JSON.stringify('first row\nend')}`, 'first row\nend', 'bad rows […]'],
    ["Cannot read properties of undefined (reading 'rows')", serviceLog(), undefined],
  ])('%s', (message, text, kept = message) => expect(unquoted(new Error(message), ['other', text])).toBe(kept))

  test('whatever stretch of whatever text it quotes', () => {
    const quotation = fc.string({ unit: 'grapheme', minLength: 8, maxLength: 60 })
    fc.assert(
      fc.property(fc.string(), quotation, fc.string(), (before, quoted, after) => {
        expect(unquoted(new Error(`¡ ${quoted}`), [before + quoted + after]).replace(/\[…\]|\s|…$/g, '')).toBe('¡')
      }),
    )
  })
})

test("another session's marker gets one answer, whether it is there, was erased or never was", async () => {
  const guard = await testGuard({ home: home() })
  const ask = async marker => (await guard.session('other').recall({ marker })).text.replace(marker, '')
  const marker = markerIn((await guard.session('s').compress({ text: serviceLog() })).text)
  const [never, there] = [await ask('#density-00000000'), await ask(marker)]
  cli(['forget', marker])
  expect([there, await ask(marker)]).toEqual([never, never])
  expect((await guard.session('s').recall({ marker })).text).toContain('was erased')
})

describe("storage: 'memory'", () => {
  test('writes nothing, whatever is called and whatever the policy says', async () => {
    const workspace = scratch()
    const settings = { mirror: true, surface: true, prices: 'none' }
    const guard = await testGuard({ storage: 'memory', workspace, settings })
    const session = guard.session('s')
    const history = [user('The port must be 5433.'), ...shell('a'), ...chores(6), answer('Done.'), user('More.')]
    const marker = markerIn((await session.compress({ text: serviceLog() })).text)
    expect((await session.anchor({ action: 'add', content: 'Deploy on Fridays only' })).ok).toBe(true)
    await session.prepare(history, CHAT)
    await session.reportUsage({ prompt_tokens: 900, completion_tokens: 7 })
    expect((await session.recall({ marker })).isError).toBe(false)
    await session.compacted({ ...CHAT, hidden: history, summary: 'Work went on.' })
    const { messages } = await guard.session('sub', { parent: 's' }).prepare([user('Work went on.')], CHAT)
    expect(JSON.stringify(messages)).toContain('Deploy on Fridays only')
    await guard.close()
    expect([workspace, home(), process.env.DSH_HOME].flatMap(folder => readdirSync(folder))).toEqual([])
  })

  test("reads the user's anchor list, and keeps its edits to itself", async () => {
    const [file, saved] = ['.dsh-meow/anchors.md', '- first rule\n- second rule\n']
    const workspace = scratch({ [file]: saved })
    const open = async () => (await testGuard({ storage: 'memory', workspace })).session()
    const session = await open()
    await session.anchor({ action: 'add', content: 'third rule' })
    expect((await session.anchor({ action: 'remove', content: 'first' })).entries).toEqual([
      'second rule',
      'third rule',
    ])
    expect((await (await open()).anchor({ action: 'list' })).entries).toEqual(['first rule', 'second rule'])
    expect(filesBelow(workspace).map(path => [path, readFileSync(path, 'utf8')])).toEqual([
      [join(workspace, file), saved],
    ])
  })
})
