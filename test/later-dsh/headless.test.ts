import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { cli, ROOT } from '../support/cli.js'
import { plainTexts, stubsIn, toolNames, toolResults } from '../support/dsh-model.js'
import {
  bash,
  FIRST,
  LATER,
  onClaude,
  PATIENCE,
  realDsh,
  runFromWorkspace,
  tightWindow,
} from '../support/dsh-process.js'
import { markerIn } from '../support/guard.js'
import { startProxy } from '../support/proxy.js'
import { filesBelow, storedRequests } from '../support/scratch.js'
import { output } from '../support/sessions.js'
import { linesOf, recordsJson, serviceLog, times } from '../support/texts.js'

const RULE = 'The legacy_id column must never be dropped, because billing reads it.'
const OURS = ['density_recall', 'premise_anchor']
const FILES = {
  'app.log': serviceLog(300, { 150: 'ERROR disk is full' }),
  'logs/parts.json': recordsJson(),
  ...Object.fromEntries(times(16, i => [`report${i}.sh`, `cat <<E\n${output(`job${i}`, 120)}\nE`])),
}
const reports = count => times(count, i => bash(`sh report${i}.sh`))
const settings = config => ({ id: 'density-guard', config })
const recall = (nth, args) => request => ['density_recall', { marker: markerIn(toolResults(request)[nth]), ...args }]
const sessions = () => JSON.parse(cli(['stats', '--json']).out).sessions
const logs = () => filesBelow(join(process.env.DSH_HOME, 'sessions')).filter(path => path.endsWith('.zstd'))

/** A DSH with this checkout linked into it. `task` runs it once, and gives its last request. */
async function linked(version, options) {
  const dsh = await realDsh({ version, files: FILES, ...options })
  await dsh.run('plugin', '--profile', 'headless', 'add', ROOT)
  const task = async (args, ...script) => {
    dsh.script = script
    await dsh.run('--profile', 'headless', ...[args].flat())
    return dsh.requests.at(-1)
  }
  return Object.assign(dsh, { task })
}

