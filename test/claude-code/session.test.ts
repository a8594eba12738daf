import { existsSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { bash, claudeCode, lastResult, RECALL, resultsOf, textsOf, toolNames } from '../support/claude-code.js'
import { markerIn } from '../support/guard.js'
import {
  CAT_LOG,
  CAT_NOTES,
  expectExcerpt,
  FILES,
  HIDDEN_LINE,
  LOG,
  NEARLY_FULL,
  recall,
  recallLast,
  SUMMARY,
} from './script.js'

test('results are rewritten, of failed commands too, and recalled without a question', async () => {
  const host = claudeCode(FILES)
  const steps = [CAT_LOG, recallLast, bash('head -n 110 service.log; exit 3'), recall('#density-00000000')]
  const { requests, last, session, said } = await host.run('Look at the service.', steps)
  const [log, recalled, failed, unknown] = resultsOf(last)

  expect(toolNames(requests[0])).toContain(RECALL)
  expectExcerpt(log.text)
  expect(recalled).toEqual({ text: expect.stringContaining(HIDDEN_LINE), isError: false })
  expectExcerpt(failed.text)
  expect(failed).toEqual({ text: expect.stringMatching(/^Exit code 3\n/), isError: true })
  expect(unknown).toEqual({ text: expect.stringContaining('00000000'), isError: true })
  expect(said).toBe('')
  expect(host.ledger(session)).toMatchObject({
    status: { origin: { host: 'claude-code', folder: host.workspace, name: session.replace('claude-code-', '') } },
    failures: 0,
    requests: requests.length,
    saved: { entryCount: 2, recallCalls: 2 },
    epoch: { model: last.model, usage: { input: 100 * requests.length } },
  })
  expect(host.ledger(session).saved.net).toBeGreaterThan(3000)
})

test("under the workspace's `mode: shadow` nothing changes, and the ledger says what would be saved", async () => {
  const host = claudeCode({ ...FILES, 'strategies.yml': 'mode: shadow\n' })
  const { last, session, said } = await host.run('Look.', [CAT_LOG])
  expect([lastResult(last), said]).toEqual([LOG, ''])
  expect(toolNames(last)).not.toContain(RECALL)
  expect(host.ledger(session).saved.wouldSave).toBeGreaterThan(2000)
})

test.each([
  ['is taken away', ['--disallowedTools', RECALL]],
  ['needs a question', ['--settings', JSON.stringify({ permissions: { ask: [RECALL] } })]],
])('nothing is left out while recall %s, and the user is told', async (_, flags) => {
  const { last, said } = await claudeCode(FILES).run('Look.', [CAT_LOG, recall('all', { query: 'items' })], flags)
  expect(resultsOf(last)).toEqual([
    { text: LOG, isError: false },
    { text: expect.any(String), isError: true },
  ])
  expect(said).toContain('only lossless rewrites happen')
})

test('recall works in plan mode', async () => {
  const { last } = await claudeCode(FILES).run('Plan.', [CAT_LOG, recallLast], ['--permission-mode', 'plan'])
  expect(lastResult(last)).toContain(HIDDEN_LINE)
})

test('a compaction is guarded in the very next request, and leaves no pointer without its target', async () => {
  const host = claudeCode(FILES)
  const steps = [CAT_NOTES, CAT_NOTES, { ...CAT_NOTES, tokens: NEARLY_FULL }, SUMMARY, CAT_NOTES]
  const { requests, last, session } = await host.run('Look at the service. The port must be 5433, never 5432.', steps)
  const pointer = expect.stringContaining('the previous Bash')

  expect(resultsOf(requests[2]).map(result => result.text)).toEqual([FILES['notes.txt'], pointer])
  expect(textsOf(requests[4]).filter(text => text.startsWith('<density-guard '))).toEqual([
    expect.stringContaining('5433'),
  ])
  expect(resultsOf(last).map(result => result.text)).toEqual([FILES['notes.txt'], pointer])
  expect(host.ledger(session)).toMatchObject({ compactions: 1, failures: 0 })
})

test('a resume sends the same bytes, and it, a fork and /compact keep recall and the guard', async () => {
  const host = claudeCode(FILES)
  const first = await host.run('Look at the service. The port must be 5433, never 5432.', [[CAT_LOG, CAT_NOTES]])
  const marker = markerIn(
    resultsOf(first.last)
      .map(result => result.text)
      .join(),
  )
  const resumed = await host.run('Go on.', [recall(marker), bash('head -n 110 service.log'), CAT_NOTES], ['--continue'])

  expect(resumed.requests[0].tools).toEqual(first.last.tools)
  expect(resultsOf(resumed.requests[0])).toEqual(resultsOf(first.last))
  expect(lastResult(resumed.requests[1])).toContain(HIDDEN_LINE)
  expectExcerpt(lastResult(resumed.requests[2]))
  expect(lastResult(resumed.last)).toContain('identical to the result')
  expect(resumed.said).toBe('')
  const { requests, saved } = host.ledger(first.session)
  expect([requests, saved.schemaTokens % requests]).toEqual([6, 0])
  expect((await host.run('/density', [], ['--continue'])).result).toMatch(
    /3 rewrites.*1 recalls.*\non: entry rewrites, recall, guard\nhistory edits off: this host lets no plugin/,
  )

  const fork = await host.run('Try another way.', [recall(marker)], ['--continue', '--fork-session'])
  expect(fork.session).not.toBe(first.session)
  expect(lastResult(fork.last)).toContain(HIDDEN_LINE)

  const resume = ['--resume', first.session.replace('claude-code-', '')]
  await host.run('/compact', [SUMMARY], resume)
  const later = await host.run('Go on.', [recall('all', { query: '/items/33 ' })], resume)
  expect(textsOf(later.requests[0]).join('\n')).toMatch(
    /<density-guard [\s\S]*5433[\s\S]*density_recall[\s\S]*<\/density-guard>/,
  )
  expect(lastResult(later.last)).toContain(HIDDEN_LINE)
})

test('a session from before the install keeps its bytes, and gets recall and rewrites from then on', async () => {
  const host = claudeCode(FILES)
  host.ours('uninstall', 'claude-code')
  await host.run('Look.', [CAT_LOG])
  host.ours('install', 'claude-code')
  const other = bash('sed s/served/sent/ service.log')
  const { requests, last } = await host.run('Go on.', [other, recallLast], ['--continue'])
  const [old, fresh, recalled] = resultsOf(last).map(result => result.text)

  expect(toolNames(requests[0])).toContain(RECALL)
  expect(old).toBe(LOG)
  expectExcerpt(fresh)
  expect(recalled).toContain('sent /items/33 ')
})

test('a compaction that keeps a pointer into a file, and hides that file, sends the lines again', async () => {
  const host = claudeCode(FILES)
  const more = { ...bash('echo Notes:; cat notes.txt'), tokens: NEARLY_FULL }
  const { last, session } = await host.run('Look.', [CAT_NOTES, more, SUMMARY])
  expect(host.ledger(session)).toMatchObject({ compactions: 1, saved: { entryCount: 1 } })
  expect(resultsOf(last).map(result => result.text)).toEqual([`Notes:\n${FILES['notes.txt']}`])
  expect(resultsOf((await host.run('Go on.', [], ['--continue'])).last)).toEqual(resultsOf(last))
})

test('after uninstall a session opens, and its new results are whole', async () => {
  const host = claudeCode(FILES)
  expectExcerpt(lastResult((await host.run('Look.', [CAT_LOG])).last))
  expect(host.ours('uninstall', 'claude-code').out).toContain('Removed')
  expect(existsSync(join(host.home, '.claude/skills/density-guard'))).toBe(false)
  expect(lastResult((await host.run('Again.', [CAT_LOG], ['--continue'])).last)).toBe(LOG)
  expect(toolNames((await host.run('Anew.', [])).last)).not.toContain(RECALL)
})

test('if our process crashes or hangs, Claude Code goes on with the original, and the failure is shown and counted', async () => {
  const host = claudeCode(FILES)
  const strategy = `export default { name: 'trouble', phase: 'entry', priority: 999, async propose({ text }) {
    // Past an await, no deadline can stop it.
    await 0
    if (text.includes('CRASH')) process.exit(7)
    if (text.includes('HANG')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120_000)
    console.log('a strategy may print')
  } }`
  writeFileSync(join(host.workspace, 'trouble.mjs'), strategy)
  writeFileSync(join(host.workspace, 'strategies.yml'), 'strategies:\n  trouble:\n    module: ./trouble.mjs\n')
  expect(host.ours('trust').status).toBe(0)
  const steps = [bash('sed s/payment/CRASH/ service.log'), bash('sed s/payment/HANG/ service.log'), CAT_LOG]
  const { last, said, session } = await host.run('Look.', steps)
  const [crashed, hung, next] = resultsOf(last).map(result => result.text)

  expect([crashed, hung]).toEqual(['CRASH', 'HANG'].map(word => LOG.replace('payment', word)))
  expectExcerpt(next)
  expect(said).toMatch(/goes on without it: exit status 7.*density-guard doctor/)
  expect(said).toContain('no answer in 15 seconds')
  expect(host.ledger(session).failures).toBe(2)
})

test('if nothing can be stored, results are whole, and the user is told', async () => {
  const { last, said } = await claudeCode(FILES, { '.density': 'not a folder' }).run('Look.', [CAT_LOG])
  expect(lastResult(last)).toBe(LOG)
  expect(said).toContain('storage failed')
})

test('doctor proves the hook, and names a setting that switches the plugin off', () => {
  const host = claudeCode()
  expect(host.doctor()).toEqual([expect.objectContaining({ status: 'ok', text: expect.stringContaining('recalled') })])
  const settings = { enabledPlugins: { 'density-guard@skills-dir': false } }
  writeFileSync(join(host.home, '.claude/settings.json'), JSON.stringify(settings))
  expect(host.doctor()).toMatchObject([{ status: 'problem', fix: expect.stringContaining('claude plugin enable') }])
})
