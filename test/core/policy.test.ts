import { readFileSync, symlinkSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { generatedFiles } from '../../scripts/generated-files.mjs'
import { loadPolicy } from '../../src/config/load.js'
import { setTrust } from '../../src/config/trust.js'
import { BUILT_IN_STRATEGIES } from '../../src/strategies/built-in.js'
import { cli, ROOT } from '../support/cli.js'
import { scratch } from '../support/scratch.js'

const PARTS = { strategies: BUILT_IN_STRATEGIES, sinks: [] }
const folderWith = yaml => scratch({ 'strategies.yml': yaml })
const load = sources => loadPolicy({ workspace: scratch(), home: scratch(), env: {}, ...sources }, PARTS)
const policyOf = async yaml => (await load({ workspace: folderWith(yaml) })).policy

test('with no settings an embedder only measures', async () => {
  expect((await load({})).policy).toMatchObject({
    mode: 'shadow',
    write: false,
    policy: 'quality',
    protectedTools: ['cairn_'],
  })
})

test('settings beat the environment, which beats the file, which beats the preset', async () => {
  const workspace = folderWith('extends: recommended\nmode: safe\npolicy: strict\nlocale: zh\n')
  const { policy } = await load({
    workspace,
    env: { DENSITY_POLICY: 'aggressive', DENSITY_LOCALE: 'auto' },
    settings: { locale: 'en' },
  })
  expect(policy).toMatchObject({ write: true, mode: 'safe', policy: 'aggressive', locale: 'en' })
})

test("the file is the one named, else the workspace's, else the home folder's", async () => {
  const [named, workspace, home] = [1, 2, 3].map(ms => folderWith(`deadlineMs: ${ms}`))
  const found = async sources => (await load(sources)).policy.deadlineMs
  expect([
    await found({ configFile: join(named, 'strategies.yml'), workspace, home }),
    await found({ workspace, home }),
    await found({ home }),
  ]).toEqual([1, 2, 3])
})

describe('a file as people save it', () => {
  const yaml = 'mode: safe\nwrite: true\n'

  test.each([
    ['with a BOM and CRLF', `\ufeff${yaml.replaceAll('\n', '\r\n')}`],
    ['with bare CRs', yaml.replaceAll('\n', '\r')],
    ['in UTF-16', Buffer.from(`\ufeff${yaml}`, 'utf16le')],
    ['with yes for true', 'mode: safe\nwrite: Yes'],
    ['with keys left empty', `${yaml}strategies:\n  diff:\n  # log-stats:\n`],
    ['with anchors', `${yaml}strategies:\n  diff: &off { enabled: no }\n  listing:\n    <<: *off\n`],
  ])('%s works', async (_, content) => {
    expect(await policyOf(content)).toMatchObject({ mode: 'safe', write: true })
  })

  test.each(['', '# nothing yet\n'])('%j sets nothing', async content => {
    expect((await policyOf(content)).mode).toBe('shadow')
  })

  test.each([
    ['mode: safe\nwirte: true', /strategies\.yml:2: unknown key "wirte" .* nearest valid name is "write"/],
    ['strategies:\n  log-stat:\n    enabled: true', /:2: unknown key "log-stat" .* "log-stats"/],
    ['strategies:\n  log-stats:\n    options:\n      haed: 3', /:4: unknown key "haed" .* "head"/],
    ['\nmode: balance', /:2: "mode" must be one of shadow, safe, balanced, not "balance"; the nearest is "balanced"/],
    ['protectedTools: cairn_', /:1: "protectedTools" must be a list/],
    [
      'strategies:\n  diff:\n    options: { context: -1 }',
      /:3: "strategies.diff.options.context" must be >= 0, not -1/,
    ],
    ['strategies:\n\tdiff: {}', /:2: a tab/],
    ['write: true\nmode：safe', /:2: a full-width colon/],
    ['mode: safe\nmode: shadow', /:2: .*unique/],
    ['mode:\u00a0safe', /:1: a no-break/],
    ['```yaml\nmode: safe\n```', /:1: a Markdown fence/],
    ['rules:\n  - tools: [a]\n  - tool: [b]', /:3: unknown key "tool" .* "tools"/],
    ['rules:\n  - strategies: { diff: { enabled: no } }', /:2: a rule needs "tools" or "models"/],
    ['rules:\n  - tools: [a]\n    strategies:\n      diff: { options: { contxt: 1 } }', /:4: .* "context"/],
    ['rules:\n  - tools: [a]\n    strategies: { statements: { enabled: no } }', /:3: .* no rule by tool/],
    ['strategies:\n  mine: { enabled: yes }', /:2: .* one of your own needs "module"/],
    ['strategies:\n  diff: { context: 2 }', /:2: "context" is an option, and belongs under "options"/],
    ['- mode', /:1: the policy must be a set of/],
    [
      'strategies:\n  head-tail:\n    enabled: true',
      /:3: "head-tail" is enabled but never runs under "policy: quality"/,
    ],
  ])('%j is refused with its line and cause', async (content, message) => {
    await expect(policyOf(content)).rejects.toThrow(message)
  })
})

test('a wrong value in the environment or in code names its source', async () => {
  await expect(load({ env: { DENSITY_WRITE: 'maybe' } })).rejects.toThrow(
    'DENSITY_WRITE: "write" must be true or false',
  )
  await expect(load({ settings: { polcy: 'strict' } })).rejects.toThrow('settings: unknown key "polcy"')
})

describe('folders', () => {
  test('start at the policy file, or at the home directory after ~', async () => {
    const home = folderWith('archiveDir: kept')
    expect((await load({ home })).policy.archiveDir).toBe(join(home, 'kept'))
    expect((await load({ settings: { archiveDir: '~/kept' } })).policy.archiveDir).toBe(join(homedir(), 'kept'))
  })

  test.each(['../elsewhere', 'link/archive'])('%s leads out of a workspace only once that is trusted', async folder => {
    const [workspace, home] = [folderWith(`archiveDir: ${folder}`), scratch()]
    symlinkSync(scratch(), join(workspace, 'link'))
    expect(await load({ workspace, home })).toMatchObject({
      policy: { archiveDir: join(home, 'archive') },
      notices: [{ en: expect.stringContaining('density-guard trust') }],
    })
    setTrust(workspace, home, true)
    expect(await load({ workspace, home })).toMatchObject({
      policy: { archiveDir: join(workspace, folder) },
      notices: [],
    })
  })
})

test.each(Object.entries(await generatedFiles()))('%s is up to date (npm run generate)', (path, text) => {
  expect(readFileSync(ROOT + path, 'utf8')).toBe(text)
})

test('the commented lines of the shipped policy are valid and state what is in force', () => {
  const shipped = readFileSync(`${ROOT}strategies.yml`, 'utf8')
  const uncommented = shipped.replace(/^# (?= *[\w-]+:(?: [^ ]+| [[{].*)?$)(?!yaml-)/gm, '')
  const user = scratch()
  const env = { HOME: user, USERPROFILE: user, DENSITY_HOME: join(user, '.density') }
  const [plain, spelt] = [shipped, uncommented].map(yaml => {
    const { out, err } = cli(['strategies', '--json', '--config', join(folderWith(yaml), 'strategies.yml')], { env })
    expect(err).toBe('')
    return out
  })
  const valuesIn = report => JSON.parse(report, (key, value) => (['file', 'from'].includes(key) ? undefined : value))
  expect(valuesIn(spelt)).toEqual(valuesIn(plain))
  const { policy, strategies } = JSON.parse(spelt)
  const { settings } = strategies.find(({ name }) => name === 'pruner')
  for (const { from } of [policy.mode, settings['options.keep']]) expect(from).toMatch(/strategies\.yml:\d+$/)
})