describe.each(LATER)('DSH %s', version => {
  test('installed by our command, has our tools from the first request, rewrites, recalls, and passes doctor', async () => {
    const dsh = await realDsh({ version, files: FILES })
    await dsh.guard('install', 'dsh', '--profile', 'headless')
    dsh.script = [bash('cat app.log; exit 3'), ['read', { file_path: 'logs/parts.json' }], recall(0, { lines: '77' })]
    await dsh.run('--profile', 'headless', 'Look around.')
    expect(toolNames(dsh.requests[0])).toEqual(expect.arrayContaining(OURS))
    expect(toolResults(dsh.requests.at(-1))).toEqual([
      expect.stringMatching(/^\[density.*ERROR disk is full.*\[exit code: 3\]$/s),
      expect.stringMatching(/<content>\n\[density.*table of 30 rows.*<\/content>$/s),
      expect.stringContaining('77:2026-03-02T09:01:16Z'),
    ])
    const trigger = { '0.1.5': 800_000, '0.2.1': 678_464 }[version]
    expect(sessions()[0].epoch).toMatchObject({ trigger, requests: 4, recalls: 1, failures: 0, usage: { output: 80 } })
    expect(JSON.parse(cli(['replay', ...logs(), '--json']).out)).toMatchObject({
      sessions: [{ format: 'dsh', skippedLines: 0 }],
      total: { requests: 4 },
    })
    const { stdout } = await dsh.guard('doctor')
    expect(stdout).toMatch(/ok +dsh \(headless\): a sample was rewritten/)
    expect(stdout).toContain(`dsh, last session: dsh · ${dsh.cwd} · `)
    expect(sessions()[0].status).toMatchObject({ on: ['entry rewrites', 'recall', 'history edits', 'guard'], off: [] })
    expect((await dsh.guard('uninstall', 'dsh', '--profile', 'headless')).stdout).toContain('Removed')
  })

  test('prunes ahead of its own compaction, and a stub can be recalled', async () => {
    const dsh = await linked(version, { patch: tightWindow(version, 40_000) })
    const request = await dsh.task('Run the reports.', ...reports(16), recall(0, { query: 'row 79 ' }))
    expect(stubsIn(request).length).toBeGreaterThan(4)
    expect(toolResults(request).at(-1)).toContain('job0 says that row 79')
    expect([dsh.sideCalls.length, sessions()[0].epoch.failures]).toEqual([0, 0])
  })

  test("under paper leaves five calls and a summary by DSH's own model", async () => {
    const dsh = await linked(version, { patch: [settings({ extends: 'paper' })], summary: 'They were in order.' })
    const request = await dsh.task('Run the reports.', ...reports(8))
    expect(toolResults(request).map(text => /job\d/.exec(text)[0])).toEqual(times(5, i => `job${i + 3}`))
    expect(plainTexts(request)).toContainEqual(expect.stringMatching(/^Summary of previous tool calls: They were/))
    expect(sessions()[0].epoch.failures).toBe(0)
  })

  test('carries the words over each compaction in one notice, and hands the anchors to the summarizer', async () => {
    const dsh = await linked(version, { patch: [...tightWindow(version, 30_000), settings({ mode: 'safe' })] })
    await dsh.guard('anchor', 'add', 'door is red')
    const last = await dsh.task(
      `Hello there. ${RULE}`,
      ...reports(16),
      ...times(8, i => bash(`sh report${i}.sh | tac`)),
    )
    expect(dsh.sideCalls.length).toBeGreaterThan(1)
    for (const call of dsh.sideCalls)
      expect(plainTexts(call).at(-1)).toMatch(/door is red.*Copy these into the summary/s)
    expect(plainTexts(last).filter(text => text.startsWith('⚠️'))).toEqual([
      expect.stringMatching(/door is red.*legacy_id/s),
    ])
    const first = dsh.requests.map(plainTexts).find(texts => texts.some(text => text.includes('<compacted-summary>')))
    expect(first.filter(text => text.includes(RULE))).toEqual([expect.stringMatching(/^⚠️/)])
  })

  test("gives a subagent our tools from its first request, and its parent's originals", async () => {
    const dsh = await linked(version)
    const isChild = request => plainTexts(request).some(text => text.startsWith('Child, see '))
    const recalled = () => dsh.requests.filter(isChild).flatMap(toolResults)[0]
    // On 0.2.1 the two run side by side, so each step goes by who asks.
    const step = async request => {
      const results = toolResults(request)
      if (isChild(request))
        return results[0] ? 'Seen.' : ['density_recall', { marker: markerIn(plainTexts(request).join()), lines: '77' }]
      if (results.length === 1)
        return ['subagent', { description: 'Look', prompt: `Child, see ${markerIn(results[0])}` }]
      await vi.waitUntil(recalled, { timeout: PATIENCE })
      return 'Done.'
    }
    await dsh.task('Look.', bash('cat app.log'), ...times(8, () => step))
    expect(toolNames(dsh.requests.find(isChild))).toEqual(expect.arrayContaining(OURS))
    expect(recalled()).toContain('77:2026-03-02T09:01:16Z')
  })
})

describe.each([FIRST, ...LATER])('DSH %s', version => {
  test('with a Claude that signs its thinking, sends what it sent before, and still rewrites new results', async () => {
    const dsh = await linked(version)
    dsh.configure([...onClaude(dsh), settings({ prices: 'none', recall: 'lazy' })])
    dsh.script = [...reports(8), bash('cat app.log')]
    const { stderr } = await dsh.run('--profile', 'headless', 'Run the reports.')
    expect(stderr).toContain('history edits off: this model signs its thinking')
    const request = dsh.requests.at(-1)
    expect(JSON.stringify(request).match(/"signature":/g)).toHaveLength(9)
    const last = toolResults(request)
    expect(dsh.requests.map(toolResults)).toEqual(times(10, count => last.slice(0, count)))
    expect(dsh.requests.filter(sent => !toolNames(sent).includes('density_recall'))).toEqual([])
    expect(last.at(-1)).toMatch(/^\[density.*ERROR disk is full/s)
  })

  test('finishes a long grep itself, and then has it rewritten', async () => {
    const source = linesOf(30, i => `export const handler${i} = register('route-${i}')`)
    const files = Object.fromEntries(times(10, i => [`packages/shop/src/routes/area${i}.js`, source]))
    const dsh = await linked(version, { files, patch: [settings({ mode: 'safe' })] })
    expect(toolResults(await dsh.task('Search.', ['grep', { pattern: 'register' }]))).toEqual([
      expect.stringMatching(/^\[density.*Found 250 of 300 matches.*\(Full grep result stored at: /s),
    ])
  })
})

describe('DSH 0.2.1', () => {
  test('resumes a pruned session with the same bytes and our tools, and also once the plugin is gone', async () => {
    const dsh = await linked('0.2.1', { patch: [settings({ prices: 'none' })] })
    const before = await dsh.task('Run the reports.', ...reports(8))
    const [resume, count] = [['--session-id', sessions()[0].id, 'Go on.'], dsh.requests.length]
    const after = await dsh.task(resume, recall(0, { query: 'row 79 ' }))
    expect(stubsIn(before).length).toBeGreaterThan(0)
    expect(stubsIn(dsh.requests[count])).toEqual(expect.arrayContaining(stubsIn(before)))
    expect(dsh.requests[count].tools).toEqual(before.tools)
    expect(toolResults(after).at(-1)).toContain('job0 says that row 79')
    await dsh.guard('uninstall', 'dsh', '--profile', 'headless')
    expect(toolResults(await dsh.task(resume))).toEqual(toolResults(after))
  })

  test('takes over a session that was pruned on 0.1.0, which replay then counts once', async () => {
    const patch = [settings({ prices: 'none' })]
    const first = await linked(FIRST, { patch })
    const before = await first.task('Run the reports.', ...reports(8))
    rmSync(join(process.env.DSH_HOME, 'profiles'), { recursive: true })
    const dsh = await linked('0.2.1', { patch, cwd: first.cwd })
    dsh.script = [recall(0, { query: 'row 79 ' })]
    await dsh.unpacked('--profile', 'headless', '--session-id', sessions()[0].id, 'Go on.')
    expect(stubsIn(before).length).toBeGreaterThan(0)
    expect(stubsIn(dsh.requests[0])).toEqual(expect.arrayContaining(stubsIn(before)))
    expect(toolResults(dsh.requests[1]).at(-1)).toContain('job0 says that row 79')
    const { total } = JSON.parse(cli(['replay', join(process.env.DSH_HOME, 'sessions'), '--json']).out)
    expect([logs().length, total.requests]).toEqual([2, 11])
  })

  test('carries Chinese words over three compactions, a restart and a change of mind', async () => {
    const [rule, old, change] = ['全书都用第一人称写。', '每章必须控制在三千字以内。', '每章五千字也行。']
    const dsh = await linked('0.2.1', { patch: [...tightWindow('0.2.1', 24_000), settings({ mode: 'safe' })] })
    await dsh.task(rule + old, ...reports(10))
    const before = dsh.sideCalls.length
    dsh.script = times(16, i => bash(`sh report${i}.sh | tac`))
    await dsh.unpacked('--profile', 'headless', '--session-id', sessions()[0].id, change)
    expect([before > 0, dsh.sideCalls.length - before > 1]).toEqual([true, true])
    expect(plainTexts(dsh.requests.at(-1)).filter(text => text.startsWith('⚠️'))).toEqual([
      expect.stringContaining(`- "${rule}${old}"\n- "${change}"`),
    ])
  })

  test('through the proxy, with no plugin, is known by its session, and is warned after a compaction', async () => {
    const dsh = await realDsh({ version: '0.2.1', files: FILES, patch: tightWindow('0.2.1', 30_000) })
    dsh.env.DEEPSEEK_BASE_URL = (await startProxy(dsh.url)).url
    dsh.script = reports(14)
    await dsh.run('--profile', 'headless', `Hello there. ${RULE}`)
    const first = dsh.requests.map(plainTexts).find(texts => texts.some(text => text.includes('<compacted-summary>')))
    expect(first.filter(text => text.includes(RULE))).toEqual([expect.stringMatching(/^⚠️/)])
  })

  test('gives a program whole results, and has only what it prints rewritten', async () => {
    const dsh = await linked('0.2.1', { variables: { DSH_TOOLS_MODE: 'ptc' } })
    runFromWorkspace(dsh, '0.2.1')
    const program = code => ['run_code', { code, description: 'Run it' }]
    const log = "(await tools.bash({ command: 'cat app.log', description: 'Read it' })).stdout.text"
    expect(
      toolResults(await dsh.task('Look.', program(`return ${log}.length`), program(`console.log(${log})`))),
    ).toEqual([
      expect.stringContaining(String(FILES['app.log'].length)),
      expect.stringMatching(/^\[density.*ERROR disk is full/s),
    ])
  })

  test('is billed by the cache that its route asks for', async () => {
    const dsh = await linked('0.2.1')
    dsh.configure(onClaude(dsh, { cacheRetention: 'long' }))
    expect(JSON.stringify(await dsh.task('Hello.'))).toContain('"ttl":"1h"')
    expect(storedRequests()[0].prices).toMatchObject({ uncached: 2 })
  })

  test('whose reserve takes the whole window has no trigger of its own, and is not pruned at every step', async () => {
    const dsh = await linked('0.2.1', {
      patch: [{ id: 'llm-deepseek', config: { defaultContextWindow: 200_000, models: [] } }],
    })
    expect(stubsIn(await dsh.task('Run the reports.', ...reports(8)))).toEqual([])
    expect(sessions()[0].epoch).toMatchObject({ contextWindow: 200_000, trigger: 200_000, requests: 9 })
  })
})
