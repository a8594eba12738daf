import { expect, test } from 'vitest'
import { bash, claudeCode, lastResult, RECALL, resultsOf, textsOf, toolNames } from '../support/claude-code.js'
import { times } from '../support/texts.js'
import {
  CAT_LOG,
  CAT_NOTES,
  expectExcerpt,
  FILES,
  HIDDEN_LINE,
  LOG,
  NEARLY_FULL,
  recallLast,
  SUMMARY,
} from './script.js'

const subagent = (subagent_type, prompt = 'Read the log.') => ({
  name: 'Agent',
  input: { description: 'Look', prompt, subagent_type, run_in_background: false },
})

test('a subagent has its own sight, and gets lossy rewrites only if it has the recall tool', async () => {
  const narrow = '---\nname: narrow\ndescription: Runs commands.\ntools: Bash\n---\nBe brief.\n'
  const host = claudeCode(FILES, { '.claude/agents/narrow.md': narrow })
  const general = [subagent('general-purpose'), CAT_NOTES, CAT_LOG, recallLast, 'Seen.']
  const limited = [subagent('narrow'), CAT_LOG, bash('cat orders.out'), 'Seen.']
  const { requests, said } = await host.run('Delegate.', [CAT_NOTES, ...general, ...limited])
  const [notes, log, recalled] = resultsOf(requests[5]).map(result => result.text)

  expect(notes).toBe(FILES['notes.txt'])
  expectExcerpt(log)
  expect(recalled).toContain(HIDDEN_LINE)
  expect(toolNames(requests[9])).not.toContain(RECALL)
  expect(resultsOf(requests[9])[0].text).toBe(LOG)
  expect(lastResult(requests[9])).toContain('#density-')
  expect(lastResult(requests[9])).not.toContain('density_recall')
  expect(said).toContain('in a subagent, the model cannot call density_recall')
})

test('subagents that work side by side each get their own rewrites and ledger', async () => {
  const host = claudeCode(FILES)
  const inSubagent = request => [CAT_NOTES, CAT_LOG, CAT_NOTES][resultsOf(request).length] ?? 'Seen.'
  const steps = [times(3, () => subagent('general-purpose')), ...times(12, () => inSubagent)]
  const { requests, session, said } = await host.run('Delegate.', steps)
  const finals = requests.slice(1, 13).filter(request => resultsOf(request).length === 3)

  expect(finals.map(request => resultsOf(request).map(result => result.text))).toEqual(
    times(3, () => [FILES['notes.txt'], expect.stringContaining('[统计]'), expect.stringContaining('identical')]),
  )
  const { sessions } = JSON.parse(host.ours('stats', '--json').out)
  expect(sessions.filter(({ id }) => id.startsWith(`${session}-`))).toMatchObject(
    times(3, () => ({ requests: 4, failures: 0, saved: { entryCount: 2 } })),
  )
  expect(said).toBe('')
})

test('a subagent is compacted and guarded by itself, under its parent', async () => {
  const host = claudeCode(FILES)
  const task = subagent('general-purpose', 'Read the log. The port must be 5433, never 5432.')
  const steps = [task, CAT_LOG, { ...CAT_NOTES, tokens: NEARLY_FULL }, SUMMARY, 'Seen.']
  const { requests, last, session } = await host.run('Delegate.', steps)
  const notices = request => textsOf(request).filter(text => text.startsWith('<density-guard '))

  expect(notices(requests[4])).toEqual([expect.stringContaining('5433')])
  expect(notices(requests[4])[0]).not.toContain('what the user said')
  expect(notices(last)).toEqual([])
  const { sessions } = JSON.parse(host.ours('stats', '--json').out)
  expect(sessions.filter(({ id }) => id.startsWith(`${session}-`))).toMatchObject([
    { compactions: 1, requests: 3, status: { parent: session, origin: { agent: expect.any(String) } } },
  ])
})

test('a subagent that is woken after a resume still has its logs rewritten', async () => {
  const host = claudeCode(FILES)
  const first = await host.run('Delegate.', [subagent('general-purpose'), 'Seen.'])
  const wake = {
    name: 'SendMessage',
    input: { to: /agentId: (\w+)/.exec(lastResult(first.last))[1], message: 'Again.', summary: 'Again' },
  }
  const isSubagent = request => !textsOf(request).includes('Delegate.')
  // It works in the background, so the two conversations take turns in any order.
  const either = request => (isSubagent(request) && resultsOf(request).length === 0 ? CAT_LOG : 'Done.')
  const steps = [
    { name: 'ToolSearch', input: { query: 'select:SendMessage', max_results: 1 } },
    wake,
    ...times(4, () => either),
  ]
  const { requests, said } = await host.run('Go on.', steps, ['--continue'])

  expectExcerpt(lastResult(requests.findLast(isSubagent)))
  expect(said).toBe('')
})
