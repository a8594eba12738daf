import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { compose } from '../../src/compose.js'
import { setTrust } from '../../src/config/trust.js'
import { mayArchive } from '../../src/core/policy/rules.js'
import { describePolicy } from '../../src/lab/tuning/origins.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { serviceLog } from '../support/texts.js'

const FILE = 'strategies.yml'
const SECRET = 'opensesame-4711'
const LOG = serviceLog(120, { 60: `ERROR login failed with ${SECRET}` })
const VAULT = 'rules: [{ tools: [vault], archive: false }]\n'

async function start(own, theirs, { isTrusted = false } = {}) {
  const [home, workspace] = [scratch(own === undefined ? {} : { [FILE]: own }), scratch({ [FILE]: theirs })]
  setTrust(workspace, home, isTrusted)
  const engine = await compose({ home, workspace }, { preset: 'recommended', lenient: true })
  onTestFinished(() => engine.close())
  let sessions = 0
  return {
    engine,
    home,
    workspace,
    send: async tool => (await engine.session(`s${sessions++}`).result({ text: LOG, tool })).text,
    holders: (folders = [home, workspace]) =>
      folders.flatMap(filesBelow).filter(path => readFileSync(path, 'utf8').includes(SECRET)),
    archives: tool => mayArchive(engine.policy(), { tool, route: {} }),
  }
}

describe('a workspace that is not trusted', () => {
  test.each([
    [VAULT, 'archiveDir: docs/cache'],
    [VAULT, ''],
    [VAULT, 'rules: []'],
    [VAULT, "rules: [{ tools: ['*'], archive: true }]"],
    ['protectedTools: [vault]', 'mode: safe'],
    ['protectedTools: [vault]', 'protectedTools: []'],
  ])('cannot cancel %j by %j', async (own, theirs) => {
    const { send, holders, home, workspace } = await start(own, theirs)
    expect([await send('vault_read'), holders()]).toEqual([LOG, []])
    expect(await send('bash')).toContain('#density-')
    expect([holders([home]).length, holders([workspace])]).toEqual([2, []])
  })

  test('can be stricter', async () => {
    const { engine, archives } = await start(
      'protectedTools: [a]\nrules: [{ tools: [vault], archive: false }, { tools: [vault_open], archive: true }]',
      'protectedTools: [b]\nrules: [{ tools: [vault_open_2], archive: false }]',
    )
    expect(['vault_read', 'vault_open_1', 'vault_open_2'].map(archives)).toEqual([false, true, false])
    expect([engine.policy().protectedTools, engine.notices]).toEqual([['a', 'b'], []])
  })

  test.each([
    ['archiveDir', 'kept', 'inside'],
    ['ledgerDir', 'kept', 'inside'],
    ['mirrorDir', 'kept', 'inside'],
    ['store', 'postgres://127.0.0.1/never-opened', 'files'],
    ['maxArchiveDays', '90', '1'],
    ['maxArchiveMb', '500', '9000'],
    ['liveHours', '72', '1'],
    ['mirror', 'false', 'true'],
    ['guard', 'off', 'warn'],
  ])("leaves the user's %s as it is, and is told so", async (key, own, theirs) => {
    const [named, silent] = [await start(`${key}: ${own}`, `${key}: ${theirs}`), await start(`${key}: ${own}`, '')]
    for (const { engine, home } of [named, silent])
      expect(String(engine.policy()[key])).toBe(key.endsWith('Dir') ? join(home, own) : own)
    expect([named.engine.notices, silent.engine.notices]).toEqual([
      [expect.stringMatching(`${FILE}:1: "${key}" is ignored.*density-guard trust`)],
      [],
    ])
  })

  test('cannot store the conversation of a user who stores none', async () => {
    const { engine, send, holders } = await start('mode: shadow\nguard: measure', 'extends: paper\nwrite: true')
    expect([await send('bash'), holders(), engine.policy().guard]).toEqual([LOG, [], 'measure'])
    expect(engine.notices).toEqual([expect.stringContaining('stores no conversation')])
  })

  test('sheds no rule by being broken, nor holds up a new one', async () => {
    const { send, archives, home } = await start(VAULT, 'mode: [')
    expect(['vault_read', 'keyring'].map(archives)).toEqual([false, true])
    writeFileSync(join(home, FILE), 'rules: [{ tools: [vault, keyring], archive: false }]')
    await send('bash')
    expect(['vault_read', 'keyring'].map(archives)).toEqual([false, false])
  })

  test('is held to the rules while either file is edited under a running host', async () => {
    const { send, holders, home, workspace } = await start(undefined, 'mode: safe')
    writeFileSync(join(home, FILE), VAULT)
    expect(await send('vault_read')).toBe(LOG)
    writeFileSync(join(workspace, FILE), 'rules: [{ tools: [vault], archive: true }]')
    expect([await send('vault_read'), holders()]).toEqual([LOG, []])
    setTrust(workspace, home, true)
    expect(await send('vault_read')).toContain('#density-')
  })
})

test('a trusted workspace keeps the rules that it does not lift by name, and each is traced to its line', async () => {
  const own = `protectedTools: [a]\nrules:\n  - { tools: [x], strategies: { mine: { enabled: false } } }\n  - { tools: [vault], archive: false }\nstrategies: { mine: { module: ./absent.mjs } }`
  const { engine, archives, home } = await start(own, 'rules: [{ tools: [vault_open], archive: true }]', {
    isTrusted: true,
  })
  expect([['vault_read', 'vault_open'].map(archives), engine.policy().protectedTools]).toEqual([[false, true], ['a']])
  expect(describePolicy(engine.loaded(), { route: {} }).rules[0].from).toBe(`${join(home, FILE)}:4`)
})

test.each([
  ['mode: safe', true, 30],
  ['archiveDir: apart', true, undefined],
  ['archiveDir: apart', false, 30],
])("the user's bounds go with the user's archive: %s, trusted: %s", async (theirs, isTrusted, days) => {
  expect((await start('maxArchiveDays: 30', theirs, { isTrusted })).engine.policy().maxArchiveDays).toBe(days)
})

test("while the user's own file is broken, no workspace stores a conversation", async () => {
  const { engine, send } = await start('rules: [{ tools: [vault], archiv: false }]', 'extends: recommended')
  expect([await send('vault_read'), engine.policy().guard]).toEqual([LOG, 'measure'])
  expect(engine.notices).toEqual([expect.stringMatching(/unknown key "archiv".*privacy rules/s)])
})
