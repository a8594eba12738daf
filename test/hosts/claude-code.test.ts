import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { messagesOf, sharedStart } from '../../src/hosts/claude-code/mod/messages.js'
import { TESTED_VERSION } from '../../src/hosts/claude-code/versions.js'
import { cli } from '../support/cli.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { prose, serviceLog, times } from '../support/texts.js'

const MOD = 'skills/density-guard/hooks/register.js'

/** With no `claude` on the path: test/claude-code has the real one. */
function configured(files) {
  const folder = scratch(files)
  const run = (...args) => cli(args, { env: { CLAUDE_CONFIG_DIR: folder, HOME: folder, PATH: '' } })
  const doctor = () => JSON.parse(run('doctor', '--json').out).findings.filter(({ part }) => part === 'claude-code')
  const contents = () => filesBelow(folder).map(path => [path, readFileSync(path, 'hex')])
  return { folder, run, doctor, contents }
}

describe('install claude-code', () => {
  test("changes none of the user's files, and uninstall removes only ours", () => {
    const { folder, run, contents } = configured({
      'settings.json': '\ufeff{\r\n\t// mine\r\n\t"hooks": {},\r\n}',
      'skills/other/SKILL.md': 'Mine.',
      'skills/density-guard/notes.txt': 'Mine too.',
    })
    const before = contents()
    for (const _ of ['once', 'again']) expect(run('install', 'claude-code').status).toBe(0)
    expect(existsSync(join(folder, MOD))).toBe(true)
    expect(contents()).toEqual(expect.arrayContaining(before))
    expect(run('uninstall', 'claude-code').out).toContain('Removed')
    expect(contents()).toEqual(before)
  })

  test("leaves someone else's skill of the same name alone", () => {
    const { run, contents } = configured({ 'skills/density-guard/SKILL.md': 'Mine.' })
    const before = contents()
    expect(run('install', 'claude-code')).toMatchObject({ status: 2, err: expect.stringContaining('not ours') })
    expect(run('uninstall', 'claude-code').out).toContain('not installed')
    expect(contents()).toEqual(before)
  })

  test('doctor names settings that are in the way, also as Windows saves them', () => {
    const settings = { disableAllHooks: true, permissions: { deny: ['mcp__density-guard'] } }
    const { run, doctor } = configured({ 'settings.json': Buffer.from(`\ufeff${JSON.stringify(settings)}\r\n`) })
    run('install', 'claude-code')
    expect(doctor().map(({ status, text }) => `${status}: ${text}`)).toEqual([
      'note: a rule holds density_recall back, so only lossless rewrites happen',
      'problem: "disableAllHooks" switches it off',
      'note: claude is not on the PATH, so it was not asked',
    ])
  })

  test('doctor names a plugin that is out of date, or whose Node is gone', () => {
    const { folder, run, doctor } = configured()
    run('install', 'claude-code')
    const mod = readFileSync(join(folder, MOD), 'utf8')
    writeFileSync(join(folder, MOD), `${mod}// older\n`)
    expect(doctor()).toMatchObject([{ status: 'problem', text: 'the plugin is of another version' }])
    writeFileSync(join(folder, MOD), mod.replace(process.execPath, join(folder, 'node')))
    expect(doctor()).toMatchObject([{ status: 'problem', text: expect.stringContaining('which is gone') }])
  })
})

describe("Claude Code's hook", () => {
  const ask = request => {
    const input = JSON.stringify({
      v: 1,
      version: TESTED_VERSION,
      workspace: '.',
      session: 's',
      canRecall: true,
      failures: [],
      ...request,
    })
    const { ok, error } = JSON.parse(cli(['claude-code-hook'], { input }).out)
    return ok ?? error
  }
  const called = id => ({
    role: 'assistant',
    text: '',
    toolUses: [{ tool_use_id: id, tool: 'Bash', input: { command: id } }],
  })
  const resultOf = (id, text) => ({ tool_use_id: id, text, isError: false })
  const answered = (id, text) => [
    called(id),
    { role: 'user', text: '', toolUses: [], toolResults: [resultOf(id, text)] },
  ]
  const result = (id, text, earlier = []) =>
    ask({ op: 'result', result: resultOf(id, text), history: { keep: 0, fresh: [...earlier, called(id)] } }).text

  test('points only to a result that the host still shows whole', () => {
    const text = prose(8)
    result('first', text)
    expect(result('rewound', text)).toBe(text)
    expect(result('cleared', text, answered('first', '[Old tool result content cleared]'))).toBe(text)
    const pointer = result('second', text, answered('first', text))
    expect(pointer).toContain('identical to the result')
    // The host has cleared the target and kept the pointer, which shows none of the lines.
    expect(result('third', text, [...answered('first', '[cleared]'), ...answered('second', pointer)])).toBe(text)
  })

  test('a rewrite that came too late to be shown is not counted as saved', () => {
    const net = (session, pick) => {
      const fresh = [called('1')]
      const { text } = ask({ op: 'result', session, result: resultOf('1', serviceLog()), history: { keep: 0, fresh } })
      ask({ op: 'step', session, history: { keep: 0, fresh: answered('1', pick(text)) } })
      return JSON.parse(cli(['stats', `claude-code-${session}`, '--json']).out).sessions[0].saved.net
    }
    expect(net('shown', text => text)).toBeGreaterThan(2000)
    expect(net('late', () => serviceLog())).toBeLessThan(0)
  })

  test("recalls another session's marker only while it is in sight", () => {
    const text = result('1', serviceLog())
    const call = {
      op: 'call',
      session: 'other',
      tool: 'density_recall',
      args: { marker: /#density-\w+/.exec(text)[0] },
    }
    expect(ask({ ...call, history: { keep: 0, fresh: [] } }).isError).toBe(true)
    expect(ask({ ...call, history: { keep: 0, fresh: answered('1', text) } }).isError).toBe(false)
  })

  test('warns of an untested version', () => {
    expect(ask({ op: 'start', version: '9.0.0' }).problems).toEqual([expect.stringContaining('9.0.0 is untested')])
    ask({ op: 'step', version: '9.0.0', history: { keep: 0, fresh: answered('1', 'ok') } })
    expect(cli(['stats']).out).toContain('claude-code 9.0.0 was never tested')
  })

  test('warns of a plugin that an earlier copy installed', () => {
    cli(['install', 'claude-code'])
    const start = () => ask({ op: 'start' }).problems
    expect(start()).toEqual([])
    appendFileSync(join(process.env.CLAUDE_CONFIG_DIR, MOD), '// older\n')
    expect(start()).toEqual([expect.stringContaining('density-guard install claude-code')])
  })

  test('refuses a request that it does not know, and names the cure', () => {
    expect(ask({ op: 'later' }).message).toContain('density-guard install claude-code')
  })
})

test('the mod keeps the start of a conversation that is longer than Claude Code will read out', async () => {
  let all = []
  const host = { session: { messages: async ({ last }) => all.slice(-last) } }
  const read = (count, from = 0) => {
    all = times(count, n => ({ role: 'user', text: `${from + n}`, uuid: `${from + n}`, toolUses: [] }))
    return messagesOf(host, {})
  }
  const [before, after] = [await read(4000), await read(4200)]
  expect([after.length, sharedStart(before, after)]).toEqual([4200, 4000])
  expect(await read(3, 5000)).toHaveLength(3)
})
