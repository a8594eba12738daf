import { renameSync, writeFileSync } from 'node:fs'
import { get } from 'node:http'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { cli, ROOT } from '../support/cli.js'
import { toolResults } from '../support/dsh-model.js'
import { bash, contentsOf, realDsh, smallWindow } from '../support/dsh-process.js'
import { markerIn } from '../support/guard.js'
import { filesBelow, scratch } from '../support/scratch.js'
import { linesOf, recordsJson, serviceLog, times } from '../support/texts.js'
import { witness } from '../support/witness.js'

const FILES = {
  'app.log': serviceLog(300, { 150: 'ERROR disk is full' }),
  'parts.json': recordsJson(),
  'logs/parts.json': recordsJson(),
  'package.json': recordsJson(31),
}

test('headless, installed by our command: bash and read are rewritten and recalled, and its log can be replayed', async () => {
  const dsh = await realDsh({ files: FILES })
  await dsh.guard('install', 'dsh', '--profile', 'headless')
  const recall = request => ['density_recall', { marker: markerIn(toolResults(request)[0]), lines: '77' }]
  dsh.script = [
    bash('cat app.log; exit 3'),
    ['read', { file_path: 'logs/parts.json' }],
    ['read', { file_path: 'package.json' }],
    recall,
    'Seen.',
  ]
  expect((await dsh.run('--profile', 'headless', 'Look around.')).stdout).toContain('Seen.')
  expect(toolResults(dsh.requests.at(-1))).toEqual([
    expect.stringMatching(/^\[density.*ERROR disk is full.*\[exit code: 3\]$/s),
    expect.stringMatching(/<content>\n\[density.*table of 30 rows.*<\/content>$/s),
    expect.stringMatching(/\[lines\/1.*\n {4}"name": "part-0",\n5→/s),
    expect.stringContaining('77:2026-03-02T09:01:16Z'),
  ])
  const [session] = JSON.parse(cli(['stats', '--json']).out).sessions
  expect(session.epoch).toMatchObject({
    contextWindow: 1_000_000,
    trigger: 800_000,
    requests: 5,
    recalls: 1,
    failures: 0,
    usage: { output: 100 },
  })
  const log = filesBelow(join(process.env.DSH_HOME, 'sessions'))[0]
  expect(JSON.parse(cli(['replay', log, '--json']).out)).toMatchObject({
    sessions: [{ format: 'dsh', skippedLines: 0 }],
    total: { requests: 5 },
  })
})

test("an MCP server's result is rewritten, and a large one in a worker", async () => {
  const args = [`${ROOT}test/support/mcp-server.mjs`, join(scratch({ 'parts.json': recordsJson(1800) }), 'parts.json')]
  const { module, program } = witness()
  const own = { id: 'density-guard', config: { strategies: { witness: { module } } } }
  const config = { serverName: 'stock', transport: 'stdio', command: process.execPath, args }
  const dsh = await realDsh({
    patch: [{ insert: [{ id: 'stock', name: '@deepseek-ai/dsh-mcp-client', config }] }, own],
  })
  await dsh.guard('install', 'dsh', '--profile', 'headless')
  dsh.script = [['mcp__stock__list', {}]]
  await dsh.run('--profile', 'headless', 'List the parts.')
  expect(toolResults(dsh.requests.at(-1))).toEqual([expect.stringMatching(/^\[density.*table of 1800 rows/s)])
  expect(program()).toBe('worker.mjs')
})

test('in Code Mode a program gets whole results, and only what it prints is rewritten', async () => {
  const dsh = await realDsh({ files: FILES, variables: { DSH_TOOLS_MODE: 'code' } })
  await dsh.run('plugin', '--profile', 'headless', 'add', ROOT)
  const program = code => ['run_code', { code, description: 'Run it' }]
  const log = "(await tools.bash({ command: 'cat app.log', description: 'Read it' })).stdout.text"
  const recall = request =>
    program(`return tools.density_recall({ marker: '${markerIn(toolResults(request)[1])}', lines: '77' })`)
  dsh.script = [program(`return ${log}.length`), program(`console.log(${log})`), recall]
  await dsh.run('--profile', 'headless', 'Look around.')
  expect(toolResults(dsh.requests.at(-1))).toEqual([
    String(FILES['app.log'].length),
    expect.stringMatching(/^\[density.*ERROR disk is full/s),
    expect.stringContaining('77:2026-03-02T09:01:16Z'),
  ])
  expect(JSON.parse(cli(['stats', '--json']).out).sessions[0].saved.entryCount).toBe(1)
})

test('a Chinese novel loses a premise to a real compaction, and the next request says so', async () => {
  const premise = '主角的师父在故事开始前就已经死了，后面任何时候都不能复活。'
  const chapter = n => linesOf(300, i => `第${n}章的第${i}段里，少年沿着河岸慢慢往前走，看见渡口的灯一盏一盏亮了起来。`)
  const files = Object.fromEntries(times(8, n => [`第${n}章.txt`, chapter(n)]))
  const dsh = await realDsh({
    files,
    patch: [smallWindow(40_000), { id: 'density-guard', config: { mode: 'safe' } }],
    summary: '用户在写一部小说，已读了前几章。',
  })
  await dsh.run('plugin', '--profile', 'headless', 'add', ROOT)
  dsh.script = times(8, n => ['read', { file_path: `第${n}章.txt` }])
  await dsh.run('--profile', 'headless', `我在写小说。${premise}请先读完已有的章节。`)
  const first = dsh.requests.find(request => contentsOf(request).some(text => text.includes('<compacted-summary>')))
  expect(contentsOf(first).filter(text => text.includes(premise))).toEqual([expect.stringMatching(/⚠️ 前提告警/)])
})

test('on the web it guards its route, survives a live reload, and a session reopens after it is removed', async () => {
  const dsh = await realDsh({ files: FILES })
  await dsh.guard('install', 'dsh')
  const web = await dsh.web()
  await web.call('session.create', { cwd: dsh.cwd, sessionId: 'session-a' })
  const before = await web.turn('session-a', 'Look.', bash('cat app.log'))
  const snapshot = async () => (await fetch(`${web.url}/density/snapshot`)).json()
  expect(await snapshot()).toMatchObject({
    ok: true,
    mode: 'balanced',
    sessions: [{ id: 'session-a', trigger: 800_000, saved: { entryCount: 1 } }],
  })
  const status = headers =>
    new Promise(resolve =>
      get(`${web.url}/density/snapshot`, { headers }, response => resolve(response.resume().statusCode)),
    )
  expect(
    await Promise.all(
      [
        { host: 'evil.example' },
        { origin: 'http://evil.example' },
        { 'sec-fetch-site': 'cross-site' },
        { origin: web.url },
      ].map(status),
    ),
  ).toEqual([403, 403, 403, 200])

  // Written in place, the file may be read while it is empty, and DSH's watcher then drops the second change.
  const patch = join(process.env.DSH_HOME, 'profiles/web/cordis.patch.yml')
  writeFileSync(`${patch}.new`, '- { id: density-guard, config: { mode: safe } }\n')
  renameSync(`${patch}.new`, patch)
  await vi.waitFor(async () => expect((await snapshot()).mode).toBe('safe'), { timeout: 60_000 })
  const recall = ['density_recall', { marker: markerIn(toolResults(before)[0]), lines: '77' }]
  const reloaded = toolResults(await web.turn('session-a', 'Again.', recall, bash('cat logs/parts.json')))
  expect(reloaded).toEqual([
    toolResults(before)[0],
    expect.stringContaining('77:'),
    expect.stringContaining('table of 30 rows'),
  ])

  await web.stop()
  expect((await dsh.guard('uninstall', 'dsh')).stdout).toContain('Removed')
  expect((await dsh.guard('uninstall', 'dsh')).stdout).toContain('not installed')
  const bare = await dsh.web()
  await bare.call('session.create', { cwd: dsh.cwd, sessionId: 'session-a' })
  const after = await bare.turn('session-a', 'Still there?')
  expect([toolResults(after), after.tools.some(tool => tool.function.name === 'density_recall')]).toEqual([
    reloaded,
    false,
  ])
})

test('install can be run again, by an installed copy, from a home folder with an awkward name', async () => {
  const dsh = await realDsh({ files: FILES, variables: { DENSITY_HOME: join(scratch(), 'my 密度') } })
  await dsh.guard('install', 'dsh', '--profile', 'headless')
  const installed = join(process.env.DSH_HOME, 'profiles/headless/node_modules/density-guard/dist/bin/density-guard.js')
  await dsh.node(installed, 'install', 'dsh', '--profile', 'headless')
  dsh.script = [bash('cat logs/parts.json')]
  await dsh.run('--profile', 'headless', 'Look.')
  expect(toolResults(dsh.requests.at(-1))).toEqual([expect.stringContaining('table of 30 rows')])
})

test('doctor proves the installed copy with the settings of the profile, and names a patch that only measures', async () => {
  const dsh = await realDsh()
  await dsh.guard('install', 'dsh', '--profile', 'headless')
  expect((await dsh.guard('doctor')).stdout).toMatch(/ok +dsh \(headless\): a sample was rewritten/)
  writeFileSync(join(process.env.DSH_HOME, 'cordis.patch.yml'), '- id: density-guard\n  config: { mode: shadow }\n')
  await expect(dsh.guard('doctor')).resolves.toMatchObject({
    stdout: expect.stringMatching(/note +dsh \(headless\): it only measures.*\n.*cordis.patch.yml/),
  })
})

test('install names what is missing', () => {
  expect(cli(['install', 'dsh'], { env: { PATH: '' } })).toMatchObject({
    status: 2,
    err: expect.stringContaining('dsh is not on the PATH'),
  })
  expect(cli(['install', 'dsh', '--profile', '../x']).status).toBe(2)
})
